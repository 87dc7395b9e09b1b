/* Weighted maxima, sums and copies of untransposed views. Every rank has the whole of each array. */
#pragma once

#include "core/weight_kernels.h"
#include "dist/view.h"

/* Either result may be NULL. Collective over the call. */
void dlai_maxima(call *c, view a, weighting w, double *by_row, double *by_col);

/* With all weights, and with those of the rows alone. Collective over the call. */
void dlai_row_sums(call *c, view a, weighting w, double *weighted, double *by_rows_alone);

/* For aligned views, which may be the same or differ in precision. Local. */
void dlai_weigh(view from, weighting w, bool adding, view to);

double dlai_largest_of(const double *numbers, int64_t count);

/* The normal number that is nearest to 2^exponent. */
static inline double power_of_two(int64_t exponent) {
    return ldexp(1, (int)max64(-1022, min64(1022, exponent)));
}

/* The power of two that brings a size to about 1. */
static inline double scale_for(double size) {
    return size > 0 && isfinite(size) ? power_of_two(-ilogb(size)) : 1;
}
