/** @file
 * Products, triangular solves and norms. All are collective. The operands share one type and one set of
 * processes, and may differ in layout and grid. An output that overlaps an input is refused.
 */
#ifndef DLA_BLAS_H
#define DLA_BLAS_H

#include <dla/types.h>

/** C = alpha op(A) op(B) + beta C. C is not read when beta is 0, nor are A and B when alpha is 0. */
DLA_API dla_status dla_gemm(dla_op op_a, dla_op op_b, dla_scalar alpha, const dla_matrix *a,
                            const dla_matrix *b, dla_scalar beta, dla_matrix *c);

/** The algorithms for a product on several processes. */
typedef enum dla_algorithm {
    DLA_ALGORITHM_AUTO = 0,  /**< Keeps C, A or B in place, or deals out the inner dimension, by shape. */
    DLA_ALGORITHM_SUMMA = 1, /**< Broadcasts A along process rows and B along process columns. */
    DLA_ALGORITHM_FOX = 2    /**< Broadcasts A along process rows and rolls B up the process columns. */
} dla_algorithm;

/** B = alpha op(A)^-1 B on the left, or alpha B op(A)^-1 on the right, for the given triangle of A.
 * A zero on the diagonal gives DLA_ERR_SINGULAR with its position, and leaves B as it was. */
DLA_API dla_status dla_trsm(dla_side side, dla_triangle part, dla_op op, dla_diagonal diagonal,
                            dla_scalar alpha, const dla_matrix *a, dla_matrix *b);

typedef enum dla_norm_kind {
    DLA_NORM_ONE = 1,       /**< The largest column sum of magnitudes. */
    DLA_NORM_INF = 2,       /**< The largest row sum of magnitudes. */
    DLA_NORM_FROBENIUS = 3, /**< The root of the sum of squares, free of overflow and underflow. */
    DLA_NORM_MAX = 4        /**< The largest magnitude. */
} dla_norm_kind;

/** Gives every rank the same norm: NaN if any entry is, and 0 for an empty matrix. */
DLA_API dla_status dla_norm(dla_norm_kind kind, const dla_matrix *a, double *norm);

#endif
