/* Least squares with weights, a ridge or constraints, as plain problems with other matrices. These functions
 * are collective, make their own passes and agree. They fill in the report, and write x only if they succeed.
 */
#pragma once

#include "ops/linsolve/system.h"

/* min |W (A X - B)|^2 + |damping X|^2. */
typedef struct restated {
    view a, b;
    view roots; /* a column with W's diagonal, or zeroed */
    double damping;
    dla_linsolve_options options; /* of the plain problem */
} restated;

/* A step: to = W from, for an untransposed `to`. */
void dlai_copy_weighted(call *c, const restated *p, view from, view to);

void dlai_solve_damped(linear_system *s, const restated *p, view x);

/* Subject to the options' constraints. */
void dlai_solve_constrained(linear_system *s, const restated *p, view x);

/* The largest ratio of the sizes of a column of y and the same of x, which are untransposed. */
double dlai_size_ratio(call *c, view y, view x);
