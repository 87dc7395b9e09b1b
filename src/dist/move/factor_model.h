/* The cost model's choices for a factorization. */
#pragma once

#include "dist/move/pipeline.h"
#include "dist/move/relayout.h"

typedef enum workload {
    WORKLOAD_LU,
    WORKLOAD_TOURNAMENT, /* LU with those pivots */
    WORKLOAD_CHOLESKY,
    WORKLOAD_QR,
    WORKLOAD_PIVOTED /* all ranks meet at every column; it is either left in place or given to one rank */
} workload;

double dlai_factor_flops(view a, workload kind);

/* Whether it is the fastest on one rank, the moves there and back included. */
bool dlai_suits_one_rank(view a, workload kind);

/* A step, whose scratch lasts: loads the matrix into the grid and the blocks that suit it best. With
 * checkpoints or a progress callback, no rank is left idle. */
relayout dlai_factor_layout(call *c, view original, workload kind, const progress_state *so_far);

/* A checkpoint may come after any panel and must not change the bits, so then panels are not joined. */
widths dlai_factor_widths(view a, workload kind, const progress_state *so_far);

/* Up to how many rows LU collects a panel on one process, instead of electing each pivot. */
int64_t dlai_collected_rows(view a, int64_t width);

/* Ends the work in that layout: stores the matrix, and gives the ranks that it left idle the progress and the
 * column that failed, which it returns. A step. */
int64_t dlai_factor_layout_store(call *c, relayout r, progress_state *so_far, int64_t failed);
