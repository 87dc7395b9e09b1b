/* Weighted maxima, sums and copies of matrices and untransposed views, and probes to weigh. Every rank has
 * the whole of each array. */
#pragma once

#include "dist/handles/matrix.h"

/* Collective over the call. */
void dlai_tally(call *c, tally kind, const dla_matrix *a, weighting w, double *first, double *second);

static inline void view_maxima(call *c, view a, weighting w, double *by_row, double *by_col) {
    dlai_tally(c, TALLY_MAXIMA, AS_MATRIX(a), w, by_row, by_col);
}

/* For matrices that lie alike, and may be the same or differ in precision. Local. */
void dlai_weigh_matrix(const dla_matrix *from, weighting w, bool adding, const dla_matrix *to);

static inline void weigh(view from, weighting w, bool adding, view to) {
    dlai_weigh_matrix(AS_MATRIX(from), w, adding, AS_MATRIX(to));
}

/* As dla_matrix_fill_random(). Local. */
void dlai_fill_random(const dla_matrix *a, uint64_t seed);

double dlai_largest_of(const double *numbers, int64_t count);

/* The normal number that is nearest to 2^exponent. */
static inline double power_of_two(int64_t exponent) {
    return ldexp(1, (int)max64(-1022, min64(1022, exponent)));
}

/* The power of two that brings a size to about 1. */
static inline double scale_for(double size) {
    return size > 0 && isfinite(size) ? power_of_two(-ilogb(size)) : 1;
}

/* Multiplies or divides row i by entry i of a column of a's type or its real one. Local. */
void dlai_scale_rows(block factors, bool divide, view a);
