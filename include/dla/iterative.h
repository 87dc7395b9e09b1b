/** @file
 * Block GMRES and conjugate gradients, for a square matrix of any storage kind or for an operator.
 *
 * They solve A X = B until |b - A x| <= tolerance |b| in the two-norm for every column, which they check by a
 * product. x may be b. Up to 32 columns at a time share their products and, where it is safe, their search
 * space. `report` may be NULL, and is also filled after a failure to converge. They report the task
 * "iterate".
 *
 * - DLA_ERR_NO_CONVERGENCE: the iterations ran out, or no longer gain. x holds the best that was found.
 * - DLA_ERR_NOT_FINITE: A, B or the guess has NaN or infinity at the position. x is unchanged.
 * - DLA_ERR_SINGULAR, DLA_ERR_STALE: as dla_solve() gives them for the preconditioner.
 *
 * After the next ones, some of x's columns may have been overwritten.
 *
 * - DLA_ERR_RANGE: a product, or a solve with the preconditioner, is not finite.
 * - DLA_ERR_NOT_DEFINITE: conjugate gradients have found that A is not positive definite.
 * - DLA_ERR_CALLBACK, DLA_ERR_CANCELLED: the operator failed; the progress callback asked to stop.
 */
#ifndef DLA_ITERATIVE_H
#define DLA_ITERATIVE_H

#include <dla/types.h>

/** Sets Y = A X. It is called on all ranks alike, and may call dla. Both matrices lie on the grid of the
 * solution, and their rows lie as its rows do. They are lent until it returns. Nonzero fails the solve. */
typedef int (*dla_operator_fn)(void *context, const dla_matrix *x, dla_matrix *y);

/** Options of the iterations. NULL and zero mean the defaults. */
typedef struct dla_iterative_options {
    /** Factors of a matrix near A, by any method and in any storage and precision; real ones also serve a
     * complex system. Conjugate gradients need that matrix to be positive definite. */
    const dla_factors *preconditioner;
    double tolerance;       /**< By default the square root of the type's epsilon. */
    int64_t max_iterations; /**< For each block of columns; 1000 by default. */
    int64_t restart;        /**< GMRES starts afresh after so many; by default max(20, 256 / columns). */
    int has_guess;          /**< Nonzero: start from x, and not from zero. */
    int reserved[23];       /**< Must be zero. */
} dla_iterative_options;

/** How far the iterations came, the same on every rank. */
typedef struct dla_iterative_report {
    int64_t iterations;  /**< The most that a block of columns took. Each is one product and one solve. */
    double residual;     /**< |b - A x| / |b| of the worst column. */
    int64_t reserved[6]; /**< For later versions. */
} dla_iterative_report;

/** GMRES, for any regular A. Collective. dla/iterative.h lists the errors. */
DLA_API dla_status dla_gmres(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                             const dla_iterative_options *options, dla_iterative_report *report);

/** Conjugate gradients, for a Hermitian positive definite A, of which both triangles are read. Collective. */
DLA_API dla_status dla_cg(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                          const dla_iterative_options *options, dla_iterative_report *report);

/** dla_gmres() for an operator. Collective. */
DLA_API dla_status dla_gmres_operator(dla_operator_fn apply, void *context, const dla_matrix *b,
                                      dla_matrix *x, const dla_iterative_options *options,
                                      dla_iterative_report *report);

/** dla_cg() for an operator. Collective. */
DLA_API dla_status dla_cg_operator(dla_operator_fn apply, void *context, const dla_matrix *b, dla_matrix *x,
                                   const dla_iterative_options *options, dla_iterative_report *report);

#endif
