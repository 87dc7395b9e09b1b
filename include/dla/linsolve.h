/** @file
 * Solving a linear system in one call, with a report on how far the answer can be trusted.
 */
#ifndef DLA_LINSOLVE_H
#define DLA_LINSOLVE_H

#include <dla/factor.h>

/** Options of dla_linsolve(). NULL and zero mean the defaults. */
typedef struct dla_linsolve_options {
    dla_method method;     /**< By default it follows from the matrix. */
    dla_triangle triangle; /**< With a Cholesky, LDL or triangular method: read only this one. */
    int mixed_precision;   /**< Nonzero: factor in single precision if refinement can make up for it. */
    int no_equilibration;  /**< Nonzero: never scale rows or columns. */
    int no_refinement;     /**< Nonzero: refine only as mixed precision requires. */
    int no_estimates;      /**< Nonzero: for a square system, leave `rcond` and `forward_error` NaN. */
    double tolerance;      /**< Ends the rank as in dla_factor_options, by the first pivot. */
    int has_tolerance;     /**< Nonzero: a tolerance of zero is meant. */
    int keep_factors;      /**< Nonzero: for a square system, the report gets any factors that were made. */
    /** For a square system: factors to try first. They may be A's or a nearby matrix's, by any method and in
     * any storage and precision. If they do not lead to full accuracy, A is factored. */
    const dla_factors *factors;
    double ridge; /**< Adds this multiple of |x|^2 to the sum of squares. */
                  /** Multiply the squares of the residual's rows; of any type, and at least 0. */
    const dla_vector *weights;
    const dla_matrix *constraints;       /**< C, for least squares subject to C X = D. */
    const dla_matrix *constraint_values; /**< D. */
    int reserved[12];                    /**< Must be zero. */
} dla_linsolve_options;

/** Why a first choice was given up. */
typedef enum dla_fallback {
    DLA_FALLBACK_NONE = 0,           /**< It was not. */
    DLA_FALLBACK_RANGE = 1,          /**< The entries do not fit single precision. */
    DLA_FALLBACK_NO_CONVERGENCE = 2, /**< Given or single-precision factors did not serve. */
    DLA_FALLBACK_GROWTH = 3          /**< The entries grew too much in elimination, so QR took over. */
} dla_fallback;

/** How a system was solved, the same on every rank. Errors are relative, in the infinity norm, and those of
 * the worst column. */
typedef struct dla_report {
    dla_method method;     /**< The one that gave the solution, or the last that was tried. */
    dla_type precision;    /**< Its factors' type. */
    dla_fallback fallback; /**< The last one. */
    int equilibrated;      /**< Nonzero if rows or columns were scaled. */
    int64_t refinements;   /**< Corrections after the first solution. */
    int64_t rank;          /**< min(rows, cols), unless a rank-revealing method found less. */
    double rcond;          /**< An estimate of 1 / the condition number, after equilibration. */
    double backward_error; /**< By how much the system must change for the solution to be exact. */
    double forward_error;  /**< An estimated bound on the solution's error. */
    int64_t iterations;    /**< Those of GMRES, within the corrections. */
    /** With `keep_factors` and DLA_OK: new factors of A, which the caller destroys. Otherwise NULL, and also
     * if the given ones have served. */
    dla_factors *factors;
    int64_t reserved[7]; /**< For later versions. */
} dla_report;

/** Solves A X = B, or for a rectangular A finds the least-squares solution of least norm. It chooses the
 * method, equilibrates, factors a copy of A, and refines. x may be b; otherwise a and b are kept. `report`
 * may be NULL, and is also filled after a numerical failure. Each factorization reports its progress from
 * 0. Collective.
 *
 * - DLA_ERR_SINGULAR with a position: that pivot is zero, and x is unchanged.
 * - DLA_ERR_SINGULAR without one: A is singular to working precision, and x holds the result if that is
 *   finite. With a ridge, weights or constraints, which may also contradict each other, x is unchanged.
 * - DLA_ERR_STALE: the given factors have been written over.
 * - DLA_ERR_NO_CONVERGENCE: x holds a result whose backward error is large.
 * - DLA_ERR_NOT_DEFINITE: Cholesky was asked for, and failed at the position.
 * - DLA_ERR_NOT_FINITE: the entry of A or B at the position is NaN or infinite.
 * - DLA_ERR_RANGE: the solution overflows the type.
 * - DLA_ERR_ARGUMENT: among others, A lacks the structure that the chosen method needs.
 * - DLA_ERR_CANCELLED: the progress callback asked to stop. */
DLA_API dla_status dla_linsolve(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                                const dla_linsolve_options *options, dla_report *report);

#endif
