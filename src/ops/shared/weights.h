/* Weighted maxima, sums and copies of untransposed views, and probes to weigh. Every rank has the whole of
 * each array. */
#pragma once

#include "dist/handles/view.h"

static inline reduction reduction_of(tally kind) {
    return kind == TALLY_MAXIMA ? REDUCE_MAX : REDUCE_SUM;
}

/* Collective over the call. */
void dlai_tally(call *c, tally kind, view a, weighting w, double *first, double *second);

static inline void view_maxima(call *c, view a, weighting w, double *by_row, double *by_col) {
    dlai_tally(c, TALLY_MAXIMA, a, w, by_row, by_col);
}

/* For aligned views, which may be the same or differ in precision. Local. */
void dlai_weigh(view from, weighting w, bool adding, view to);

/* As dla_matrix_fill_random(). Local. */
void dlai_fill_random(view a, uint64_t seed);

double dlai_largest_of(const double *numbers, int64_t count);

/* The normal number that is nearest to 2^exponent. */
static inline double power_of_two(int64_t exponent) {
    return ldexp(1, (int)max64(-1022, min64(1022, exponent)));
}

/* The power of two that brings a size to about 1. */
static inline double scale_for(double size) {
    return size > 0 && isfinite(size) ? power_of_two(-ilogb(size)) : 1;
}
