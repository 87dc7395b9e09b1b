#include "ops/factor/triangles.h"

#include "ops/matrix/scan.h"
#include <inttypes.h>

/* The triangle's part of one column of the local storage, in local indices as seen. */
typedef struct line {
    int64_t row, col, rows, cols;
} line;

static int64_t line_count(view v) {
    return axis_count(v.transposed ? v.rows : v.cols);
}

static line line_at(view v, int64_t index) {
    if (v.transposed)
        return (line){index, 0, 1, axis_local(v.cols, min64(v.cols.length, axis_global(v.rows, index) + 1))};
    int64_t top = axis_local(v.rows, min64(v.rows.length, axis_global(v.cols, index)));
    return (line){top, index, axis_count(v.rows) - top, 1};
}

static block entries_of(block mine, line l) {
    return block_part(mine, l.row, l.col, l.rows, l.cols);
}

void dlai_fill_lower(view v, dla_scalar value) {
    block mine = view_local(v);
    for (int64_t i = 0, count = line_count(v); i < count; i++)
        dlai_block_fill(entries_of(mine, line_at(v, i)), value);
}

void dlai_copy_lower(view from, view to) {
    block source = view_local(from);
    block target = view_local(to);
    for (int64_t i = 0, count = line_count(to); i < count; i++) {
        line l = line_at(to, i);
        dlai_block_copy(entries_of(source, l), entries_of(target, l));
    }
}

static void fail_not_finite(call *c, const char *name, view v, int64_t local_row, int64_t local_col) {
    int64_t row = axis_global(v.rows, local_row);
    int64_t col = axis_global(v.cols, local_col);
    dlai_fail_at(
        &c->failure, DLA_ERR_NOT_FINITE, row, col, "entry (%" PRId64 ", %" PRId64 ") of %s is %s", row, col,
        name, isnan(scalar_size(dlai_block_get(view_local(v), local_row, local_col))) ? "NaN" : "infinite");
}

bool dlai_check_finite_lower(call *c, const char *name, view v) {
    block mine = view_local(v);
    for (int64_t i = 0, count = line_count(v); i < count && call_ok(c); i++) {
        line l = line_at(v, i);
        int64_t row, col;
        if (dlai_find_not_finite(block_stored(entries_of(mine, l)), &row, &col)) {
            view stored = v.transposed ? view_transpose(v) : v;
            row += v.transposed ? l.col : l.row;
            fail_not_finite(c, name, stored, row, i);
        }
    }
    return call_ok(c);
}
