/* Weighted maxima, sums and copies of untransposed views, and probes to weigh. Every rank has the whole of
 * each array, except that those by row of a slab view have only the rank's own rows. */
#pragma once

#include "dist/handles/matrix.h"
#include "dist/move/slab.h"

/* The length of this rank's arrays by row. */
static inline int64_t held_by_row(view a) {
    return view_is_slab(a) ? axis_count(a.rows) : a.rows.length;
}

/* The ranks whose arrays by row make up a whole one. */
static inline comm holders_by_row(const call *c, view a) {
    return view_is_slab(a) ? c->comm : comm_alone();
}

/* Collective over the call. */
void dlai_tally(call *c, tally kind, view a, weighting w, double *first, double *second);

static inline void view_maxima(call *c, view a, weighting w, double *by_row, double *by_col) {
    dlai_tally(c, TALLY_MAXIMA, a, w, by_row, by_col);
}

/* For views that lie alike, and may be the same or differ in precision. Local. */
void dlai_weigh(view from, weighting w, bool adding, view to);

/* As dla_matrix_fill_random(). Local. */
void dlai_fill_random(const dla_matrix *a, uint64_t seed);

double dlai_largest_of(const double *numbers, int64_t count);

/* Divides the peers' numbers by the largest of them all, and returns that. Collective. */
double dlai_normalize(comm peers, double *numbers, int64_t count);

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
