/* Reference matrices: whole on every rank, always complex double, and freed when the case ends. */
#pragma once

#include "support/harness.h"

typedef struct dense {
    int64_t rows, cols;
    dla_scalar *entries; /* column-major, without gaps */
} dense;

#define AT(a, row, col) ((a).entries[(row) + (col) * (a).rows])

/* For a loop over every entry's i and j. */
#define EACH(a, i, j)                                                                                        \
    for (int64_t j = 0; (j) < (a).cols; (j)++)                                                               \
        for (int64_t i = 0; (i) < (a).rows; (i)++)

/* LAPACK's bound on its scaled residuals. */
#define THRESHOLD 30.0

double epsilon_of(dla_type type);

dense dense_constant(int64_t rows, int64_t cols, dla_scalar value);
dense dense_identity(int64_t n);

/* Parts in [-1, 1] that the type holds exactly. */
dense dense_random(dla_type type, int64_t rows, int64_t cols);

/* These return new matrices. */
dense dense_rounded(dla_type type, dense a);
dense dense_part(dense a, int64_t row, int64_t col, int64_t rows, int64_t cols);
dense dense_op(dla_op op, dense a);
dense dense_product(dense a, dense b);
dense dense_sum(dla_scalar alpha, dense a, dla_scalar beta, dense b);

/* One triangle with the diagonal, and `outside` in the other. */
dense dense_triangle(dense a, dla_triangle part, dla_scalar outside);

/* The one-norm; NaN if any entry is. */
double dense_norm(dense a);

/* Equal in size and in every part, where NaN equals NaN. */
bool dense_equal(dense a, dense b);

/* |got - expected| / (scale epsilon), and 0 if they are equal. */
double scaled_error(dla_type type, dense got, dense expected, double scale);

/* The largest |b - A x| / (|A| |x| n epsilon) of any column. */
double solve_residual(dla_type type, dense a, dense x, dense b);
