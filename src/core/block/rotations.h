/* Plane rotations between the columns of a Cholesky factor and those of an update. Blocks are untransposed,
 * except for the rotations' own. */
#pragma once

#include "core/block/block.h"

/* Entry (j, i) of each takes the columns l_j and x_i to c l_j + s x_i and c x_i - conj(s) l_j. c is real. */
typedef struct rotations {
    block cosines, sines;
} rotations;

static inline rotations rotations_rows(rotations g, int64_t start, int64_t end) {
    return (rotations){block_rows(g.cosines, start, end), block_rows(g.sines, start, end)};
}

/* Finds and applies those that take [L X] to [L' 0], for a lower triangle L with a positive diagonal. */
void dlai_block_absorb(block l, block x, rotations found);

/* Applies them to other rows, from L's first column on or from its last. */
void dlai_block_rotate(rotations g, bool backwards, block l, block x);
