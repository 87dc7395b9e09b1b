/* Cuts the entries that one process holds of a source, and one of a target, into messages of bounded size.
 * Sender and receiver each walk the same tiles, so messages carry no indices. */
#pragma once

#include "core/axis.h"
#include "core/block/entries.h"

/* What one process holds of one side of a transfer. Its axes' `me` is -1 if that is nothing. */
typedef struct holding {
    dla_type type;
    bool transposed;
    axis rows, cols;
} holding;

enum { MAX_RUNS = 128 };

typedef struct tiling {
    holding from, to;
    int64_t next_row, next_col;
    run_list rows, cols; /* the current tile */
    index_run row_runs[MAX_RUNS], col_runs[MAX_RUNS];
} tiling;

void dlai_tiling_start(tiling *t, holding from, holding to);

/* Moves to the first or next tile, if there is one. */
bool dlai_tiling_next(tiling *t);
