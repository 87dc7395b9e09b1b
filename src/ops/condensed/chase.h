/* The second stage of a reduction: from a band to tridiagonal or bidiagonal form, and its way back. */
#pragma once

#include "core/spectrum/condensed.h"
#include "dist/handles/view.h"

typedef struct chase {
    dla_grid *ring; /* one process row */
    int64_t n, width;
    int64_t turn; /* the consecutive sweeps that a rank takes at a time */
    bool hermitian;
    bool keeps[2]; /* the reflectors H and G of core/block/bulges.h */
    block quads[2];
} chase;

/* Takes the reflectors' memory. */
chase dlai_chase_plan(call *c, dla_grid *grid, dla_type type, int64_t n, int64_t width, bool hermitian,
                      const bool keeps[2]);

/* The sweeps in which each rank has one turn. */
static inline int64_t round_length(const chase *h) {
    return h->turn * h->ring->procs[OVER_COLS];
}

/* The columns of quads that such a round has made. */
view dlai_quads_of_round(const chase *h, int family, int64_t round);

/* A step. `lower` is in LAPACK's band storage, and is the sum of all ranks' own, which it spoils. All get the
 * result. */
void dlai_chase(call *c, const chase *h, block lower, condensed result);

/* A step: Z = H Z or G Z. */
void dlai_unchase(call *c, const chase *h, dla_grid *grid, int family, view z);
