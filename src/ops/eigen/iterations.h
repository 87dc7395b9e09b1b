/* A few eigenvectors by iteration. All of these are steps. */
#pragma once

#include "dist/handles/view.h"

/* Scratch of which each process holds whole columns, packed. */
view dlai_whole_columns(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols);

/* X = Q R with a positive diagonal, for X of any rank. X is spoilt. */
void dlai_orthonormalize(call *c, view x, view q);

/* The vectors of a Hermitian band matrix for these ascending eigenvalues. Every rank has its lower triangle
 * in LAPACK's storage. It returns whether the call goes on. */
bool dlai_inverse_iteration(call *c, block lower, const double *values, view vectors);

/* Checks and shares a relative tolerance. */
bool dlai_check_fraction(call *c, const char *name, double tolerance);

/* What subspace iteration is asked for. */
typedef struct iteration {
    double tolerance;
    int64_t guesses;
} iteration;

/* Checks and shares it. The guesses are the first columns of `vectors`, which may be without a grid. */
bool dlai_check_iteration(call *c, iteration asked, const char *name, view vectors);

/* The spare vectors speed up the others. */
static inline int64_t subspace_size(int64_t wanted) {
    return wanted + max64(wanted / 2, min64(10, dlai_tuning.smallest_block));
}

static inline bool suits_iteration(int64_t wanted, int64_t n) {
    return wanted > 0 && 4 * subspace_size(wanted) <= n;
}

/* Rounding allows no less. */
static inline double reachable(double tolerance, dla_type type, int64_t n) {
    return fmax(tolerance, 4 * unit_roundoff(type) * sqrt((double)n));
}

/* A wanted vector that the guesses lack is only about 1 / sqrt(n) of a random one. Until the iteration has
 * favoured it by a factor with this logarithm over all beyond the subspace, small residuals do not show that
 * none is missing. */
static inline double gain_needed(int64_t n) {
    return log(100 * sqrt((double)n));
}

/* X begins with the guesses, and is otherwise random. */
void dlai_start_subspace(call *c, view guesses, uint64_t seed, view x);

/* Each random vector can bring in only one eigenvector that the guesses lack. This tells whether so much of
 * the start is no longer among the vectors found that the spare ones may have run out. The iteration must
 * then go on from those found, with new random vectors. Both sets are orthonormal, and of one size. */
bool dlai_guesses_are_outgrown(call *c, view start, view found);

/* The largest norm of the first `count` columns of image - X diag(values), through a spare view. All three
 * lie alike. */
double dlai_worst_residual(call *c, view image, view x, const double *values, int64_t count, view spare);

/* The lowest eigenpairs of scale A, for a full Hermitian A. X has a column for each, and begins with the
 * guesses. Returns false if the call has failed, or if the direct method is the faster. */
bool dlai_subspace_iteration(call *c, double scale, view a, iteration asked, double *values, view x);
