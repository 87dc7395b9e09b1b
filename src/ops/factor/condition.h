/* Estimates norms of an inverse from a few solves. These are steps, for square factors that are not singular.
 */
#pragma once

#include "dist/handles/factors.h"

/* The one-norm or infinity norm of diag(left) A^-1 diag(right), on every rank; infinite if a solve overflows.
 * The weights are positive, or NULL for ones; they are arrays by row of A (storage.h), and are overwritten.
 * `norm` is about A's, and keeps the solves in range. */
double dlai_estimate_inverse(call *c, const dla_factors *f, dla_norm_kind kind, double norm, double *left,
                             double *right);

double dlai_estimate_rcond(call *c, const dla_factors *f, dla_norm_kind kind, double norm);
