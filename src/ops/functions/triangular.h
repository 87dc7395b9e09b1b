/* What the equations and the functions share. */
#pragma once

#include "dist/handles/factors.h"
#include "dist/handles/operands.h"
#include "ops/schur/form.h"

/* A diagonal part of a Schur form, or of its adjoint. The eigenvalues only say where it may be cut. */
typedef struct quasi_triangle {
    view t;
    const eigenvalue *values;
} quasi_triangle;

static inline quasi_triangle triangle_part(quasi_triangle a, span rows) {
    return (quasi_triangle){view_spans(a.t, rows, rows), a.values + rows.start};
}

static inline int64_t middle_cut(quasi_triangle a) {
    return cut_at(a.values, a.t.rows.length, a.t.rows.length / 2);
}

/* A step: A X + X B = C or, if `discrete`, X - A X B = C, in place. */
void dlai_triangular_sylvester(call *c, bool discrete, quasi_triangle a, quasi_triangle b, view x);

/* A step: X = U X V^H or, if `adjoint`, U^H X V. */
void dlai_change_basis(call *c, bool adjoint, view u, view x, view v);

/* A step that copies a finite result to the output, and else fails. */
void dlai_deliver(call *c, const char *name, view result, const dla_matrix *output);

/* Begins a function's call, and its stages. */
bool dlai_begin_function(call *c, const char *name, const char *task, const dla_matrix *a,
                         const dla_matrix *x);

/* The first takes scratch that lasts, before the passes. The second is a step: X = M^-1 X, and M is lost. */
dla_factors *dlai_divider_plan(call *c, view m);
void dlai_divide(call *c, dla_factors *of_m, view x);
