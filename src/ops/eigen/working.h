/* The working matrices of the eigensolvers and the SVD. */
#pragma once

#include "ops/algorithms.h"

/* Uninitialized, in the layout that the library prefers. */
view dlai_working_matrix(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols);

/* A copy that is divided by a power of two if its entries are far from 1. */
typedef struct scaled_copy {
    view to;
    region part;
    job *copy;
    int exponent;
} scaled_copy;

/* Of all of `from`, or of the lower triangle of a Hermitian matrix. `to` is untransposed. */
void dlai_scaled_copy_prepare(call *c, scaled_copy *s, bool hermitian, view from, view to);

/* These fail the call, on every rank alike, if a magnitude overflows. The second undoes the scaling. */
bool dlai_scaled_copy_run(call *c, scaled_copy *s);
bool dlai_unscale(call *c, const scaled_copy *s, int64_t count, double *values);
