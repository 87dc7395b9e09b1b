/* Between views and the vectors of krylov.h, and factors as a map on those. */
#pragma once

#include "dist/handles/factors.h"
#include "dist/move/slab.h"

/* Each rank has consecutive rows: equal shares of them, or its rows of a slab. */
typedef struct dealing {
    call *c;
    const slab *slab; /* or NULL */
    view shape;
    int64_t rows;
} dealing;

dealing dlai_dealing(call *c, dla_grid *grid, int64_t order, const slab *rows);

/* This rank's part of an array by row (weights.h), which may be NULL. */
static inline const double *dealt_weights(const dealing *d, const double *by_row) {
    return by_row && !d->slab && d->rows > 0 ? by_row + axis_global(d->shape.rows, 0) : by_row;
}

/* Within one type. Collective over the call. */
void dlai_deal(const dealing *d, view from, block to);
void dlai_collect(const dealing *d, block from, view to);

typedef struct preconditioner {
    const dealing *dealing;
    const dla_factors *f;
    double size; /* that columns are given on their way to single precision */
    view spread; /* in the factors' type, as is the next */
    block converted;
    double *scales;
} preconditioner;

/* That the factors, which may be of any kind and precision, suit a system of that type and order. */
bool dlai_check_preconditioner(call *c, const char *name, const dla_factors *f, dla_type type, int64_t order);

/* For up to `width` columns of the type. The second stands for all solves in the first pass. */
preconditioner dlai_preconditioner_plan(const dealing *d, const dla_factors *f, dla_type type, int64_t width);
void dlai_preconditioner_prepare(const preconditioner *p);

/* y = op(F)^-1 x, where op does not merely transpose. y may be x. Collective. */
void dlai_precondition(const preconditioner *p, dla_op op, block x, block y);
