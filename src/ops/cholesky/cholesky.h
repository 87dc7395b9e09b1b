/* Cholesky on views. Everything here works on the lower triangle as seen: the transposed view of an upper
 * triangle holds conj(A), whose factor L is the transpose of U. All are steps. */
#pragma once

#include "core/progress.h"
#include "dist/handles/factors.h"

static inline halves factor_as_lower(const dla_factors *f) {
    return halves_as_lower(DLA_TRANS, factors_halves(f));
}

/* A = L L^H, without a look for NaN. It may fail the call on some ranks, so an agreement must follow. */
void dlai_potrf(call *c, view a, progress_state *so_far);

/* The same for a block on a matrix's diagonal, whose first column has that index in errors. The ranks beyond
 * the grid learn nothing. */
void dlai_cholesky_columns(call *c, view a, int64_t first, progress_state *so_far);

/* Its general algorithm. Returns the first pivot that is not positive, or -1. */
int64_t dlai_cholesky_blocked(call *c, view original, progress_state *so_far);

/* The factors' triangle of A^-1. */
void dlai_cholesky_invert_triangle(call *c, const dla_factors *f, const dla_matrix *x);
