#include "dist/handles/region.h"

void dlai_region_fill(region r, view v, dla_scalar value) {
    block mine = view_local(v);
    if (r.kind == REGION_ALL)
        dlai_block_fill(mine, value);
    else if (v.transposed)
        dlai_region_fill(region_transpose(r), view_transpose(v), value);
    else
        for (int64_t j = 0; j < mine.cols; j++)
            dlai_block_fill(region_local_column(r, v, mine, j), value);
}

void dlai_region_scale(region r, dla_scalar alpha, view v) {
    if (alpha == 0)
        dlai_region_fill(r, v, 0);
    else if (alpha != 1)
        region_add(r, alpha, view_local(v), 0, v);
}

bool dlai_next_diagonal_run(view a, span *run, block *entries) {
    for (int64_t start = run->end; start < diagonal_length(a);) {
        int64_t next = max64(axis_next_owned(a.rows, start), axis_next_owned(a.cols, start));
        if (next == start) {
            *run = (span){start, min64(axis_run_end(a.rows, start), axis_run_end(a.cols, start))};
            *entries = block_diagonal(view_local(view_spans(a, *run, *run)));
            return true;
        }
        start = next;
    }
    return false;
}
