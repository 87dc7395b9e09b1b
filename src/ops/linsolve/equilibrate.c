/* Scaling by powers of two, which is exact. As in LAPACK, sizes within a factor of ten are left alone. */
#include "ops/linsolve/system.h"

enum { TOLERATED_SPREAD = 10, MOST_PASSES = 12 };

static bool needs_scaling(const linear_system *s, const double *sizes, int64_t count, double spread) {
    double least = INFINITY;
    for (int64_t i = 0; i < count; i++)
        least = sizes[i] > 0 && sizes[i] < least ? sizes[i] : least;
    double ends[2] = {dlai_largest_of(sizes, count), -least};
    max_across(holders(s), block_of_doubles(ends, 2));
    double largest = ends[0], small = type_smallest(s->a.type) / unit_roundoff(s->a.type);
    return largest > 0 && (largest < small || largest > 1 / small || -ends[1] * spread < largest);
}

const double *dlai_scales_if_needed(const linear_system *s, const double *sizes, int64_t count,
                                    double *scales) {
    if (!needs_scaling(s, sizes, count, TOLERATED_SPREAD))
        return NULL;
    for (int64_t i = 0; i < count; i++)
        scales[i] = scale_for(sizes[i]);
    return scales;
}

/* Ruiz's iteration: each pass halves the exponents of the rows' and columns' sizes. A symmetric matrix has
 * one side, and both share their arrays. */
static void iterate(const linear_system *s, int sides, double *const scales[2], double *const sizes[2]) {
    int64_t n = held_count(s);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        for (int side = 0; side < sides; side++)
            for (int64_t i = 0; i < n; i++)
                scales[side][i] = power_of_two(ilogb(scales[side][i]) + ilogb(scale_for(sizes[side][i])) / 2);
        tally_matrix(s, TALLY_MAXIMA, (weighting){scales[0], scales[1]}, sizes[0],
                     sides == 2 ? sizes[1] : NULL);
        if (!needs_scaling(s, sizes[0], n, TOLERATED_SPREAD) &&
            !needs_scaling(s, sizes[1], n, TOLERATED_SPREAD))
            return;
    }
}

static void equilibrate_symmetrically(linear_system *s, double *sizes, double *scales) {
    int64_t n = held_count(s);
    if (!needs_scaling(s, sizes, n, TOLERATED_SPREAD * TOLERATED_SPREAD))
        return;
    dlai_block_fill(block_of_doubles(scales, n), 1);
    iterate(s, 1, (double *const[]){scales, scales}, (double *const[]){sizes, sizes});
    s->scales = (weighting){scales, scales};
}

/* Scales one side, and then the other by what that leaves. `room` holds 3 n numbers. */
static weighting scale_in_turn(const linear_system *s, bool rows_first, const double *sizes, double *room) {
    int64_t n = held_count(s);
    const double *first = dlai_scales_if_needed(s, sizes, n, room);
    if (!first)
        return (weighting){0};
    double *left = room + 2 * n;
    weighting w = {rows_first ? first : NULL, rows_first ? NULL : first};
    tally_matrix(s, TALLY_MAXIMA, w, rows_first ? NULL : left, rows_first ? left : NULL);
    *(rows_first ? &w.cols : &w.rows) = dlai_scales_if_needed(s, left, n, room + n);
    return w;
}

/* The exponent of what the scaling multiplies the determinant by. */
static int64_t gain(const linear_system *s, weighting w) {
    if (!w.rows && !w.cols)
        return INT64_MIN;
    int64_t exponent = 0;
    for (int64_t i = 0, n = held_count(s); i < n; i++)
        exponent += (w.rows ? ilogb(w.rows[i]) : 0) + (w.cols ? ilogb(w.cols[i]) : 0);
    sum_across(holders(s), block_packed(DLA_I64, &exponent, 1, 1));
    return exponent;
}

/* Scaling the rows first, as LAPACK does, turns one huge column into a nearly singular matrix. Either order
 * leaves entries up to about 1, so the one with the larger determinant is taken. */
void dlai_equilibrate(linear_system *s, bool symmetrically, double *by_row, const double *by_col,
                      double *room) {
    int64_t n = held_count(s);
    if (symmetrically) {
        equilibrate_symmetrically(s, by_row, room);
        return;
    }
    weighting rows_first = scale_in_turn(s, true, by_row, room);
    weighting cols_first = scale_in_turn(s, false, by_col, room + 3 * n);
    int64_t to_beat = gain(s, rows_first);
    s->scales = gain(s, cols_first) > to_beat ? cols_first : rows_first;
}

/* Between the largest and the smallest ratio, in binary digits. */
static int64_t spread_of_change(const linear_system *s, const double *scales, const double *before) {
    int64_t ends[2] = {INT32_MIN, INT32_MIN}; /* the largest change, and the largest of their negatives */
    for (int64_t i = 0, n = held_count(s); i < n; i++) {
        int change = ilogb(scales[i]) - (before ? ilogb(before[i]) : 0);
        ends[0] = max64(ends[0], change);
        ends[1] = max64(ends[1], -change);
    }
    max_across(holders(s), block_packed(DLA_I64, ends, 2, 1));
    return max64(0, ends[0] + ends[1]);
}

static bool adopt(linear_system *s, weighting scales) {
    enum { WORTHWHILE = 5 };
    int64_t change = spread_of_change(s, scales.rows, s->scales.rows);
    change += spread_of_change(s, scales.cols, s->scales.cols);
    s->scales = scales;
    return change >= WORTHWHILE;
}

/* For a symmetric matrix, the geometric mean of R and C keeps the entries below 1 as well. */
bool dlai_rescale_as_suggested(linear_system *s, bool symmetrically) {
    int64_t n = held_count(s);
    const double *suggested = s->suggested->scales;
    if (!s->suggested->made)
        return false;
    double *rows = dlai_call_scratch(s->c, 2 * n, sizeof *rows);
    if (!dlai_call_agree(s->c))
        return false;
    for (int64_t i = 0; i < 2 * n; i++)
        rows[i] = !symmetrically
                      ? suggested[i]
                      : power_of_two((ilogb(suggested[i]) + ilogb(suggested[(i + n) % (2 * n)])) / 2);
    s->suggested->made = false;
    return adopt(s, (weighting){rows, rows + n});
}

/* Largest entries alone do not settle the scales: a sparse matrix has many with all of them at 1, and most
 * are ill-conditioned. The fit picks one place to start from, whatever the units. */
bool dlai_rescale_by_fit(linear_system *s, bool symmetrically) {
    int64_t n = held_count(s);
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
    tally_matrix(s, TALLY_MAXIMA, (weighting){rows, cols}, room, room + n);
    iterate(s, symmetrically ? 1 : 2, (double *const[]){rows, cols},
            (double *const[]){room, symmetrically ? room : room + n});

    return adopt(s, (weighting){rows, cols});
}
