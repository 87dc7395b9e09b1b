/* Scaling by powers of two, which is exact. As in LAPACK, sizes within a factor of ten are left alone. */
#include "ops/linsolve/system.h"
#include "ops/shared/weights.h"
#include <limits.h>

enum { TOLERATED_SPREAD = 10, MOST_PASSES = 12 };

static bool needs_scaling(dla_type type, const double *sizes, int64_t count, double spread) {
    double largest = dlai_largest_of(sizes, count);
    double small = type_smallest(type) / unit_roundoff(type);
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

/* Ruiz's iteration: each pass halves the exponents of the rows' and columns' sizes. For a symmetric matrix,
 * both sides share their arrays. */
static void iterate(const linear_system *s, double *const scales[2], double *const sizes[2]) {
    int64_t n = s->a.rows.length;
    int sides = scales[0] == scales[1] ? 1 : 2;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        for (int side = 0; side < sides; side++)
            for (int64_t i = 0; i < n; i++)
                scales[side][i] = power_of_two(ilogb(scales[side][i]) + ilogb(scale_for(sizes[side][i])) / 2);
        dlai_tally(s->c, TALLY_MAXIMA, s->matrix, (weighting){scales[0], scales[1]}, sizes[0],
                   sides == 2 ? sizes[1] : NULL);
        if (!needs_scaling(s->a.type, sizes[0], n, TOLERATED_SPREAD) &&
            !needs_scaling(s->a.type, sizes[1], n, TOLERATED_SPREAD))
            return;
    }
}

static void equilibrate_symmetrically(linear_system *s, double *sizes, double *scales) {
    int64_t n = s->a.rows.length;
    if (!needs_scaling(s->a.type, sizes, n, TOLERATED_SPREAD * TOLERATED_SPREAD))
        return;
    dlai_block_fill(block_of_doubles(scales, n), 1);
    iterate(s, (double *const[]){scales, scales}, (double *const[]){sizes, sizes});
    s->scales = (weighting){scales, scales};
}

/* Scales one side, and then the other by what that leaves. `room` holds 3 n numbers. */
static weighting scale_in_turn(const linear_system *s, bool rows_first, const double *sizes, double *room) {
    int64_t n = s->a.rows.length;
    const double *first = dlai_scales_if_needed(s->a.type, sizes, n, room);
    if (!first)
        return (weighting){0};
    double *left = room + 2 * n;
    weighting w = {rows_first ? first : NULL, rows_first ? NULL : first};
    dlai_tally(s->c, TALLY_MAXIMA, s->matrix, w, rows_first ? NULL : left, rows_first ? left : NULL);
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

/* Between the largest and the smallest ratio, in binary digits. */
static int spread_of_change(const double *scales, const double *before, int64_t n) {
    int low = INT_MAX, high = INT_MIN;
    for (int64_t i = 0; i < n; i++) {
        int change = ilogb(scales[i]) - (before ? ilogb(before[i]) : 0);
        low = change < low ? change : low;
        high = change > high ? change : high;
    }
    return n > 0 ? high - low : 0;
}

static bool adopt(linear_system *s, weighting scales) {
    enum { WORTHWHILE = 5 };
    int64_t n = s->a.rows.length;
    int change =
        spread_of_change(scales.rows, s->scales.rows, n) + spread_of_change(scales.cols, s->scales.cols, n);
    s->scales = scales;
    return change >= WORTHWHILE;
}

/* For a symmetric matrix, the geometric mean of R and C keeps the entries below 1 as well. */
bool dlai_rescale_as_suggested(linear_system *s, bool symmetrically) {
    int64_t n = s->a.rows.length;
    if (s->suggestion[0] == 0)
        return false;
    double *rows = dlai_call_scratch(s->c, 2 * n, sizeof *rows);
    if (!dlai_call_agree(s->c))
        return false;
    for (int64_t i = 0; i < 2 * n; i++)
        rows[i] = !symmetrically
                      ? s->suggestion[i]
                      : power_of_two((ilogb(s->suggestion[i]) + ilogb(s->suggestion[(i + n) % (2 * n)])) / 2);
    s->suggestion[0] = 0;
    return adopt(s, (weighting){rows, rows + n});
}

/* Largest entries alone do not settle the scales: a sparse matrix has many with all of them at 1, and most
 * are ill-conditioned. The fit picks one place to start from, whatever the units. */
bool dlai_rescale_by_fit(linear_system *s, bool symmetrically) {
    int64_t n = s->a.rows.length;
    double *rows = dlai_call_scratch(s->c, 2 * n, sizeof *rows);
    RELEASE_ON_RETURN(s->c);
    double *room = dlai_call_scratch(s->c, 8 * n, sizeof *room);
    if (!dlai_call_agree(s->c))
        return false;
    double *cols = symmetrically ? rows : rows + n;
    dlai_fit_exponents(s, rows, room);
    for (int64_t i = 0; i < n && symmetrically; i++)
        rows[i] = (rows[i] + rows[n + i]) / 2;
    for (int64_t i = 0; i < 2 * n; i++)
        rows[i] = power_of_two(llround(rows[i]));
    dlai_tally(s->c, TALLY_MAXIMA, s->matrix, (weighting){rows, cols}, room, room + n);
    iterate(s, (double *const[]){rows, cols}, (double *const[]){room, symmetrically ? room : room + n});

    return adopt(s, (weighting){rows, cols});
}
