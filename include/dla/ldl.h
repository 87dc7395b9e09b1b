/** @file
 * What the factors of a symmetric or Hermitian matrix say about its eigenvalues.
 */
#ifndef DLA_LDL_H
#define DLA_LDL_H

#include <dla/types.h>

/** Counts the positive, negative and zero eigenvalues of a real symmetric or Hermitian matrix from its LDL or
 * Cholesky factors, which may be singular. An eigenvalue within rounding error of zero can count as any of
 * the three. A count that is not wanted may be NULL. Collective.
 *
 * - DLA_ERR_ARGUMENT: the factors are LU's, QR's or a complex symmetric matrix's.
 * - DLA_ERR_STALE: dla has written over them. */
DLA_API dla_status dla_factors_inertia(const dla_factors *factors, int64_t *positive, int64_t *negative,
                                       int64_t *zero);

#endif
