/** @file
 * Factoring a matrix and solving with its factors.
 */
#ifndef DLA_FACTOR_H
#define DLA_FACTOR_H

#include <dla/blas.h>
#include <dla/matrix.h>

/** Factors are stored as the named LAPACK routine stores them. LU, QR and LQ take any shape. */
typedef enum dla_method {
    DLA_LU = 1,               /**< P A = L U with partial pivoting; getrf. */
    DLA_CHOLESKY = 2,         /**< A = L L^H or U^H U for a positive definite A; potrf. */
    DLA_CHOLESKY_PIVOTED = 3, /**< The same with P A P^T, and the rank, for a semidefinite A; pstrf. */
    DLA_LDLT = 4,             /**< P A P^T = L D L^T or U D U^T for a symmetric A; sytrf_rk. */
    DLA_LDLH = 5,             /**< P A P^T = L D L^H or U D U^H for a Hermitian A; hetrf_rk. */
    DLA_QR = 6,               /**< A = Q R; geqrf. */
    DLA_QR_PIVOTED = 7,       /**< A P^T = Q R, and the rank; geqp3. */
    DLA_TRIANGULAR = 8,       /**< One triangle of A is its own factor, and is left as it is. */
    DLA_LQ = 9                /**< A = L Q; gelqf. */
} dla_method;

/** Options of dla_factor(). NULL and zero mean the defaults. */
typedef struct dla_factor_options {
    dla_triangle triangle; /**< The one that is used, except by LU, QR and LQ; the lower by default. */
    int restore;           /**< Nonzero: a failed Cholesky leaves the matrix as it was. */
    double tolerance;  /**< Where a pivoted method stops counting the rank, relative to its first pivot. */
    int has_tolerance; /**< Nonzero: a tolerance of zero is meant. */
    int tournament;   /**< Nonzero: LU may choose a panel's pivots by a tournament, and not as LAPACK does. */
    int reserved[26]; /**< Must be zero. */
} dla_factor_options;

/** Overwrites `a` with its factors. The handle owns the pivots and keeps the storage alive. Collective.
 *
 * - DLA_ERR_SINGULAR: the factorization is complete and returned; the position is the first zero pivot's.
 * - DLA_ERR_NOT_DEFINITE: Cholesky's pivot at the position is not positive. There are no factors, and the
 *   triangle is spoilt unless the options ask to restore it.
 * - DLA_ERR_NOT_FINITE: the entry at the position is NaN or infinite, and `a` is unchanged.
 * - DLA_ERR_RANGE: the factors overflowed the type. `a` is spoilt and there are no factors.
 * - DLA_ERR_CANCELLED: the progress callback asked to stop; see dla_progress_fn.
 * - DLA_ERR_UNSUPPORTED: a band matrix takes only DLA_LU and DLA_CHOLESKY. */
DLA_API dla_status dla_factor(dla_matrix *a, dla_method method, const dla_factor_options *options,
                              dla_factors **factors);

/** The most bytes that any rank needs for its part of such a matrix, and the most that dla_factor() takes
 * on top of that. The matrix need not exist, or fit. Workspace alone beyond the memory limit gives
 * DLA_ERR_MEMORY. Collective. */
DLA_API dla_status dla_factor_memory(dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                                     const dla_layout *layout, dla_method method,
                                     const dla_factor_options *options, int64_t *matrix_bytes,
                                     int64_t *extra_bytes);

/** Solves op(A) X = B for any number of right-hand sides; x may be b. QR, LQ and pivoted Cholesky give the
 * least-squares solution of least norm; only QR and LQ take a rectangular A. If the rank is below A's number
 * of columns, the first solve makes a second factorization of columns x rank entries, which the factors keep.
 * Collective.
 *
 * - DLA_ERR_SINGULAR: the pivot at the position is zero or, with DLA_QR, that column depends on the earlier
 *   ones to working precision. x is unchanged.
 * - DLA_ERR_NOT_FINITE: the entry of b at the position is NaN or infinite, and x is unchanged.
 * - DLA_ERR_RANGE: x holds a solution that has overflowed.
 * - DLA_ERR_STALE: the factors have been written over. */
DLA_API dla_status dla_solve(const dla_factors *factors, dla_op op, const dla_matrix *b, dla_matrix *x);

/** X = A^-1 in full, for a square A. x may be the factored matrix, which makes the factors stale.
 * Collective.
 *
 * - DLA_ERR_SINGULAR: as from dla_solve(), or the rank ends at the position.
 * - DLA_ERR_RANGE: x holds an inverse that has overflowed.
 * - DLA_ERR_STALE: the factors have been written over. */
DLA_API dla_status dla_inverse(const dla_factors *factors, dla_matrix *x);

/** dla_inverse() for DLA_CHOLESKY, but it writes only the triangle that was factored, as potri does.
 * Collective. */
DLA_API dla_status dla_inverse_triangle(const dla_factors *factors, dla_matrix *x);

/** Replaces one triangle of `a` by its inverse. Collective.
 *
 * - DLA_ERR_SINGULAR, DLA_ERR_NOT_FINITE: the entry at the position is a zero on the diagonal, or is NaN or
 *   infinite. `a` is unchanged.
 * - DLA_ERR_RANGE: `a` holds an inverse that has overflowed. */
DLA_API dla_status dla_trtri(dla_triangle triangle, dla_diagonal diagonal, dla_matrix *a);

/** The determinant of a square A as phase * exp(log_magnitude), which neither overflows nor underflows. The
 * phase of a real matrix is 1 or -1. Singular factors give minus infinity and 0. Either may be NULL.
 * Collective.
 *
 * - DLA_ERR_STALE: the factors have been written over. */
DLA_API dla_status dla_log_determinant(const dla_factors *factors, double *log_magnitude, dla_scalar *phase);

/** Estimates 1 / (|A| |A^-1|) for a square A, from about five solves. `kind` is DLA_NORM_ONE or
 * DLA_NORM_INF, and `norm` is that norm of A, taken before it was factored. Singular factors give 0.
 * Collective.
 *
 * - DLA_ERR_STALE: the factors have been written over. */
DLA_API dla_status dla_rcond(const dla_factors *factors, dla_norm_kind kind, double norm, double *rcond);

/** Counts the positive, negative and zero eigenvalues of a real symmetric or Hermitian matrix from its LDL or
 * Cholesky factors, which may be singular. An eigenvalue within rounding error of zero can count as any of
 * the three. A count that is not wanted may be NULL. Collective.
 *
 * - DLA_ERR_ARGUMENT: the factors are LU's, QR's or a complex symmetric matrix's.
 * - DLA_ERR_STALE: they have been written over. */
DLA_API dla_status dla_inertia(const dla_factors *factors, int64_t *positive, int64_t *negative,
                               int64_t *zero);

/** The method that made them, or 0 for invalid factors. Local. */
DLA_API dla_method dla_factors_method(const dla_factors *factors);

/** The triangle that the options named, or 0 for invalid factors. Local. */
DLA_API dla_triangle dla_factors_triangle(const dla_factors *factors);

/** Lends the packed factors, which the caller must not destroy; NULL for invalid factors. Local. */
DLA_API const dla_matrix *dla_factors_matrix(const dla_factors *factors);

/** The numerical rank for DLA_CHOLESKY_PIVOTED and DLA_QR_PIVOTED, min(rows, cols) for the others, and -1
 * for invalid factors. Local. */
DLA_API int64_t dla_factors_rank(const dla_factors *factors);

/** The permuted matrix is left * middle * right. */
typedef enum dla_part {
    DLA_PART_LEFT = 1,   /**< L, U^H of an upper Cholesky, or U of an upper LDL. Q has its own calls. */
    DLA_PART_MIDDLE = 2, /**< D of LDL, and the identity for the others. */
    DLA_PART_RIGHT = 3   /**< U, R, or the left factor's mirror image. */
} dla_part;

/** Makes a matrix that holds one factor, with its zeros and ones written out. Collective.
 *
 * - DLA_ERR_STALE: the factors have been written over. */
DLA_API dla_status dla_factors_part(const dla_factors *factors, dla_part part, dla_matrix **factor);

/** Copies out P: index i of the permuted matrix is index order[i] of A. There is an entry for each column
 * with QR, and for each row with the others. Local. */
DLA_API dla_status dla_factors_permutation(const dla_factors *factors, int64_t *order);

/** Copies out LAPACK's pivots, counted from 0; the negative ones of LDL's 2 x 2 blocks stay as they are. For
 * LU, step i swapped rows i and pivots[i]. There are min(rows, cols), but cols for DLA_QR_PIVOTED. Local. */
DLA_API dla_status dla_factors_pivots(const dla_factors *factors, int64_t *pivots);

/** How another library holds the arrays that go with packed factors: `pivots`, which count from 1 within the
 * factored matrix or view, and `scalars` of the matrix's type, which are QR's tau or LDL's e. */
typedef enum dla_convention {
    DLA_AS_LAPACK = 1,   /**< Every rank has the whole arrays. */
    DLA_AS_SCALAPACK = 2 /**< A rank has the entries for its rows with LU, and for its columns otherwise. */
} dla_convention;

/** Makes a handle on factors that are already in `a`. The arrays are copied; one that the method lacks may be
 * NULL. `rank` is what a rank-revealing method found, or -1 for full rank; the others ignore it. As from
 * dla_factor(), singular factors come with DLA_ERR_SINGULAR. Collective. */
DLA_API dla_status dla_factors_wrap(dla_matrix *a, dla_method method, const dla_factor_options *options,
                                    dla_convention convention, const int *pivots, const void *scalars,
                                    int64_t rank, dla_factors **factors);

/** Copies out the arrays that dla_factors_wrap() takes. One that is NULL, or that the method lacks, is
 * skipped. Local. */
DLA_API dla_status dla_factors_unwrap(const dla_factors *factors, dla_convention convention, int *pivots,
                                      void *scalars);

/** Gives up the handle. Ignores NULL. Local. */
DLA_API void dla_factors_destroy(dla_factors *factors);

#endif
