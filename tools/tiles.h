/* Between a matrix on all ranks and a codec on rank 0, a few megabytes at a time. Collective. */
#pragma once

#include "command.h"
#include "formats/format.h"

static inline bool touches_files(const invocation *in) {
    return dla_grid_rank(in->grid) == 0;
}

/* Gives up for rank 0's fault, or else tells every rank its f->array. */
bool share_outcome(invocation *in, array_file *f);

bool move_tiles(invocation *in, array_file *f, const codec *c, dla_matrix *a, bool writes);
