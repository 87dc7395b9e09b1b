/** @file
 * The singular value decomposition, and what follows from it. The functions take an m x n matrix A of any
 * shape and keep it, unless it is also passed as an output. k is min(m, n). Each may give these errors:
 *
 * - DLA_ERR_NOT_FINITE: the entry at the position is NaN or infinite.
 * - DLA_ERR_RANGE: a result overflows.
 * - DLA_ERR_NO_CONVERGENCE: an iteration failed.
 * - DLA_ERR_CANCELLED: by the progress callback.
 */
#ifndef DLA_SVD_H
#define DLA_SVD_H

#include <dla/types.h>

/** A = U diag(values) V^H. `values` gets the k singular values in descending order, with the same bits on
 * every rank. `u` is NULL, m x k or m x m, and `vh` is NULL, k x n or n x n. One of them may be `a`.
 * Collective. */
DLA_API dla_status dla_svd(const dla_matrix *a, double *values, dla_matrix *u, dla_matrix *vh);

/** Options of dla_svd_largest(). NULL and zero mean the defaults. */
typedef struct dla_svd_options {
    /** Nonzero: subspace iteration may be used, with |A v - sigma u| at most this times the largest value. */
    double iteration_tolerance;
    int64_t guesses;      /**< For it: so many of the first rows of `vh` start the iteration. */
    int64_t reserved[14]; /**< Must be zero. */
} dla_svd_options;

/** As dla_svd(), for the `count` largest values, which are at most k. `u` is NULL or m x count, and `vh` is
 * NULL or count x n. Collective. */
DLA_API dla_status dla_svd_largest(const dla_matrix *a, int64_t count, double *values, dla_matrix *u,
                                   dla_matrix *vh, const dla_svd_options *options);

/** The polar decomposition: A = U H with H on the DLA_RIGHT side, or A = H U. The m x n matrix U has
 * orthonormal columns or rows, and H is Hermitian and positive semidefinite. Either may be NULL, and one of
 * them may be `a`. Collective. */
DLA_API dla_status dla_polar(dla_side side, const dla_matrix *a, dla_matrix *u, dla_matrix *h);

/** Which singular values count as zero. NULL and zero mean the default. */
typedef struct dla_rank_options {
    /** Those up to this times the largest. By default it is max(m, n) times the machine epsilon. */
    double tolerance;
    int has_tolerance; /**< Nonzero: a tolerance of zero is meant. */
    int reserved[13];  /**< Must be zero. */
} dla_rank_options;

/** The number of singular values that do not count as zero. Collective. */
DLA_API dla_status dla_numerical_rank(const dla_matrix *a, const dla_rank_options *options, int64_t *rank);

/** The 2-norm: the largest singular value, or 0 for an empty matrix. Collective. */
DLA_API dla_status dla_spectral_norm(const dla_matrix *a, double *norm);

/** The largest singular value over the smallest: infinite if that is zero, and 1 for an empty matrix.
 * Collective. */
DLA_API dla_status dla_condition_number(const dla_matrix *a, double *condition);

/** Sets the n x m matrix `x`, which may be `a`, to the Moore-Penrose inverse. `rank` may be NULL.
 * Collective. */
DLA_API dla_status dla_pseudo_inverse(const dla_matrix *a, dla_matrix *x, const dla_rank_options *options,
                                      int64_t *rank);

/** Sets each column of `x`, which may be `b`, to the shortest of the vectors that minimize |A x - b|,
 * whatever A's rank. `rank` may be NULL. Collective. */
DLA_API dla_status dla_svd_least_squares(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                                         const dla_rank_options *options, int64_t *rank);

#endif
