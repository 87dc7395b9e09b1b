/** @file
 * Changing the matrix that Cholesky factors stand for, in O(k n^2) operations for k columns.
 *
 * These functions take the dense or packed factors of DLA_CHOLESKY, and change them in place. After any error
 * the factors are as they were. Once their order has changed they may lie in storage of their own, which
 * dla_factors_matrix() lends, and the matrix that was factored holds nothing of use.
 *
 * - DLA_ERR_NOT_FINITE: the operand's entry at the position is NaN or infinite.
 * - DLA_ERR_STALE: the factors have been written over.
 */
#ifndef DLA_UPDATE_H
#define DLA_UPDATE_H

#include <dla/types.h>

/** A becomes A + X X^H, for an n x k matrix X. Collective.
 *
 * - DLA_ERR_RANGE: X X^H would overflow the type. */
DLA_API dla_status dla_cholesky_update(dla_factors *factors, const dla_matrix *x);

/** A becomes A - X X^H. For more than 32 columns it takes a copy of the factors. Collective.
 *
 * - DLA_ERR_NOT_DEFINITE: the result would not be positive definite. */
DLA_API dla_status dla_cholesky_downdate(dla_factors *factors, const dla_matrix *x);

/** A grows by k rows and columns. `columns` is (n + k) x k, and holds the new matrix's last columns; of its
 * last k rows, only the triangle that was factored is read. Collective.
 *
 * - DLA_ERR_NOT_DEFINITE: the new matrix's pivot at the position is not positive. */
DLA_API dla_status dla_cholesky_append(dla_factors *factors, const dla_matrix *columns);

/** A loses `count` rows and columns from `first` on, and the later ones move up. Collective. */
DLA_API dla_status dla_cholesky_remove(dla_factors *factors, int64_t first, int64_t count);

#endif
