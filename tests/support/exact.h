/* Residuals and reference results in long double, whose range also spares them any scaling. Errors are NaN
 * for a result that is not finite. */
#pragma once

#include "support/hard.h"

typedef struct wide {
    int64_t rows, cols;
    long double _Complex *entries;
} wide;

wide wide_of(dense a);
wide wide_adjoint(wide a);
wide wide_product(wide a, wide b);
wide wide_difference(wide a, wide b);

/* Entry (i, j) times 2^(sign (rows[i] + cols[j])). NULL stands for zeros. */
wide wide_scaled(wide a, int sign, const int *rows, const int *cols);

/* The Frobenius norm. */
long double wide_norm(wide a);

/* The largest |got - expected| / |size| of any column, in the two-norm. */
double column_error(wide got, wide expected, wide size);

/* In the infinity norm and relative to `got`, as dla_report has it. */
double reported_error(dense got, wide expected);

/* By elimination with complete pivoting on the core. */
wide exact_solution(hard h, wide b);

/* For full rank: the least-squares solution, or the shortest one. By orthogonalizing twice. */
wide exact_least_squares(wide a, wide b);

/* In descending order, each to high relative accuracy if the columns alone are graded. By Jacobi's method. */
long double *exact_singular_values(wide a);

/* The upper Cholesky factor. */
wide exact_cholesky(wide a);

/* |b - A x| / (|A| |x| + |b|) of the worst column, in the core's units or in the given ones. */
double backward_error(hard h, bool in_core_units, dense x, dense b);
