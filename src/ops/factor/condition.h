/* Estimates norms of an inverse from a few solves. These are steps, for a matrix that is not singular.
 */
#pragma once

#include "dist/handles/factors.h"

/* A square matrix, known by a step that solves with it or its adjoint in place. */
typedef struct invertible {
    const dla_matrix *like; /* has its order, type and storage kind */
    void (*solve)(call *c, const void *context, dla_op op, view x);
    const void *context;
    bool starts_at_random; /* and not from ones, to which a nearly singular direction is often orthogonal */
} invertible;

invertible dlai_invertible(const dla_factors *f);

static inline dla_factors upper_triangle_as_factors(view r) {
    return (dla_factors){.kind = DLA_TRIANGULAR, .options.triangle = DLA_UPPER, .matrix.view = r};
}

/* The one-norm or infinity norm of diag(left) A^-1 diag(right), on every rank; infinite if a solve overflows.
 * The weights are positive, or NULL for ones; they are arrays by row of A (storage.h), and are overwritten.
 * `norm` is about A's, and keeps the solves in range. */
double dlai_estimate_inverse(call *c, invertible a, dla_norm_kind kind, double norm, double *left,
                             double *right);

double dlai_estimate_rcond(call *c, invertible a, dla_norm_kind kind, double norm);
