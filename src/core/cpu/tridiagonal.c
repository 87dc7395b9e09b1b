/* Tridiagonal factorizations, which keep each diagonal as an array, and the halves of their solves. */
#include "core/cpu/band_source.h"

/* gttrf's arrays. */
typedef struct diagonals {
    element *below, *main, *above, *second;
    const int32_t *swaps;
} diagonals;

static diagonals diagonals_of(const band_elimination *e) {
    element *all = column_of(e->factors, 0);
    return (diagonals){all, all + e->rows, all + 2 * e->rows, all + 3 * e->rows, e->steps};
}

/* gttrf takes only square matrices. With one column more it takes the same steps. */
static int64_t factor_pivoted(const band_elimination *e, band_source a) {
    diagonals t = diagonals_of(e);
    for (int64_t i = 0; i + 1 < e->rows; i++) {
        t.main[i] = source_entry(a, i, i);
        t.below[i] = source_entry(a, i + 1, i);
        t.above[i] = source_entry(a, i, i + 1);
    }
    t.main[e->rows - 1] = source_entry(a, e->rows - 1, e->rows - 1);
    LAPACK_ON_VECTORS(gttrf, (int)e->rows, t.below, t.main, t.above, t.second, e->steps);
    for (int64_t i = 0; i < e->cols; i++)
        if (IS_COMPLEX ? !has_safe_reciprocal(e->factors.type, t.main[i])
                       : t.main[i] == 0 || !scalar_is_finite(t.main[i]))
            return i;
    return -1;
}

static dla_scalar swapped_pivot(const band_elimination *e, int64_t col) {
    return signed_pivot(e, col, diagonals_of(e).main[col]);
}

static void eliminate(const band_elimination *e, int64_t first, block x) {
    diagonals t = diagonals_of(e);
    for (int64_t k = 0; k < x.cols; k++) {
        element *y = column_of(x, k);
        element carried = *y;
        for (int64_t i = first; i + 1 < e->rows; i++, y++) {
            element pair[2] = {carried, y[1]};
            int64_t chosen = t.swaps[i] - 1 - i;
            *y = pair[chosen];
            carried = pair[1 - chosen] - t.below[i] * pair[chosen];
        }
        *y = carried;
    }
}

static void eliminate_adjoint(const band_elimination *e, block x) {
    diagonals t = diagonals_of(e);
    for (int64_t k = 0; k < x.cols; k++) {
        element *y = column_of(x, k);
        for (int64_t i = e->rows - 2; i >= 0; i--) {
            y[i] -= conjugate(t.below[i]) * y[i + 1];
            swap_elements(y + i, y + t.swaps[i] - 1);
        }
    }
}

static void solve_upper(const band_elimination *e, block x) {
    diagonals t = diagonals_of(e);
    for (int64_t k = 0; k < x.cols; k++) {
        element *y = column_of(x, k);
        element next = 0;
        element after_next = 0;
        for (int64_t i = e->cols - 1; i >= 0; i--) {
            y[i] = quotient(y[i] - t.second[i] * after_next - t.above[i] * next, t.main[i]);
            after_next = next;
            next = y[i];
        }
    }
}

static void solve_upper_adjoint(const band_elimination *e, block x) {
    diagonals t = diagonals_of(e);
    for (int64_t k = 0; k < x.cols; k++) {
        element *y = column_of(x, k);
        for (int64_t i = 0; i < e->cols; i++) {
            element sum = i > 1 ? y[i] - conjugate(t.second[i - 2]) * y[i - 2] : y[i];
            y[i] = quotient(i > 0 ? sum - conjugate(t.above[i - 1]) * y[i - 1] : sum, conjugate(t.main[i]));
        }
    }
}

/* pttrf's arrays. */
static element *multipliers_of(const band_elimination *e) {
    return column_of(e->factors, 0);
}

static real *pivots_of(const band_elimination *e) {
    return (real *)(multipliers_of(e) + e->cols);
}

/* Goes in pieces that stay in the cache. Each begins with the last pivot of the one before. */
static int64_t factor_definite(const band_elimination *e, band_source a) {
    enum { PIECE = 512 };
    element *l = multipliers_of(e);
    real *d = pivots_of(e);
    d[0] = (real)creal(source_entry(a, 0, 0));
    for (int64_t start = 0; start < e->cols; start += PIECE) {
        int64_t last = min64(start + PIECE, e->cols - 1);
        for (int64_t i = start; i < last; i++) {
            l[i] = source_entry(a, i + 1, i);
            d[i + 1] = (real)creal(source_entry(a, i + 1, i + 1));
        }
        LAPACK_ON_VECTORS(pttrf, (int)(last - start + 1), d + start, l + start);
        for (int64_t i = start; i <= last; i++)
            if (!(d[i] > 0 && isfinite(d[i])))
                return i;
    }
    return -1;
}

/* pttrf's recurrence, reading the matrix while it waits for its divisions. */
static int64_t factor_streaming(const band_elimination *e, band_source a) {
    element *l = multipliers_of(e);
    real *d = pivots_of(e);
    real pivot = (real)creal(source_entry(a, 0, 0));
    int64_t i = 0;
    for (; pivot > 0 && isfinite(pivot); i++) {
        d[i] = pivot;
        if (i + 1 == e->cols)
            return -1;
        element below = source_entry(a, i + 1, i);
        element multiplier = l[i] = below / pivot;
        pivot = (real)creal(source_entry(a, i + 1, i + 1)) - (real)creal(conjugate(multiplier) * below);
    }
    return i;
}

static dla_scalar definite_pivot(const band_elimination *e, int64_t col) {
    return sqrt(pivots_of(e)[col]);
}

static void solve_definite_lower(const band_elimination *e, int64_t first, block x) {
    const element *l = multipliers_of(e);
    const real *d = pivots_of(e);
    for (int64_t k = 0; k < x.cols; k++) {
        element *y = column_of(x, k);
        element previous = *y;
        for (int64_t i = 1; i < e->cols - first; i++)
            y[i] = previous = y[i] - l[first + i - 1] * previous;
        for (int64_t i = max64(first, e->balanced_from); i < e->cols; i++)
            y[i - first] /= (real)sqrt(d[i]);
    }
}

static void solve_definite_upper(const band_elimination *e, block x) {
    const element *l = multipliers_of(e);
    const real *d = pivots_of(e);
    for (int64_t k = 0; k < x.cols; k++) {
        element *y = column_of(x, k);
        element next = 0;
        int64_t i = e->cols - 1;
        for (; i >= e->balanced_from; i--)
            y[i] = next = y[i] / (real)sqrt(d[i]) - conjugate(l[i]) * next;
        for (; i >= 0; i--)
            y[i] = next = y[i] / d[i] - conjugate(l[i]) * next;
    }
}

const band_steps TYPED(dlai_tridiagonal_steps)[] = {
    {factor_pivoted, swapped_pivot, eliminate, {solve_upper, eliminate_adjoint, solve_upper_adjoint}},
    {factor_definite, definite_pivot, solve_definite_lower, {solve_definite_upper}},
    {factor_streaming, definite_pivot, solve_definite_lower, {solve_definite_upper}}};
