/* Defaults, the environment variables that change them, and the algorithms' size thresholds. */
#pragma once

#include "core/error.h"

/* Tests shrink these, on all ranks alike, so that small matrices take the paths of large ones. */
typedef struct tuning {
    int64_t message_bytes;  /* the most that MPI is given as a plain count */
    int64_t tile_elements;  /* one message of the redistribution engine */
    int64_t router_bytes;   /* one round of the router */
    int64_t panel_width;    /* the widest panel of a blocked algorithm */
    int64_t strip_width;    /* columns per process in one exchange of rows */
    int64_t permute_width;  /* columns in one exchange of a whole permutation */
    int64_t smallest_block; /* finer layouts are worth a re-laid copy */
    int64_t slice_flops;    /* the least work between two polls of a transfer */
    int64_t stage_width;    /* columns between two progress reports of a factorization on one process */
    bool look_ahead;        /* false only to measure what it gains LU */
} tuning;

extern tuning dlai_tuning;

/* DLA_GRID's shape if it has that many processes, else the squarest one with rows <= cols. */
void dlai_default_shape(failure *f, int size, int *rows, int *cols);

/* The block size that suits an axis of this length, on a grid whose longer side has `procs` processes. It
 * ignores the matrix's other axis, so that the operands of a product line up by default. */
int64_t dlai_preferred_block(int64_t length, int procs);

/* DLA_BLOCK if it is set, else the preferred size. */
int64_t dlai_default_block(failure *f, int64_t length, int procs);
