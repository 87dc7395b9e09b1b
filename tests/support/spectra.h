/* Matrices with awkward spectra, and the measures of a decomposition. */
#pragma once

#include "support/samples.h"

/* Random, graded, clustered, glued, of low rank, nearly diagonal, an arrow, zero or the identity, as the type
 * holds it.
 */
dense draw_awkward(dla_type type, int64_t rows, int64_t cols, bool hermitian);

/* A power of two near 1e300 or 1e-300 (1e30 or 1e-30 in single precision), or mostly 1. */
double draw_magnitude(dla_type type);

dense dense_scaled(double factor, dense a);

/* The columns times values / divisor. */
dense dense_weighted(dense a, const double *values, double divisor);

/* |X^H Y - I| / (rows epsilon). */
double orthogonality(dla_type type, dense x, dense y);

/* That every rank has the same bits. */
void check_replicated(const double *values, int64_t count);

/* U diag(values) V^H for random U and V, which are the same if it is Hermitian. Ranks with the same BLAS get
 * the same. */
dense with_spectrum(dla_type type, int64_t rows, int64_t cols, const double *values, bool hermitian);

/* The flops of all ranks, since the last call. The first call starts the counting. */
double take_flops(void);

/* A matrix of NaN, for an output. */
dla_matrix *place_unset(dla_type type, int64_t rows, int64_t cols);
