/* Estimates norms of an inverse from a few solves, by LAPACK's lacn2. Rank 0 steers it, with vectors of n
 * entries. */
#pragma once

#include "ops/factor/factors.h"

typedef struct estimator {
    call *c;
    view column;
    norm_search search;
    job *solves[2]; /* with A and with its adjoint */
} estimator;

/* For square factors that are not singular when the estimates are made. */
estimator dlai_estimator_prepare(call *c, const dla_factors *f);

/* The one-norm or infinity norm of diag(left) A^-1 diag(right), on every rank; infinite if a solve overflows.
 * The weights are positive, or NULL for ones. `norm` is about A's, and keeps the solves in range. */
double dlai_estimate_inverse(const estimator *e, dla_norm_kind kind, double norm, const double *left,
                             const double *right);

double dlai_estimate_rcond(const estimator *e, dla_norm_kind kind, double norm);
