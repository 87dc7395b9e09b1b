/* What each method of factoring supplies. */
#pragma once

#include "core/progress.h"
#include "dist/handles/factors.h"

/* A factorization under way. */
typedef struct factoring {
    dla_factors *f;
    bool extreme; /* as dlai_has_extreme_entries() has found, on this rank */
    progress_state progress;
    const dla_matrix *original; /* for factors with storage of their own */
    struct deflation *rule;     /* for DLA_QR_PIVOTED, or NULL */
    bool as_sytrf;              /* for LDL: sytrf's pivots, and its choice among zero ones */
} factoring;

/* A checkpoint may hold finished factors. */
static inline bool has_resumed_at_end(const factoring *work) {
    return work->progress.done > 0 && work->progress.done == work->f->scalars.rows;
}

/* A determinant as phase * exp(log_magnitude). */
typedef struct determinant {
    double log_magnitude;
    dla_scalar phase;
} determinant;

/* All are steps, collective over the call. */
typedef struct factorization {
    /* Fills in the handle. It may fail the call on some ranks; after DLA_ERR_SINGULAR the factors are
     * complete. */
    void (*factor)(call *c, factoring *work);
    /* X = op(A)^-1 X. */
    void (*solve)(call *c, const dla_factors *f, dla_op op, view x);
    /* In its place, for any shape and rank. x may be identical to b. */
    void (*least_squares)(call *c, const dla_factors *f, dla_op op, view b, view x);
    /* Of a square matrix. Rank 0's result counts. */
    determinant (*determinant)(call *c, const dla_factors *f);
    /* Optional: faster than solving for the identity. x may be the factored matrix. */
    void (*invert)(call *c, const dla_factors *f, const dla_matrix *x);
    /* Optional, before the first solve writes anything: makes what the handle keeps for solves, and fails on
     * all ranks if it cannot, or if the factors are singular to working precision. */
    void (*check_independent)(call *c, const dla_factors *f);

} factorization;

extern const factorization dlai_lu, dlai_cholesky, dlai_cholesky_pivoted, dlai_ldl, dlai_qr, dlai_triangular,
    dlai_band_method;

/* Gives the ranks beyond the grid the pivots, the scalars and the rank. A step. */
void dlai_share_factors(call *c, dla_factors *f);

/* Ends a factorization that can pause: gives all ranks its progress, and fails it on those that cancelled. A
 * step. */
void dlai_share_progress(call *c, view a, progress_state *so_far);

/* The factor is not zero. */
void dlai_determinant_multiply(determinant *total, dla_scalar factor);

/* The product of the ranks' shares. A step. */
determinant dlai_multiply_shares(call *c, determinant mine);

/* The product of the diagonal, with the sign of the swaps for LU, and squared for either Cholesky. A step. */
determinant dlai_diagonal_determinant(call *c, const dla_factors *f);
