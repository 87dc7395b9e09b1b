#include "ops/factor/triangles.h"

#include "dist/region.h"
#include "ops/matrix/diagonal.h"
#include "ops/matrix/scan.h"
#include <inttypes.h>

void dlai_fill_lower(view v, dla_scalar value) {
    dlai_region_fill(region_triangle(true), v, value);
}

void dlai_fill_diagonal(view v, dla_scalar value) {
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(v, &run, &entries);)
        dlai_block_fill(entries, value);
}

void dlai_copy_lower(view from, view to) {
    dlai_region_add(region_triangle(true), 1, view_local(from), 0, to);
}

static void fail_not_finite(call *c, const char *name, view v, int64_t local_row, int64_t local_col) {
    int64_t row = axis_global(v.rows, local_row);
    int64_t col = axis_global(v.cols, local_col);
    dlai_fail_at(&c->failure, DLA_ERR_NOT_FINITE, row, col,
                 "entry (%" PRI_INDEX ", %" PRI_INDEX ") of %s is %s", row, col, name,
                 isnan(scalar_size(dlai_block_get(view_local(v), local_row, local_col))) ? "NaN"
                                                                                         : "infinite");
}

bool dlai_check_finite_lower(call *c, const char *name, view v) {
    view stored = v.transposed ? view_transpose(v) : v;
    block mine = view_local(stored);
    for (int64_t j = 0; j < mine.cols && call_ok(c); j++) {
        span rows = region_local_rows(region_triangle(!v.transposed), stored, j);
        int64_t row, col;
        if (dlai_find_not_finite(block_part(mine, rows.start, j, rows.end - rows.start, 1), &row, &col))
            fail_not_finite(c, name, stored, rows.start + row, j);
    }
    return call_ok(c);
}
