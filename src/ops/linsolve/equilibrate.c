/* Scaling by powers of two, which is exact. As in LAPACK, sizes within a factor of ten are left alone. */
#include "core/kernels.h"
#include "ops/linsolve/system.h"

enum { TOLERATED_SPREAD = 10, MOST_PASSES = 12 };

static bool needs_scaling(dla_type type, const double *sizes, int64_t count, double spread) {
    double largest = dlai_largest_of(sizes, count);
    double small = dlai_kernels(type)->smallest / unit_roundoff(type);
    bool needed = largest > 0 && (largest < small || largest > 1 / small);
    for (int64_t i = 0; i < count && !needed; i++)
        needed = sizes[i] > 0 && sizes[i] * spread < largest;
    return needed;
}

const double *dlai_scales_if_needed(dla_type type, const double *sizes, int64_t count, double *scales) {
    if (!needs_scaling(type, sizes, count, TOLERATED_SPREAD))
        return NULL;
    for (int64_t i = 0; i < count; i++)
        scales[i] = scale_for(sizes[i]);
    return scales;
}

/* Ruiz's iteration: each pass halves the exponents of the rows' sizes. */
static void equilibrate_symmetrically(linear_system *s, double *sizes, double *scales) {
    int64_t n = s->a.rows.length;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        if (!needs_scaling(s->a.type, sizes, n,
                           pass ? TOLERATED_SPREAD : TOLERATED_SPREAD * TOLERATED_SPREAD))
            return;
        for (int64_t i = 0; i < n; i++)
            scales[i] = power_of_two((pass ? ilogb(scales[i]) : 0) + ilogb(scale_for(sizes[i])) / 2);
        s->scales = (weighting){scales, scales};
        s->storage->maxima(s, s->scales, sizes, NULL);
    }
}

/* Scales one side, and then the other by what that leaves. `room` holds 3 n numbers. */
static weighting scale_in_turn(const linear_system *s, bool rows_first, const double *sizes, double *room) {
    int64_t n = s->a.rows.length;
    const double *first = dlai_scales_if_needed(s->a.type, sizes, n, room);
    if (!first)
        return (weighting){0};
    double *left = room + 2 * n;
    weighting w = {rows_first ? first : NULL, rows_first ? NULL : first};
    s->storage->maxima(s, w, rows_first ? NULL : left, rows_first ? left : NULL);
    *(rows_first ? &w.cols : &w.rows) = dlai_scales_if_needed(s->a.type, left, n, room + n);
    return w;
}

/* The exponent of what the scaling multiplies the determinant by. */
static int64_t gain(weighting w, int64_t n) {
    int64_t exponent = 0;
    for (int64_t i = 0; i < n; i++)
        exponent += (w.rows ? ilogb(w.rows[i]) : 0) + (w.cols ? ilogb(w.cols[i]) : 0);
    return w.rows || w.cols ? exponent : INT64_MIN;
}

/* Scaling the rows first, as LAPACK does, turns one huge column into a nearly singular matrix. Either order
 * leaves entries up to about 1, so the one with the larger determinant is taken. */
void dlai_equilibrate(linear_system *s, bool symmetrically, double *by_row, const double *by_col,
                      double *room) {
    int64_t n = s->a.rows.length;
    if (symmetrically) {
        equilibrate_symmetrically(s, by_row, room);
        return;
    }
    weighting rows_first = scale_in_turn(s, true, by_row, room);
    weighting cols_first = scale_in_turn(s, false, by_col, room + 3 * n);
    s->scales = gain(cols_first, n) > gain(rows_first, n) ? cols_first : rows_first;
}
