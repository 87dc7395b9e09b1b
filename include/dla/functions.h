/** @file
 * Functions of a general matrix, and Sylvester's and Lyapunov's equations. A failure leaves the result as it
 * was.
 *
 * - DLA_ERR_NOT_FINITE: the entry at the position is NaN or infinite.
 * - DLA_ERR_RANGE: the result overflows.
 * - DLA_ERR_NO_CONVERGENCE: the iteration for a Schur form failed.
 * - DLA_ERR_CANCELLED: by the progress callback.
 */
#ifndef DLA_FUNCTIONS_H
#define DLA_FUNCTIONS_H

#include <dla/types.h>

/** X = exp(A). `x` may be `a`. Collective. */
DLA_API dla_status dla_expm(const dla_matrix *a, dla_matrix *x);

/** The principal square root: X X = A, and no eigenvalue of X has a negative real part. A negative eigenvalue
 * gives one with a positive imaginary part. `x` may be `a`. Collective.
 *
 * - DLA_ERR_SINGULAR: the eigenvalue 0 is defective, so there is no such root.
 * - DLA_ERR_RANGE: among others, A is real and has a negative eigenvalue, so that the root is complex. */
DLA_API dla_status dla_sqrtm(const dla_matrix *a, dla_matrix *x);

/** The principal logarithm: exp(X) = A, and the imaginary parts of X's eigenvalues are above -pi and at most
 * pi. `x` may be `a`. Collective.
 *
 * - DLA_ERR_SINGULAR: an eigenvalue is 0 to rounding.
 * - DLA_ERR_RANGE: as for dla_sqrtm(). */
DLA_API dla_status dla_logm(const dla_matrix *a, dla_matrix *x);

/** The two kinds of matrix equation. */
typedef enum dla_equation {
    DLA_CONTINUOUS = 41, /**< A X + X B = C */
    DLA_DISCRETE = 42    /**< X - A X B = C */
} dla_equation;

/** Solves the equation for an m x m A and an n x n B. `x` may be `c`. Collective.
 *
 * - DLA_ERR_SINGULAR: it has no unique solution, to working precision. An eigenvalue of A and one of B then
 *   have the sum 0 or, for DLA_DISCRETE, the product 1. */
DLA_API dla_status dla_sylvester(dla_equation kind, const dla_matrix *a, const dla_matrix *b,
                                 const dla_matrix *c, dla_matrix *x);

/** The same for B = A^H, in about half the time. All of C is read, and if it is Hermitian, X is exactly so.
 * Collective. */
DLA_API dla_status dla_lyapunov(dla_equation kind, const dla_matrix *a, const dla_matrix *c, dla_matrix *x);

#endif
