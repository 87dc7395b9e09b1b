/** @file
 * Eigenvalues, eigenvectors and Schur forms of general matrices and pencils. The functions keep their inputs,
 * unless those are also passed as outputs. Values have the same bits on every rank.
 *
 * - DLA_ERR_NOT_FINITE: the entry at the position is NaN or infinite.
 * - DLA_ERR_NO_CONVERGENCE: the iteration failed, or two eigenvalues are too close to change places.
 * - DLA_ERR_RANGE: an eigenvalue or an entry of the form overflows.
 * - DLA_ERR_CANCELLED: by the progress callback.
 */
#ifndef DLA_SCHUR_H
#define DLA_SCHUR_H

#include <dla/types.h>

/** The eigenvalues that are moved to the top of a Schur form. The regions are open. */
typedef enum dla_region {
    DLA_NO_REGION = 0,          /**< None is moved. */
    DLA_LEFT_HALF_PLANE = 1,    /**< Those with a negative real part. */
    DLA_RIGHT_HALF_PLANE = 2,   /**< Those with a positive real part. */
    DLA_INSIDE_UNIT_CIRCLE = 3, /**< Those of a magnitude below 1. */
    DLA_OUTSIDE_UNIT_CIRCLE = 4 /**< Those of a magnitude above 1, the infinite ones too. */
} dla_region;

/** Options of dla_schur() and dla_qz(). NULL and zero mean the defaults. */
typedef struct dla_schur_options {
    dla_region region;   /**< Its eigenvalues come first. */
    int64_t reserved[8]; /**< Must be zero. */
} dla_schur_options;

/** A = Z T Z^H, with a unitary Z and an upper triangular T. A real T has a 2 x 2 diagonal block for each pair
 * of complex eigenvalues, with equal diagonal entries. Collective.
 *
 * `values` gets the n eigenvalues in T's order, and `leading` how many are in the region. Any result may be
 * NULL, and `form`, which gets T, or `z` may be `a`. */
DLA_API dla_status dla_schur(const dla_matrix *a, dla_matrix *form, dla_matrix *z, dla_scalar *values,
                             const dla_schur_options *options, int64_t *leading);

/** Moves the eigenvalues whose entry of `selected` is not zero to the top of a Schur form, and keeps their
 * order. One of a real matrix's pair selects both. `leading` gets their number, and as many first columns of
 * Z then span their invariant subspace. `z`, `values` and `leading` may be NULL. DLA_ERR_ARGUMENT gives the
 * position of an entry that a Schur form cannot have. A failure leaves `form` and `z` as they were.
 * Collective.
 */
DLA_API dla_status dla_schur_reorder(dla_matrix *form, dla_matrix *z, const int *selected, dla_scalar *values,
                                     int64_t *leading);

/** A = Q S Z^H and B = Q T Z^H, where S is as dla_schur()'s T, and T is upper triangular. Collective.
 *
 * The eigenvalues are alpha[i] / beta[i]. No beta is negative, and one of 0 stands for infinity. Any result
 * may be NULL, `form_a`, which gets S, may be `a`, and `form_b` may be `b`.
 *
 * - DLA_ERR_SINGULAR: some alpha and beta are both rounding errors, so that det(A - lambda B) is zero for
 * every lambda. All results are set, but the other eigenvalues may mean nothing, and none has been moved. */
DLA_API dla_status dla_qz(const dla_matrix *a, const dla_matrix *b, dla_matrix *form_a, dla_matrix *form_b,
                          dla_matrix *q, dla_matrix *z, dla_scalar *alpha, double *beta,
                          const dla_schur_options *options, int64_t *leading);

/** As dla_schur_reorder(), for dla_qz()'s form. All but the forms and `selected` may be NULL. Collective. */
DLA_API dla_status dla_qz_reorder(dla_matrix *form_a, dla_matrix *form_b, dla_matrix *q, dla_matrix *z,
                                  const int *selected, dla_scalar *alpha, double *beta, int64_t *leading);

/** What eigenvalues are sorted by. Ties go by the real part, and then by the imaginary part. */
typedef enum dla_eig_order {
    DLA_BY_REAL_PART = 0,      /**< The real part. */
    DLA_BY_IMAGINARY_PART = 1, /**< The imaginary part. */
    DLA_BY_DISTANCE = 2        /**< The distance from the target: by default, the magnitude. */
} dla_eig_order;

/** Options of dla_eig() and dla_eig_generalized(). NULL and zero mean the defaults. */
typedef struct dla_eig_options {
    dla_eig_order order;     /**< By the real part by default. */
    int descending;          /**< Nonzero: the largest come first. Infinite eigenvalues always come last. */
    double target_real;      /**< For DLA_BY_DISTANCE: the target's real part. */
    double target_imaginary; /**< And its imaginary part. */
    int64_t first;    /**< The first eigenvalue, in that order, that gets vectors and a condition number. */
    int64_t count;    /**< How many do; by default, all from `first` on. */
    int no_balancing; /**< Nonzero: rows and columns are not scaled. */
    int64_t reserved[8]; /**< Must be zero. */
} dla_eig_options;

/** Solves A x = lambda x and y^H A = lambda y^H. Collective.
 *
 * `values` gets all n eigenvalues, sorted. For the `count` that are chosen, the first columns of `left` and
 * `right` get y and x, of norm 1 and with their largest entry real and positive, and `conditions` gets
 * 1 / |y^H x|. Any result may be NULL. The vectors' matrices have n rows and are complex, in A's precision,
 * even if A is real. They must not overlap A, and a failure other than a refused argument may spoil them. */
DLA_API dla_status dla_eig(const dla_matrix *a, dla_scalar *values, dla_matrix *left, dla_matrix *right,
                           double *conditions, const dla_eig_options *options);

/** As dla_eig(), for beta A x = alpha B x and beta y^H A = alpha y^H B, where B may be singular. alpha, beta
 * and DLA_ERR_SINGULAR are as for dla_qz(). A condition number is 1 / sqrt(|y^H A x|^2 + |y^H B x|^2).
 * Collective. */
DLA_API dla_status dla_eig_generalized(const dla_matrix *a, const dla_matrix *b, dla_scalar *alpha,
                                       double *beta, dla_matrix *left, dla_matrix *right, double *conditions,
                                       const dla_eig_options *options);

#endif
