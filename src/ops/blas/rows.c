/* Permuting a view's rows. */
#include "dist/move/rows.h"
#include "ops/blas/blas.h"

static block row_at(block a, int64_t i) {
    return block_rows(a, i, i + 1);
}

/* For rows that are contiguous in memory and stay on their process. */
static void follow_cycles(call *c, const int32_t *order, bool inverse, block a) {
    RELEASE_ON_RETURN(c);
    bool *placed = dlai_call_zeros(c, a.rows, sizeof *placed);
    block spares = block_transpose(block_scratch(c, a.type, a.cols, 2));
    for (int64_t first = 0; first < a.rows && call_runs(c); first++) {
        if (placed[first] || order[first] == first)
            continue;
        int held = 0;
        block_copy(row_at(a, first), row_at(spares, held));
        for (int64_t i = first; !placed[i]; placed[i] = true, i = order[i]) {
            if (inverse) {
                block_copy(row_at(a, order[i]), row_at(spares, !held));
                block_copy(row_at(spares, held), row_at(a, order[i]));
                held = !held;
            } else {
                block_copy(order[i] == first ? row_at(spares, held) : row_at(a, order[i]), row_at(a, i));
            }
        }
    }
}

void dlai_permute_rows(call *c, const int32_t *order, bool inverse, view a) {
    if (a.transposed && a.rows.procs == 1)
        follow_cycles(c, order, inverse, view_local(a));
    else
        dlai_move_rows(c, a.rows.length, inverse ? NULL : order, inverse ? order : NULL, a);
}
