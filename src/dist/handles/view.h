/* The one internal picture of distributed data: local storage and a map for each axis. */
#pragma once

#include "core/block/backend.h"
#include "core/settings.h"
#include "dist/handles/passes.h"

/* `rows` and `cols` are as seen, through the transposition. */
typedef struct view {
    dla_type type;
    dla_grid *grid;
    axis rows, cols;
    char *data;
    int64_t ld;
    bool transposed, conjugated;
    bool on_device; /* it lives there, or a step has mirrored it */
} view;

static inline block view_local(view v) {
    return (block){v.type, v.data, axis_count(v.rows), axis_count(v.cols), v.ld, v.transposed, v.conjugated};
}

static inline bool view_is_empty(view v) {
    return v.rows.length == 0 || v.cols.length == 0;
}

static inline view view_part(view v, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    block whole = view_local(v);
    int64_t local_row = axis_local(v.rows, row);
    int64_t local_col = axis_local(v.cols, col);
    if (local_row < whole.rows && local_col < whole.cols)
        v.data = block_at(whole, local_row, local_col);
    v.rows = axis_part(v.rows, row, rows);
    v.cols = axis_part(v.cols, col, cols);
    return v;
}

static inline view view_spans(view v, span rows, span cols) {
    return view_part(v, rows.start, cols.start, span_length(rows), span_length(cols));
}

static inline view view_rows(view v, int64_t start, int64_t end) {
    return view_part(v, start, 0, end - start, v.cols.length);
}

static inline view view_cols(view v, int64_t start, int64_t end) {
    return view_part(v, 0, start, v.rows.length, end - start);
}

static inline view view_transpose(view v) {
    axis rows = v.rows;
    v.rows = v.cols;
    v.cols = rows;
    v.transposed = !v.transposed;
    return v;
}

static inline view view_op(dla_op op, view v) {
    v.conjugated = v.conjugated != (op == DLA_CONJ_TRANS && type_is_complex(v.type));
    return op == DLA_NO_TRANS ? v : view_transpose(v);
}

static inline view view_adjoint(view v) {
    return view_op(DLA_CONJ_TRANS, v);
}

static inline view view_conjugate(view v) {
    return view_transpose(view_adjoint(v));
}

static inline view view_as_lower(view v, dla_triangle part) {
    return part == DLA_UPPER ? view_transpose(v) : v;
}

static inline int64_t diagonal_length(view a) {
    return min64(a.rows.length, a.cols.length);
}

/* The rows that come after some. */
static inline span rows_after(view v, span rows) {
    return (span){rows.end, v.rows.length};
}

/* Whether this process holds the entry; if so, `entry` becomes a block of it alone. */
static inline bool view_holds(view v, int64_t row, int64_t col, block *entry) {
    if (!axis_owns(v.rows, row) || !axis_owns(v.cols, col))
        return false;
    *entry = block_part(view_local(v), axis_local(v.rows, row), axis_local(v.cols, col), 1, 1);
    return true;
}

static inline int view_owner(view v, int64_t row, int64_t col) {
    int place[3] = {0};
    place[v.rows.over] = axis_owner(v.rows, row);
    place[v.cols.over] = axis_owner(v.cols, col);
    return grid_rank_at(v.grid, place[OVER_ROWS], place[OVER_COLS]);
}

/* Whether one process holds all of the view, and no other any of it. */
static inline bool view_has_one_holder(view v) {
    return v.rows.procs * v.cols.procs == grid_positions(v.grid) &&
           axis_run_end(v.rows, 0) == v.rows.length && axis_run_end(v.cols, 0) == v.cols.length;
}

/* Whether both are whole on one and the same process, so that a local kernel can do the work. Elsewhere their
 * local blocks are empty. */
static inline bool views_on_one_process(view a, view b) {
    return a.grid->group->all.size == 1 ||
           (a.grid->group == b.grid->group && view_has_one_holder(a) && view_has_one_holder(b) &&
            view_owner(a, 0, 0) == view_owner(b, 0, 0));
}

static inline bool views_aligned(view a, view b) {
    return a.grid == b.grid && axis_aligned(a.rows, b.rows) && axis_aligned(a.cols, b.cols);
}

/* Whether both are the same entries, seen the same way, as far as this process can tell. */
static inline bool views_identical(view a, view b) {
    return a.type == b.type && a.rows.length == b.rows.length && a.cols.length == b.cols.length &&
           views_aligned(a, b) && a.transposed == b.transposed && a.conjugated == b.conjugated &&
           (block_is_empty(view_local(a)) || (a.data == b.data && a.ld == b.ld));
}

/* Packed storage for these axes, of the model's type and grid, and stored the same way round. */
static inline view view_packed(view model, axis rows, axis cols, block room) {
    int64_t ld = max64(1, axis_count(model.transposed ? cols : rows));
    return (view){model.type, model.grid, rows, cols, room.data, ld, model.transposed, false, false};
}

static inline block block_scratch(call *c, dla_type type, int64_t rows, int64_t cols) {
    return block_packed(type, dlai_call_scratch(c, rows * cols, type_size(type)), rows, cols);
}

static inline view view_scratch(call *c, view model, axis rows, axis cols) {
    return view_packed(model, rows, cols, block_scratch(c, model.type, axis_count(rows), axis_count(cols)));
}

/* In the layout that suits its size. */
static inline view view_scratch_on(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols) {
    int procs = (int)max64(grid->procs[OVER_ROWS], grid->procs[OVER_COLS]);
    return view_scratch(c, (view){.type = type, .grid = grid},
                        grid_axis(grid, OVER_ROWS, rows, dlai_default_block(rows, cols, procs), 0),
                        grid_axis(grid, OVER_COLS, cols, dlai_default_block(cols, rows, procs), 0));
}

/* The processes that the view's rows are dealt over. */
static inline comm row_peers(view v) {
    return v.rows.procs > 1 ? v.grid->peers[v.rows.over] : comm_alone();
}

static inline comm col_peers(view v) {
    return row_peers(view_transpose(v));
}

/* Entries that are consecutive both in the matrix and in this process's storage. */
typedef struct local_part {
    span rows, cols;
    block entries;
    int64_t next_row, next_col; /* how far a walk through packed storage has come */
} local_part;

/* Moves a part, zeroed at first, down each run of columns in turn. Returns false when there are no more. */
static inline bool view_next_part(view v, local_part *p) {
    p->rows = axis_next_run(v.rows, p->rows.end);
    if (span_length(p->rows) == 0 || span_length(p->cols) == 0)
        *p = (local_part){axis_next_run(v.rows, 0), .cols = axis_next_run(v.cols, p->cols.end)};
    p->entries = view_local(view_spans(v, p->rows, p->cols));
    return span_length(p->rows) > 0 && span_length(p->cols) > 0;
}
