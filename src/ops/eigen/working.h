/* The working matrices of the eigensolvers and the SVD. */
#pragma once

#include "dist/handles/view.h"

/* Uninitialized, in the layout that the library prefers. */
view dlai_working_matrix(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols);

/* The exponent of a working copy's largest entry. It is as high as leaves room for sums of squares, so that
 * small entries stay clear of underflow. */
static inline int working_exponent(dla_type type) {
    return type_is_single(type) ? 40 : 450;
}

/* A copy that is divided by 2^exponent, to that size. */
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
