/* Band factorizations, and the halves of their solves, which LAPACK offers only together. */
#include "core/cpu/band_source.h"
#include <string.h>

/* Below this length a loop beats a call. */
enum { SHORT = 12 };

static inline void subtract_multiple(int64_t count, element factor, const element *x, element *y) {
    element negated = -factor;
    if (count >= SHORT)
        CBLAS(axpy, (int)count, CBLAS_SCALAR(negated), x, 1, y, 1);
    else
        for (int64_t i = 0; i < count; i++)
            y[i] += negated * x[i];
}

/* x^H y. */
static inline element inner_product(int64_t count, const element *x, const element *y) {
    element sum = 0;
    if (count >= SHORT) {
#if IS_COMPLEX
        CBLAS(dotc_sub, (int)count, x, 1, y, 1, &sum);
#else
        sum = CBLAS(dot, (int)count, x, 1, y, 1);
#endif
    } else {
        for (int64_t i = 0; i < count; i++)
            sum += conjugate(x[i]) * y[i];
    }
    return sum;
}

static inline element *diagonal_at(const band_elimination *e, int64_t col) {
    return column_of(e->factors, col) + e->factors.rows - e->lower - 1;
}

static inline int64_t count_below(const band_elimination *e, int64_t col) {
    return min64(e->lower, e->rows - 1 - col);
}

static inline int64_t count_above(const band_elimination *e, int64_t col) {
    return min64(e->lower + e->upper, col);
}

static void load(const band_elimination *e, band_source a) {
    for (int64_t j = 0; j < e->cols; j++) {
        element *diagonal = diagonal_at(e, j);
        int64_t below = count_below(e, j);
        for (int64_t i = -min64(e->upper, j); i <= below; i++)
            diagonal[i] = source_entry(a, j + i, j);
    }
}

static int64_t first_doubtful(const band_elimination *e, int64_t end) {
    for (int64_t j = 0; j < end; j++)
        if (!has_safe_reciprocal(e->factors.type, *diagonal_at(e, j)))
            return j;
    return end < e->cols ? end : -1;
}

static void solve_upper(const band_elimination *e, block x) {
    for (int64_t j = e->cols - 1; j >= 0; j--) {
        const element *u = diagonal_at(e, j);
        int64_t above = count_above(e, j);
        for (int64_t k = 0; k < x.cols; k++) {
            element *y = column_of(x, k) + j;
            *y = quotient(*y, *u);
            subtract_multiple(above, *y, u - above, y - above);
        }
    }
}

static void solve_upper_adjoint(const band_elimination *e, block x) {
    for (int64_t j = 0; j < e->cols; j++) {
        const element *u = diagonal_at(e, j);
        int64_t above = count_above(e, j);
        for (int64_t k = 0; k < x.cols; k++) {
            element *y = column_of(x, k) + j;
            *y = quotient(*y - inner_product(above, u - above, y - above), conjugate(*u));
        }
    }
}

static int64_t factor_pivoted(const band_elimination *e, band_source a) {
    load(e, a);
    LAPACK(gbtrf, (int)e->rows, (int)e->cols, (int)e->lower, (int)e->upper, column_of(e->factors, 0),
           (int)e->factors.ld, e->steps);
    return first_doubtful(e, e->cols);
}

/* gbtrf's steps, with a quotient for each multiplier in place of the pivot's reciprocal. */
static int64_t factor_dividing(const band_elimination *e, band_source a) {
    int32_t *swaps = e->steps;
    memset(e->factors.data, 0, (size_t)block_bytes(e->factors));
    load(e, a);
    for (int64_t j = 0; j < e->cols; j++) {
        element *column = diagonal_at(e, j);
        int64_t below = count_below(e, j);
        int64_t chosen = dlai_block_iamax(block_packed(e->factors.type, column, below + 1, 1));
        swaps[j] = (int32_t)(j + chosen + 1);
        swap_elements(column, column + chosen);
        for (int64_t i = 1; i <= below && *column != 0; i++)
            column[i] = quotient(column[i], *column);
        for (int64_t k = 1; k <= min64(e->lower + e->upper, e->cols - 1 - j); k++) {
            element *y = diagonal_at(e, j + k) - k;
            swap_elements(y, y + chosen);
            subtract_multiple(below, *y, column + 1, y + 1);
        }
    }
    return first_doubtful(e, e->cols);
}

static dla_scalar swapped_pivot(const band_elimination *e, int64_t col) {
    return signed_pivot(e, col, *diagonal_at(e, col));
}

static void eliminate(const band_elimination *e, int64_t first, block x) {
    const int32_t *swaps = e->steps;
    for (int64_t j = first; j < e->cols; j++) {
        for (int64_t k = 0; k < x.cols; k++) {
            element *y = column_of(x, k) + (j - first);
            swap_elements(y, y + (swaps[j] - 1 - j));
            subtract_multiple(count_below(e, j), *y, diagonal_at(e, j) + 1, y + 1);
        }
    }
}

static void eliminate_adjoint(const band_elimination *e, block x) {
    const int32_t *swaps = e->steps;
    for (int64_t j = e->cols - 1; j >= 0; j--) {
        for (int64_t k = 0; k < x.cols; k++) {
            element *y = column_of(x, k) + j;
            *y -= inner_product(count_below(e, j), diagonal_at(e, j) + 1, y + 1);
            swap_elements(y, y + (swaps[j] - 1 - j));
        }
    }
}

/* y = (I - tau v v^H) y, for the reflector of that column. */
static inline void reflect(const band_elimination *e, int64_t col, element tau, element *y) {
    const element *v = diagonal_at(e, col) + 1;
    int64_t below = count_below(e, col);
    element along = tau * (*y + inner_product(below, v, y + 1));
    *y -= along;
    subtract_multiple(below, along, v, y + 1);
}

void CPU(band_qr)(const band_elimination *e) {
    element *tau = e->steps;
    for (int64_t j = 0; j < e->cols; j++) {
        element *diagonal = diagonal_at(e, j);
        LAPACK_ON_VECTORS(larfg, (int)count_below(e, j) + 1, diagonal, diagonal + 1, 1, &tau[j]);
        for (int64_t k = 1; k <= min64(e->lower + e->upper, e->cols - 1 - j); k++)
            reflect(e, j, conjugate(tau[j]), diagonal_at(e, j + k) - k);
    }
}

static int64_t factor_reflected(const band_elimination *e, band_source a) {
    memset(e->factors.data, 0, (size_t)block_bytes(e->factors));
    load(e, a);
    dlai_block_band_qr(e);
    return first_doubtful(e, e->cols);
}

static dla_scalar reflected_pivot(const band_elimination *e, int64_t col) {
    dla_scalar tau = ((const element *)e->steps)[col];
    return (tau == 0 ? 1 : -tau / conj(tau)) * (dla_scalar)*diagonal_at(e, col);
}

static void reflect_forwards(const band_elimination *e, int64_t first, block x) {
    const element *tau = e->steps;
    for (int64_t j = first; j < e->cols; j++)
        for (int64_t k = 0; k < x.cols; k++)
            reflect(e, j, conjugate(tau[j]), column_of(x, k) + (j - first));
}

static void reflect_backwards(const band_elimination *e, block x) {
    const element *tau = e->steps;
    for (int64_t j = e->cols - 1; j >= 0; j--)
        for (int64_t k = 0; k < x.cols; k++)
            reflect(e, j, tau[j], column_of(x, k) + j);
}

/* pbtrf may overlook NaN. A square root always has a safe reciprocal, unless it is not finite. */
static int64_t factor_definite(const band_elimination *e, band_source a) {
    load(e, a);
    int order = LAPACK(pbtrf, 'L', (int)e->cols, (int)e->lower, column_of(e->factors, 0), (int)e->factors.ld);
    return first_doubtful(e, order ? order - 1 : e->cols);
}

static dla_scalar definite_pivot(const band_elimination *e, int64_t col) {
    return *diagonal_at(e, col);
}

static void solve_definite_lower(const band_elimination *e, int64_t first, block x) {
    for (int64_t j = first; j < e->cols; j++) {
        const element *l = diagonal_at(e, j);
        for (int64_t k = 0; k < x.cols; k++) {
            element *y = column_of(x, k) + (j - first);
            *y /= (real)creal(*l);
            subtract_multiple(count_below(e, j), *y, l + 1, y + 1);
        }
    }
}

static void solve_definite_upper(const band_elimination *e, block x) {
    for (int64_t j = e->cols - 1; j >= 0; j--) {
        const element *l = diagonal_at(e, j);
        for (int64_t k = 0; k < x.cols; k++) {
            element *y = column_of(x, k) + j;
            *y = (*y - inner_product(count_below(e, j), l + 1, y + 1)) / (real)creal(*l);
        }
    }
}

void CPU(gbmv)(bool transposed, block stored, int64_t upper, block x, block y) {
    element one = 1;
    int rows = (int)(transposed ? x.rows : y.rows);
    for (int64_t k = 0; k < x.cols; k++) {
        memset(column_of(y, k), 0, (size_t)y.rows * sizeof(element));
        CBLAS(gbmv, CblasColMajor, transposed ? CblasTrans : CblasNoTrans, rows, (int)stored.cols,
              (int)(stored.rows - 1 - upper), (int)upper, CBLAS_SCALAR(one), column_of(stored, 0),
              (int)stored.ld, column_of(x, k), 1, CBLAS_SCALAR(one), column_of(y, k), 1);
    }
}

void CPU(reverse_rows)(block b) {
    for (int64_t k = 0; k < b.cols; k++)
        for (int64_t i = 0; i < b.rows / 2; i++)
            swap_elements(column_of(b, k) + i, column_of(b, k) + b.rows - 1 - i);
}

static const band_steps *steps_of(const band_elimination *e) {
    static const band_steps general[] = {
        {factor_pivoted, swapped_pivot, eliminate, {solve_upper, eliminate_adjoint, solve_upper_adjoint}},
        {factor_dividing, swapped_pivot, eliminate, {solve_upper, eliminate_adjoint, solve_upper_adjoint}},
        {factor_reflected,
         reflected_pivot,
         reflect_forwards,
         {solve_upper, reflect_backwards, solve_upper_adjoint}},
        {factor_definite, definite_pivot, solve_definite_lower, {solve_definite_upper}}};
    return e->method < TRIDIAGONAL_PIVOTED ? &general[e->method]
                                           : &TYPED(dlai_tridiagonal_steps)[e->method - TRIDIAGONAL_PIVOTED];
}

int64_t CPU(band_factor)(const band_elimination *e, band_source a) {
    return steps_of(e)->factor(e, a);
}

dla_scalar CPU(band_pivot)(const band_elimination *e, int64_t col) {
    return steps_of(e)->pivot(e, col);
}

/* Right-hand sides that go through the factors together, so that their rows stay in the cache. */
enum { GROUP = 32 };

void CPU(band_solve_lower)(const band_elimination *e, int64_t first, block x) {
    count_products(x, e->lower);
    for (int64_t k = 0; k < x.cols && x.rows > 0; k += GROUP)
        steps_of(e)->solve_lower(e, first, block_cols(x, k, min64(x.cols, k + GROUP)));
}

void CPU(band_solve)(const band_elimination *e, band_factor factor, block x) {
    int64_t reach = e->lower + (factor == BAND_L_ADJOINT ? 0 : e->upper);
    count_flops(x.type, (double)(x.rows * x.cols) * (double)(2 * reach + 1));
    for (int64_t k = 0; k < x.cols && x.rows > 0; k += GROUP)
        steps_of(e)->solve[factor](e, block_cols(x, k, min64(x.cols, k + GROUP)));
}
