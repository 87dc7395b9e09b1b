/** @file
 * The BLAS, norms and small helpers.
 *
 * The operands share one type and one set of processes, and may differ in layout and grid. Sizes that do not
 * match, and an output that overlaps an input, give DLA_ERR_ARGUMENT. An output is not read when its beta is
 * 0, nor are the inputs when alpha is 0, nor is a triangle that is not named. Of a Hermitian matrix's
 * diagonal, only the real parts are read. Numbers that are returned have the same bits on every rank.
 * Where a call takes two vectors and no matrix, they may be the very same one.
 */
#ifndef DLA_BLAS_H
#define DLA_BLAS_H

#include <dla/types.h>

/* Level 1. */

/** y = x. Collective. */
DLA_API dla_status dla_copy(const dla_vector *x, dla_vector *y);

/** Exchanges the entries of x and y. Collective. */
DLA_API dla_status dla_swap(dla_vector *x, dla_vector *y);

/** x = alpha x. Collective. */
DLA_API dla_status dla_scal(dla_scalar alpha, dla_vector *x);

/** y = alpha x + y. Collective. */
DLA_API dla_status dla_axpy(dla_scalar alpha, const dla_vector *x, dla_vector *y);

/** x^T y. Collective. */
DLA_API dla_status dla_dot(const dla_vector *x, const dla_vector *y, dla_scalar *result);

/** x^H y. Collective. */
DLA_API dla_status dla_dotc(const dla_vector *x, const dla_vector *y, dla_scalar *result);

/** The Euclidean norm, free of overflow and underflow. Collective. */
DLA_API dla_status dla_nrm2(const dla_vector *x, double *norm);

/** The sum of |re| + |im|. Collective. */
DLA_API dla_status dla_asum(const dla_vector *x, double *sum);

/** The index of the first NaN, or else of the first largest |re| + |im|; -1 for an empty vector. Collective.
 */
DLA_API dla_status dla_iamax(const dla_vector *x, int64_t *index);

/* Level 2. */

/** y = alpha op(A) x + beta y. Collective. */
DLA_API dla_status dla_gemv(dla_op op, dla_scalar alpha, const dla_matrix *a, const dla_vector *x,
                            dla_scalar beta, dla_vector *y);

/** y = alpha A x + beta y, for the given triangle of a symmetric A. Collective. */
DLA_API dla_status dla_symv(dla_triangle triangle, dla_scalar alpha, const dla_matrix *a, const dla_vector *x,
                            dla_scalar beta, dla_vector *y);

/** dla_symv() for a Hermitian A. Collective. */
DLA_API dla_status dla_hemv(dla_triangle triangle, dla_scalar alpha, const dla_matrix *a, const dla_vector *x,
                            dla_scalar beta, dla_vector *y);

/** x = op(A) x, for the given triangle of A. Collective. */
DLA_API dla_status dla_trmv(dla_triangle triangle, dla_op op, dla_diagonal diagonal, const dla_matrix *a,
                            dla_vector *x);

/** x = op(A)^-1 x. A zero on the diagonal is refused as by dla_trsm(). Collective. */
DLA_API dla_status dla_trsv(dla_triangle triangle, dla_op op, dla_diagonal diagonal, const dla_matrix *a,
                            dla_vector *x);

/** A = alpha x y^T + A. Collective. */
DLA_API dla_status dla_ger(dla_scalar alpha, const dla_vector *x, const dla_vector *y, dla_matrix *a);

/** A = alpha x y^H + A. Collective. */
DLA_API dla_status dla_gerc(dla_scalar alpha, const dla_vector *x, const dla_vector *y, dla_matrix *a);

/** One triangle of A = alpha x x^T + A. Collective. */
DLA_API dla_status dla_syr(dla_triangle triangle, dla_scalar alpha, const dla_vector *x, dla_matrix *a);

/** One triangle of A = alpha x x^H + A. The diagonal comes out real. Collective. */
DLA_API dla_status dla_her(dla_triangle triangle, double alpha, const dla_vector *x, dla_matrix *a);

/** One triangle of A = alpha x y^T + alpha y x^T + A. Collective. */
DLA_API dla_status dla_syr2(dla_triangle triangle, dla_scalar alpha, const dla_vector *x, const dla_vector *y,
                            dla_matrix *a);

/** One triangle of A = alpha x y^H + conj(alpha) y x^H + A. The diagonal comes out real. Collective. */
DLA_API dla_status dla_her2(dla_triangle triangle, dla_scalar alpha, const dla_vector *x, const dla_vector *y,
                            dla_matrix *a);

/* Level 3. */

/** C = alpha op(A) op(B) + beta C. Collective. */
DLA_API dla_status dla_gemm(dla_op op_a, dla_op op_b, dla_scalar alpha, const dla_matrix *a,
                            const dla_matrix *b, dla_scalar beta, dla_matrix *c);

/** The algorithms for a product on several processes. */
typedef enum dla_algorithm {
    DLA_ALGORITHM_AUTO = 0,      /**< Whichever the cost model expects to be the fastest. */
    DLA_ALGORITHM_SUMMA = 1,     /**< Broadcasts A along process rows and B along process columns. */
    DLA_ALGORITHM_FOX = 2,       /**< Broadcasts A along process rows and rolls B up the process columns. */
    DLA_ALGORITHM_REPLICATED = 3 /**< 2.5D: layers of processes each take a part of the inner dimension. */
} dla_algorithm;

/** dla_gemm() by a named algorithm. Each takes any sizes, layouts and grids. Collective. */
DLA_API dla_status dla_gemm_using(dla_algorithm algorithm, dla_op op_a, dla_op op_b, dla_scalar alpha,
                                  const dla_matrix *a, const dla_matrix *b, dla_scalar beta, dla_matrix *c);

/** dla_gemm() for one triangle of a square C. Collective. */
DLA_API dla_status dla_gemmt(dla_triangle triangle, dla_op op_a, dla_op op_b, dla_scalar alpha,
                             const dla_matrix *a, const dla_matrix *b, dla_scalar beta, dla_matrix *c);

/** C = alpha A B + beta C on the left, or alpha B A + beta C on the right, for the given triangle of a
 * symmetric A. Collective. */
DLA_API dla_status dla_symm(dla_side side, dla_triangle triangle, dla_scalar alpha, const dla_matrix *a,
                            const dla_matrix *b, dla_scalar beta, dla_matrix *c);

/** dla_symm() for a Hermitian A. Collective. */
DLA_API dla_status dla_hemm(dla_side side, dla_triangle triangle, dla_scalar alpha, const dla_matrix *a,
                            const dla_matrix *b, dla_scalar beta, dla_matrix *c);

/** One triangle of C = alpha op(A) op(A)^T + beta C. Complex types refuse DLA_CONJ_TRANS. Collective. */
DLA_API dla_status dla_syrk(dla_triangle triangle, dla_op op, dla_scalar alpha, const dla_matrix *a,
                            dla_scalar beta, dla_matrix *c);

/** One triangle of C = alpha op(A) op(A)^H + beta C. Complex types refuse DLA_TRANS. The diagonal comes out
 * real. Collective. */
DLA_API dla_status dla_herk(dla_triangle triangle, dla_op op, double alpha, const dla_matrix *a, double beta,
                            dla_matrix *c);

/** As dla_syrk(), for C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C. Collective. */
DLA_API dla_status dla_syr2k(dla_triangle triangle, dla_op op, dla_scalar alpha, const dla_matrix *a,
                             const dla_matrix *b, dla_scalar beta, dla_matrix *c);

/** As dla_herk(), for C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C. Collective. */
DLA_API dla_status dla_her2k(dla_triangle triangle, dla_op op, dla_scalar alpha, const dla_matrix *a,
                             const dla_matrix *b, double beta, dla_matrix *c);

/** C = op(X) A op(X)^H, for one triangle of a Hermitian A: X^H A X with DLA_CONJ_TRANS, and X A X^H with
 * DLA_NO_TRANS. Both triangles of C, which may be `a`, are set, and it is exactly Hermitian. Collective. */
DLA_API dla_status dla_congruence(dla_triangle triangle, dla_op op, const dla_matrix *a, const dla_matrix *x,
                                  dla_matrix *c);

/** C = X diag(weights) X^H, for the first `count` columns of X. The weights are finite, and the same on every
 * rank. Both triangles of C are set, and it is exactly Hermitian. Collective. */
DLA_API dla_status dla_density(const dla_matrix *x, int64_t count, const double *weights, dla_matrix *c);

/** B = alpha op(A) B on the left, or alpha B op(A) on the right, for the given triangle of A. Collective. */
DLA_API dla_status dla_trmm(dla_side side, dla_triangle triangle, dla_op op, dla_diagonal diagonal,
                            dla_scalar alpha, const dla_matrix *a, dla_matrix *b);

/** B = alpha op(A)^-1 B on the left, or alpha B op(A)^-1 on the right, for the given triangle of A. A zero
 * on the diagonal gives DLA_ERR_SINGULAR with its position, and leaves B as it was. Collective. */
DLA_API dla_status dla_trsm(dla_side side, dla_triangle triangle, dla_op op, dla_diagonal diagonal,
                            dla_scalar alpha, const dla_matrix *a, dla_matrix *b);

/* Norms. */

/** The norms that need no decomposition. */
typedef enum dla_norm_kind {
    DLA_NORM_ONE = 1,       /**< The largest column sum of magnitudes. */
    DLA_NORM_INF = 2,       /**< The largest row sum of magnitudes. */
    DLA_NORM_FROBENIUS = 3, /**< The root of the sum of squares, free of overflow and underflow. */
    DLA_NORM_MAX = 4        /**< The largest magnitude. */
} dla_norm_kind;

/** A matrix's norm: NaN if any entry is, and 0 for an empty matrix. Collective. */
DLA_API dla_status dla_norm(dla_norm_kind kind, const dla_matrix *a, double *norm);

/** dla_norm() for the given triangle of a symmetric matrix. Collective. */
DLA_API dla_status dla_norm_symmetric(dla_norm_kind kind, dla_triangle triangle, const dla_matrix *a,
                                      double *norm);

/** dla_norm_symmetric() for a Hermitian matrix. Collective. */
DLA_API dla_status dla_norm_hermitian(dla_norm_kind kind, dla_triangle triangle, const dla_matrix *a,
                                      double *norm);

/** dla_norm() for a triangular matrix, which need not be square. Collective. */
DLA_API dla_status dla_norm_triangular(dla_norm_kind kind, dla_triangle triangle, dla_diagonal diagonal,
                                       const dla_matrix *a, double *norm);

/** The largest |re| + |im| of an entry (i, j) of A - op(A), over sqrt(r[i] r[j]), where r[i] is the largest
 * magnitude in A's row and column i. It is 0 for a Hermitian matrix with DLA_CONJ_TRANS, and for a symmetric
 * one with DLA_TRANS. A is square, and may be a band matrix. DLA_ERR_NOT_FINITE gives the position of a NaN
 * or an infinity. Collective. */
DLA_API dla_status dla_asymmetry(dla_op op, const dla_matrix *a, double *asymmetry);

/** Each row's norm as a vector: the sum of its magnitudes for DLA_NORM_ONE, its Euclidean length for
 * DLA_NORM_FROBENIUS, and else its largest magnitude. `norms` has A's type or the real one of its
 * precision. Collective. */
DLA_API dla_status dla_row_norms(dla_norm_kind kind, const dla_matrix *a, dla_vector *norms);

/** dla_row_norms() for each column. Collective. */
DLA_API dla_status dla_col_norms(dla_norm_kind kind, const dla_matrix *a, dla_vector *norms);

/* Helpers. */

/** The sum of each row, as a vector of A's type. It is accumulated in double precision. Collective. */
DLA_API dla_status dla_row_sums(const dla_matrix *a, dla_vector *sums);

/** dla_row_sums() for each column. Collective. */
DLA_API dla_status dla_col_sums(const dla_matrix *a, dla_vector *sums);

/** The mean of each row, also where its sum would overflow; NaN if A has no columns. Collective. */
DLA_API dla_status dla_row_means(const dla_matrix *a, dla_vector *means);

/** dla_row_means() for each column. Collective. */
DLA_API dla_status dla_col_means(const dla_matrix *a, dla_vector *means);

/** Adds alpha x[i] to each entry of row i. x has A's type or the real one of its precision. Collective. */
DLA_API dla_status dla_shift_rows(dla_scalar alpha, const dla_vector *x, dla_matrix *a);

/** Adds alpha x[j] to each entry of column j: -1 and the columns' means centre them. Collective. */
DLA_API dla_status dla_shift_cols(dla_scalar alpha, const dla_vector *x, dla_matrix *a);

/** A = alpha A, which may be a band matrix. Collective. */
DLA_API dla_status dla_scale(dla_scalar alpha, dla_matrix *a);

/** B = alpha op(A) + beta B. With DLA_NO_TRANS, A may be B. Both may be band matrices, if B's band holds
 * op(A)'s. Collective. */
DLA_API dla_status dla_add(dla_op op, dla_scalar alpha, const dla_matrix *a, dla_scalar beta, dla_matrix *b);

/** dla_add() for one triangle of B, with the diagonal. B need not be square. Collective. */
DLA_API dla_status dla_add_triangle(dla_triangle triangle, dla_op op, dla_scalar alpha, const dla_matrix *a,
                                    dla_scalar beta, dla_matrix *b);

/** Copies the given triangle of a square matrix over the other. DLA_TRANS makes A symmetric. DLA_CONJ_TRANS
 * makes it Hermitian, and so its diagonal real. Collective. */
DLA_API dla_status dla_mirror_triangle(dla_triangle triangle, dla_op op, dla_matrix *a);

/** Zeroes the entries outside the given triangle. A need not be square. Collective. */
DLA_API dla_status dla_keep_triangle(dla_triangle triangle, dla_matrix *a);

/** A = diag(x) A. x has A's type or the real one of its precision. Collective. */
DLA_API dla_status dla_scale_rows(const dla_vector *x, dla_matrix *a);

/** A = A diag(x). x has A's type or the real one of its precision. Collective. */
DLA_API dla_status dla_scale_cols(const dla_vector *x, dla_matrix *a);

/** A = A + alpha I. Collective. */
DLA_API dla_status dla_shift_diagonal(dla_scalar alpha, dla_matrix *a);

/** A = A + alpha diag(x). x has min(rows, cols) entries, of A's type or the real one of its precision.
 * Collective. */
DLA_API dla_status dla_add_diagonal(dla_scalar alpha, const dla_vector *x, dla_matrix *a);

/** The sum of the diagonal. Collective. */
DLA_API dla_status dla_trace(const dla_matrix *a, dla_scalar *result);

/** trace(A^H B), without forming the product. Collective. */
DLA_API dla_status dla_inner_product(const dla_matrix *a, const dla_matrix *b, dla_scalar *result);

/** Multiplies each entry of B by the same entry of A. A may be B. Collective. */
DLA_API dla_status dla_multiply_entries(const dla_matrix *a, dla_matrix *b);

/** Row order[i] becomes row i with DLA_NO_TRANS; the other ops undo that. Every rank passes the same list,
 * which names each row once. Collective. */
DLA_API dla_status dla_permute_rows(dla_op op, const int64_t *order, dla_matrix *a);

/** dla_permute_rows() for columns. Collective. */
DLA_API dla_status dla_permute_cols(dla_op op, const int64_t *order, dla_matrix *a);

#endif
