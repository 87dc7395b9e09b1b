/** @file
 * Factoring a matrix and solving with its factors.
 */
#ifndef DLA_FACTOR_H
#define DLA_FACTOR_H

#include <dla/types.h>

/** This version provides DLA_LU, and answers the others with DLA_ERR_UNSUPPORTED. */
typedef enum dla_method {
    DLA_LU = 1, /**< P A = L U with partial pivoting, stored as LAPACK's getrf does; any shape. */
    DLA_CHOLESKY = 2,
    DLA_CHOLESKY_PIVOTED = 3,
    DLA_LDLT = 4,
    DLA_LDLH = 5,
    DLA_QR = 6,
    DLA_QR_PIVOTED = 7
} dla_method;

/** NULL and zero mean the defaults. */
typedef struct dla_factor_options {
    dla_triangle triangle; /**< Which one Cholesky and LDL read and overwrite; the lower by default. */
    int restore;           /**< Nonzero: a failed Cholesky leaves the matrix as it was. */
    double tolerance;  /**< Where a pivoted method stops counting the rank, relative to its first pivot. */
    int has_tolerance; /**< Nonzero: a tolerance of zero is meant. */
    int reserved[27];  /**< Must be zero. */
} dla_factor_options;

/** Overwrites `a` with its factors. The handle owns the pivots and keeps the storage alive. Collective.
 *
 * - DLA_ERR_SINGULAR: the factorization is complete and returned; the position is the first zero pivot's.
 * - DLA_ERR_NOT_FINITE: the entry at the position is NaN or infinite, and `a` is unchanged.
 * - DLA_ERR_RANGE: the factors overflowed the type. `a` is spoilt and there are no factors. */
DLA_API dla_status dla_factor(dla_matrix *a, dla_method method, const dla_factor_options *options,
                              dla_factors **factors);

/** Solves op(A) X = B for a square A and any number of right-hand sides; x may be b. Refuses singular
 * factors, and with DLA_ERR_STALE those that dla has since written over. Collective. */
DLA_API dla_status dla_solve(const dla_factors *factors, dla_op op, const dla_matrix *b, dla_matrix *x);

/** Copies out the min(rows, cols) pivots: step i swapped rows i and pivots[i], counted from 0. Local. */
DLA_API dla_status dla_factors_pivots(const dla_factors *factors, int64_t *pivots);

/** Gives up the handle. Ignores NULL. Local. */
DLA_API void dla_factors_destroy(dla_factors *factors);

#endif
