/* The working matrices of the eigensolvers and the SVD. */
#pragma once

#include "dist/handles/view.h"

/* The exponent of a working copy's largest entry. It is as high as leaves room for sums of squares, so that
 * small entries stay clear of underflow. */
static inline int working_exponent(dla_type type) {
    return type_is_single(type) ? 40 : 450;
}

/* A step that copies all of `from`, or the lower triangle of a Hermitian matrix, divided by 2^exponent to
 * that size. `to` is untransposed. */
bool dlai_copy_scaled(call *c, bool hermitian, view from, view to, int *exponent);

/* The same in place, for a Hermitian band's lower triangle in LAPACK's storage. Returns the exponent. */
int dlai_scale_band(block lower);

/* Undoes the scaling. It and the copy fail the call, on every rank alike, if a magnitude overflows. */
bool dlai_unscale(call *c, int exponent, int64_t count, double *values);

/* Whether some row or column of such a copy on one process is far smaller than the largest. LAPACK's divide
 * and conquer would then lose digits of the small values. */
bool dlai_has_small_line(bool hermitian, block a);
