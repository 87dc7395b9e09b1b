#include "support/dense.h"

#include <cblas.h>
#include <float.h>
#include <stdlib.h>

double epsilon_of(dla_type type) {
    return type_is_single(type) ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
}

dense dense_constant(int64_t rows, int64_t cols, dla_scalar value) {
    dense a = {rows, cols, case_memory(rows * cols, sizeof(dla_scalar))};
    EACH (a, i, j)
        AT(a, i, j) = value;
    return a;
}

dense dense_identity(int64_t n) {
    dense a = dense_constant(n, n, 0);
    for (int64_t i = 0; i < n; i++)
        AT(a, i, i) = 1;
    return a;
}

static double random_part(void) {
    return (double)draw(-(1LL << 52), 1LL << 52) * 0x1p-52;
}

dense dense_random(dla_type type, int64_t rows, int64_t cols) {
    dense a = dense_constant(rows, cols, 0);
    EACH (a, i, j) {
        double re = random_part();
        AT(a, i, j) = make_scalar(re, random_part());
    }
    return dense_rounded(type, a);
}

static double rounded(dla_type type, double part) {
    volatile float single = (float)part; /* gcc 12's vectorizer drops a plain round trip */
    return type_is_single(type) ? single : part;
}

dense dense_rounded(dla_type type, dense a) {
    dense b = dense_constant(a.rows, a.cols, 0);
    EACH (a, i, j)
        AT(b, i, j) = make_scalar(rounded(type, creal(AT(a, i, j))),
                                  type_is_complex(type) ? rounded(type, cimag(AT(a, i, j))) : 0);
    return b;
}

dense dense_part(dense a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    dense b = dense_constant(rows, cols, 0);
    EACH (b, i, j)
        AT(b, i, j) = AT(a, row + i, col + j);
    return b;
}

dense dense_op(dla_op op, dense a) {
    if (op == DLA_NO_TRANS)
        return dense_part(a, 0, 0, a.rows, a.cols);
    dense b = dense_constant(a.cols, a.rows, 0);
    EACH (a, i, j)
        AT(b, j, i) = op == DLA_CONJ_TRANS ? conj(AT(a, i, j)) : AT(a, i, j);
    return b;
}

dense dense_product(dense a, dense b) {
    CHECK(a.cols == b.rows);
    dense c = dense_constant(a.rows, b.cols, 0);
    dla_scalar one = 1;
    /* Ranks on different BLAS kernels must still make the same inputs. */
    if (getenv("DLA_TEST_KERNELS_DIFFER")) {
        EACH (c, i, j)
            for (int64_t k = 0; k < a.cols; k++)
                AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
    } else if (a.rows && a.cols && b.cols)
        cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)c.rows, (int)c.cols, (int)a.cols, &one,
                    a.entries, (int)a.rows, b.entries, (int)b.rows, &one, c.entries, (int)c.rows);
    return c;
}

dense dense_sum(dla_scalar alpha, dense a, dla_scalar beta, dense b) {
    CHECK(a.rows == b.rows && a.cols == b.cols);
    dense c = dense_constant(a.rows, a.cols, 0);
    EACH (c, i, j)
        AT(c, i, j) = (alpha == 0 ? 0 : alpha * AT(a, i, j)) + (beta == 0 ? 0 : beta * AT(b, i, j));
    return c;
}

dense dense_triangle(dense a, dla_triangle part, dla_scalar outside) {
    dense b = dense_constant(a.rows, a.cols, outside);
    EACH (a, i, j)
        if (part == DLA_LOWER ? i >= j : i <= j)
            AT(b, i, j) = AT(a, i, j);
    return b;
}

static double larger(double x, double y) {
    return isnan(x) || x > y ? x : y;
}

double dense_norm(dense a) {
    double norm = 0;
    for (int64_t j = 0; j < a.cols; j++) {
        double sum = 0;
        for (int64_t i = 0; i < a.rows; i++)
            sum += cabs(AT(a, i, j));
        norm = larger(norm, sum);
    }
    return norm;
}

bool dense_equal(dense a, dense b) {
    if (a.rows != b.rows || a.cols != b.cols)
        return false;
    EACH (a, i, j)
        if (!scalars_same(AT(a, i, j), AT(b, i, j)))
            return false;
    return true;
}

double scaled_error(dla_type type, dense got, dense expected, double scale) {
    double error = dense_norm(dense_sum(1, got, -1, expected));
    return error == 0 ? 0 : error / scale / epsilon_of(type);
}

double solve_residual(dla_type type, dense a, dense x, dense b) {
    dense product = dense_product(a, x);
    double scale = dense_norm(a) * (double)a.rows;
    double worst = 0;
    for (int64_t j = 0; j < x.cols; j++)
        worst = larger(worst, scaled_error(type, dense_part(product, 0, j, b.rows, 1),
                                           dense_part(b, 0, j, b.rows, 1),
                                           scale * dense_norm(dense_part(x, 0, j, x.rows, 1))));
    return worst;
}
