#include "support/systems.h"

#include <lapacke.h>

dense dense_definite(dla_type type, int64_t n) {
    dense root = dense_random(type, n, n);
    dense a = dense_rounded(
        type, dense_sum(1, dense_product(root, dense_op(DLA_CONJ_TRANS, root)), 1, dense_identity(n)));
    EACH (a, i, j)
        AT(a, i, j) = i == j ? creal(AT(a, i, j)) : i < j ? conj(AT(a, j, i)) : AT(a, i, j);
    return a;
}

dla_factors *factored(dla_matrix *a, dla_method method, dla_triangle part) {
    dla_factors *factors;
    OK(dla_factor(a, method, &(dla_factor_options){.triangle = part}, &factors));
    return keep_factors(factors);
}

void check_factors_solve(dense a, const dla_factors *factors, dla_type type, dla_op op, int64_t count) {
    dense b = dense_random(type, a.rows, count);
    dla_matrix *rhs = place(NULL, type, b);
    dla_matrix *x = draw(0, 1) ? rhs : place(NULL, type, dense_constant(b.rows, b.cols, NAN));
    OK(dla_solve(factors, op, rhs, x));
    CHECK_BELOW(solve_residual(type, dense_op(op, a), values_of(x), b), THRESHOLD);
}

int keep_progress(void *context, const char *task, double fraction) {
    double *latest = context;
    CHECK(task[0] == 'f' && fraction >= *latest && fraction <= 1);
    *latest = fraction;
    return 0;
}

/* Heavy entries on the antidiagonal make the pivoting methods swap. */
dense dense_for(dla_method method, dla_triangle part, dla_type type, int64_t n) {
    if (method == DLA_CHOLESKY || method == DLA_CHOLESKY_PIVOTED)
        return dense_definite(type, n);
    dense a = dense_random(type, n, n);
    for (int64_t i = 0; i < n; i++)
        AT(a, i, method == DLA_TRIANGULAR ? i : n - 1 - i) += 2 + 3 * sqrt((double)n);
    if (method == DLA_LDLT || method == DLA_LDLH)
        a = dense_sum(1, a, 1, dense_op(method == DLA_LDLT ? DLA_TRANS : DLA_CONJ_TRANS, a));
    return dense_rounded(type, method == DLA_TRIANGULAR ? dense_triangle(a, part, 0) : a);
}

dense dense_inverse(dense a) {
    int n = (int)a.rows;
    dense inverse = dense_identity(n);
    CHECK(n == 0 || LAPACKE_zgesv_work(LAPACK_COL_MAJOR, n, n, dense_op(DLA_NO_TRANS, a).entries, n,
                                       case_memory(n, sizeof(int)), inverse.entries, n) == 0);
    return inverse;
}
