/** @file
 * Q and R of the factors that dla_factor() makes with DLA_QR or DLA_QR_PIVOTED: A P = Q R, where A is m x n,
 * Q is m x m and unitary, R is m x n and upper triangular, and P is the identity unless the method pivots.
 *
 * For DLA_LQ, A = L Q, where Q is n x n, and dla_factors_part() gives L.
 *
 * These functions refuse the factors of other methods, and an output that overlaps the factors.
 */
#ifndef DLA_QR_H
#define DLA_QR_H

#include <dla/types.h>

/** C = op(Q) C on the left, or C op(Q) on the right. Collective.
 *
 * - DLA_ERR_STALE: the factors have been written over. */
DLA_API dla_status dla_qr_apply_q(const dla_factors *factors, dla_side side, dla_op op, dla_matrix *c);

/** Fills `q`, which has m rows, with as many of Q's first columns as it has: min(m, n) for the thin Q, or m
 * for the full one. For DLA_LQ it has n columns, and gets Q's first rows. Collective.
 *
 * - DLA_ERR_STALE: the factors have been written over. */
DLA_API dla_status dla_qr_form_q(const dla_factors *factors, dla_matrix *q);

/** Fills `r`, which has n columns, with as many of R's first rows as it has, zeros included: min(m, n) to go
 * with the thin Q, or m with the full one. Collective.
 *
 * - DLA_ERR_STALE: the factors have been written over. */
DLA_API dla_status dla_qr_form_r(const dla_factors *factors, dla_matrix *r);

#endif
