/** @file
 * Eigenvalues and eigenvectors of real symmetric and complex Hermitian matrices. The functions read one
 * triangle of A and keep it, unless it is also passed as the output.
 */
#ifndef DLA_EIGEN_H
#define DLA_EIGEN_H

#include <dla/types.h>

/** Which eigenvalues are wanted. */
typedef enum dla_subset {
    DLA_SUBSET_ALL = 0,     /**< All of them. */
    DLA_SUBSET_INDEX = 1,   /**< `count` eigenvalues from number `first` on, the lowest being number 0. */
    DLA_SUBSET_INTERVAL = 2 /**< Those above `lower` and at most `upper`. Either may be infinite. */
} dla_subset;

/** Options of the eigensolvers. NULL and zero mean the defaults. */
typedef struct dla_eigh_options {
    dla_triangle triangle; /**< Which one of A, and of B, is read; the lower by default. */
    dla_subset subset;     /**< All by default. */
    int64_t first;         /**< For DLA_SUBSET_INDEX: the lowest one wanted. */
    int64_t count;         /**< For DLA_SUBSET_INDEX: how many. */
    double lower;          /**< For DLA_SUBSET_INTERVAL: the open end. */
    double upper;          /**< For DLA_SUBSET_INTERVAL: the closed end. */
    /** Nonzero: the lowest or highest few may be found by subspace iteration, with |A x - lambda x| at most
     * this times |A|. */
    double iteration_tolerance;
    int64_t guesses; /**< For it: so many of the first columns of `vectors` start the iteration. */
    /** Nonzero: A x = lambda B x is solved without B's eigenvectors whose eigenvalues are at most this times
     * its largest. */
    double overlap_tolerance;
    int64_t reserved[8]; /**< Must be zero. */
} dla_eigh_options;

/** Solves A x = lambda x. Collective.
 *
 * `values` gets the chosen eigenvalues in ascending order, with the same bits on every rank, and `found`
 * their number unless it is NULL. For an interval, `values` needs room for n, or for the columns of
 * `vectors` if those are fewer. `vectors` is NULL for values alone. Otherwise it has n rows, its first
 * columns become orthonormal eigenvectors, and any others stay as they were. It may be `a`. A may be a band
 * matrix.
 *
 * - DLA_ERR_NOT_FINITE: the entry at the position is NaN or infinite.
 * - DLA_ERR_ARGUMENT: among others, `vectors` has too few columns for the interval; `found` says how many
 *   it needs.
 * - DLA_ERR_RANGE, DLA_ERR_NO_CONVERGENCE: an eigenvalue overflows, or an iteration failed. `vectors` is
 * spoilt.
 * - DLA_ERR_CANCELLED: by the progress callback. `vectors` may be spoilt. */
DLA_API dla_status dla_eigh(const dla_matrix *a, double *values, dla_matrix *vectors,
                            const dla_eigh_options *options, int64_t *found);

/** The generalized problems, numbered as in LAPACK, and how their vectors are normalized. */
typedef enum dla_eigh_form {
    DLA_FORM_AX_LBX = 1, /**< A x = lambda B x, with X^H B X = I. */
    DLA_FORM_ABX_LX = 2, /**< A B x = lambda x, with X^H B X = I. */
    DLA_FORM_BAX_LX = 3  /**< B A x = lambda x, with X^H B^-1 X = I. */
} dla_eigh_form;

/** As dla_eigh(), for a generalized problem with a positive definite B, which is kept. DLA_ERR_NOT_DEFINITE
 * gives the position of B's first pivot that is not positive, and changes nothing. With an overlap tolerance,
 * B may be semidefinite. There are then as many eigenvalues as directions are kept, and `found` counts the
 * chosen ones among those. Collective. */
DLA_API dla_status dla_eigh_generalized(dla_eigh_form form, const dla_matrix *a, const dla_matrix *b,
                                        double *values, dla_matrix *vectors, const dla_eigh_options *options,
                                        int64_t *found);

/** dla_eigh_generalized() with B's DLA_CHOLESKY factors, of either triangle, which can serve any number of
 * calls. Collective.
 *
 * - DLA_ERR_STALE: the factors have been written over. */
DLA_API dla_status dla_eigh_factored(dla_eigh_form form, const dla_matrix *a, const dla_factors *b,
                                     double *values, dla_matrix *vectors, const dla_eigh_options *options,
                                     int64_t *found);

/** Sets the first `kept` columns of the n x n matrix `x`, which may be `b`, so that X^H B X = I, and the
 * others to zero. They are B's eigenvectors over the roots of their eigenvalues, the largest first, without
 * those that the overlap tolerance drops. That is at least sqrt(n) times the machine epsilon. Of the other
 * options only the triangle counts. DLA_ERR_NOT_DEFINITE: an eigenvalue is negative beyond the tolerance and
 * rounding. A failure leaves `x` as it was. Collective. */
DLA_API dla_status dla_orthogonalizer(const dla_matrix *b, dla_matrix *x, const dla_eigh_options *options,
                                      int64_t *kept);

/** As dla_eigh(), for X^H A X y = lambda y, where X is the n x r matrix `basis`. `vectors` gets X y. With an
 * orthogonalizer's kept columns, this solves A x = lambda B x. There are r eigenvalues, and `found` counts
 * the chosen ones among those. Collective. */
DLA_API dla_status dla_eigh_projected(const dla_matrix *a, const dla_matrix *basis, double *values,
                                      dla_matrix *vectors, const dla_eigh_options *options, int64_t *found);

/** Sets results[i] to f(values[i]). Every rank is called once, with all of the chosen eigenvalues in
 * ascending order, and rank 0's results count. It must not communicate. Nonzero fails the call, and so does
 * an exception or a longjmp. */
typedef int (*dla_spectrum_fn)(void *context, int64_t count, const double *values, dla_scalar *results);

/** Sets both triangles of `result`, which may be `a`, to X f(Lambda) X^H. Eigenvalues outside the subset add
 * nothing. If f is real, the result is exactly Hermitian. DLA_ERR_CALLBACK leaves `result` as it was: the
 * function failed, or gave a number that is not finite or that the matrix's type cannot hold. The other
 * errors are dla_eigh()'s. Collective. */
DLA_API dla_status dla_eigh_function(const dla_matrix *a, dla_spectrum_fn function, void *context,
                                     dla_matrix *result, const dla_eigh_options *options);

#endif
