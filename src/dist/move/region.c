#include "dist/move/region.h"

void dlai_region_fill(region r, view v, dla_scalar value) {
    if (v.transposed) {
        dlai_region_fill(region_transpose(r), view_transpose(v), value);
        return;
    }
    block mine = view_local(v);
    for (int64_t j = 0; j < mine.cols; j++)
        dlai_block_fill(region_local_column(r, v, mine, j), value);
}

void dlai_region_scale(region r, dla_scalar alpha, view v) {
    if (alpha == 0)
        dlai_region_fill(r, v, 0);
    else if (alpha != 1)
        dlai_region_add(r, alpha, view_local(v), 0, v);
}

void dlai_region_add(region r, dla_scalar alpha, block from, dla_scalar beta, view to) {
    if (to.transposed) {
        dlai_region_add(region_transpose(r), alpha, block_transpose(from), beta, view_transpose(to));
        return;
    }
    block mine = view_local(to);
    for (int64_t j = 0; j < mine.cols; j++) {
        span rows = region_local_rows(r, to, j);
        dlai_block_add(alpha, block_part(from, rows.start, j, rows.end - rows.start, 1), beta,
                       block_part(mine, rows.start, j, rows.end - rows.start, 1));
    }
}
