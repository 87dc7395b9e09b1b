#include "dist/move/tiles.h"

#include "core/settings.h"

/* A transposed tile is near square, so that both its reads and its writes use whole cache lines. */
enum { TRANSPOSED_TILE_ROWS = 256 };

static int64_t next_common(axis from, axis to, int64_t index) {
    while (index < from.length && to.me >= 0) {
        int64_t in_source = axis_next_owned(from, index);
        if (in_source >= from.length)
            break;
        index = axis_next_owned(to, in_source);
        if (index == in_source)
            return index;
    }
    return from.length;
}

/* Lists up to `limit` common indices from *next on, and moves *next past them. */
static bool collect_runs(axis from, axis to, int64_t *next, int64_t limit, run_list *list) {
    list->count = 0;
    list->total = 0;
    while (list->count < MAX_RUNS && list->total < limit) {
        int64_t start = *next = next_common(from, to, *next);
        if (start == from.length)
            break;
        int64_t end = min64(axis_run_end(from, start), axis_run_end(to, start));
        int64_t length = min64(end - start, limit - list->total);
        list->runs[list->count++] =
            (index_run){{axis_local(from, start), list->total, axis_local(to, start)}, length};
        list->total += length;
        *next = start + length;
    }
    return list->count > 0;
}

void dlai_tiling_start(tiling *t, holding from, holding to) {
    t->from = from;
    t->to = to;
    t->rows = (run_list){.runs = t->row_runs};
    t->cols = (run_list){.runs = t->col_runs};
    bool no_columns = next_common(from.cols, to.cols, 0) == from.cols.length;
    t->next_row = no_columns ? from.rows.length : 0;
    t->next_col = from.cols.length;
}

static bool next_columns(tiling *t) {
    int64_t limit = dlai_tuning.tile_elements / max64(1, t->rows.total);
    return collect_runs(t->from.cols, t->to.cols, &t->next_col, limit, &t->cols);
}

bool dlai_tiling_next(tiling *t) {
    if (next_columns(t))
        return true;
    int64_t limit = min64(dlai_tuning.tile_elements, t->from.transposed ? TRANSPOSED_TILE_ROWS : INT64_MAX);
    if (!collect_runs(t->from.rows, t->to.rows, &t->next_row, limit, &t->rows))
        return false;
    t->next_col = 0;
    return next_columns(t);
}
