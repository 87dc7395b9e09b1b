#include "ops/elimination/elimination.h"

#include "dist/move/staircase.h"

/* The columns' products cost width / n of the update, and the update's loss of speed falls as 1 / width. The
 * sum is least near the square root of n. */
static int64_t panel_width(int64_t n) {
    enum { STEP = 16, NARROWEST = 32 };
    int64_t width = NARROWEST;
    while ((width + STEP / 2) * (width + STEP / 2) < n)
        width += STEP;
    return max64(1, min64(n, min64(dlai_tuning.ldl_panel, width)));
}

elimination dlai_elimination_plan(call *c, view original, bool lower, bool hermitian, int32_t *swaps) {
    elimination e = {.c = c, .layout = relayout_of(c, original), .swaps = swaps};
    view a = e.a = e.layout.working;
    e.width = panel_width(a.rows.length);
    int64_t widest = e.width + 1; /* a panel may end with a pair */
    e.diagonal = dlai_diagonal_layout_plan(c, a, lower, hermitian, widest);
    e.room = block_scratch(c, a.type, max64(1, diagonal_layout_capacity(a)), 3 * widest);
    e.row = block_scratch(c, a.type, widest, 1);
    e.order = dlai_call_scratch(c, a.rows.length, sizeof *e.order);
    e.where = dlai_call_scratch(c, a.rows.length, sizeof *e.where);
    e.panel_ends = dlai_call_scratch(c, a.rows.length, sizeof *e.panel_ends);
    e.pivot_rows = dlai_call_scratch(c, widest, sizeof *e.pivot_rows);
    e.from = dlai_call_scratch(c, 2 * widest, sizeof *e.from);
    e.to = dlai_call_scratch(c, 2 * widest, sizeof *e.to);
    e.late_swaps = dlai_row_exchange_plan(c, a, a.rows.length, dlai_tuning.permute_width, false);
    return e;
}

static span positions_of(const elimination *e, int64_t first_step, int64_t end_step) {
    int64_t n = e->a.rows.length;
    return e->diagonal.lower ? (span){first_step, end_step} : (span){n - end_step, n - first_step};
}

static span positions_from(const elimination *e, int64_t step) {
    return positions_of(e, step, e->a.rows.length);
}

void dlai_elimination_set(const elimination *e, block column, int64_t index, dla_scalar value) {
    if (diagonal_layout_holds(&e->diagonal, index))
        dlai_block_set(column, dlai_diagonal_layout_row(&e->diagonal, index), 0, value);
}

/* w = a - L W(index, :)^T. */
block dlai_elimination_column(elimination *e, int64_t index, int64_t ahead) {
    block column = column_at(e->w, e->done + ahead);
    symmetric_columns original = {&(int32_t){(int32_t)index}, e->diagonal.active, column_at(e->fetched, 0)};
    block row = block_rows(e->row, 0, e->done);
    dlai_diagonal_layout_share_row(&e->diagonal, block_cols(e->w, 0, e->done), index, row);
    dlai_diagonal_layout_fetch_start(&e->diagonal, &original);
    dlai_block_gemm(-1, block_cols(e->l, 0, e->done), row, 0, column);
    dlai_diagonal_layout_fetch_finish(&e->diagonal, &original);
    dlai_block_axpy(1, original.entries, column);
    for (int64_t j = 0; j < e->done; j++)
        if (e->pivot_rows[j] >= 0)
            dlai_block_set(column, e->pivot_rows[j], 0, 0);
    return column;
}

int64_t dlai_elimination_accept(elimination *e, int64_t index, dla_scalar diagonal) {
    int64_t position = elimination_position(e, e->start + e->done);
    dlai_elimination_set(e, column_at(e->l, e->done), index, diagonal);
    e->pivot_rows[e->done++] = diagonal_layout_holds(&e->diagonal, index)
                                   ? (int32_t)dlai_diagonal_layout_row(&e->diagonal, index)
                                   : -1;
    e->swaps[position] = e->where[index];
    order_swap(e->where, index, e->order[position]);
    order_swap(e->order, position, e->swaps[position]);
    return position;
}

static void begin_panel(elimination *e) {
    dlai_diagonal_layout_activate(&e->diagonal, positions_from(e, e->start));
    int64_t widest = e->width + 1;
    block all = block_reshape(e->room, e->diagonal.count, 3 * widest);
    e->l = block_cols(all, 0, widest);
    e->w = block_cols(all, widest, 2 * widest);
    e->fetched = block_cols(all, 2 * widest, 3 * widest);
    e->done = 0;
}

static int64_t list_move(elimination *e, int64_t count, int32_t position) {
    if (e->order[position] == position)
        return count;
    e->from[count] = e->order[position];
    e->to[count] = e->order[position] = e->where[position] = position;
    return count + 1;
}

/* The pivots need no moving in the matrix, since L overwrites them. What they displace takes their places. */
static void apply_swaps(elimination *e, span front, span rest) {
    diagonal_layout *h = &e->diagonal;
    int64_t displaced = 0;
    for (int64_t p = front.start; p < front.end; p++)
        if (e->order[p] < front.start || e->order[p] >= front.end)
            displaced = list_move(e, displaced, e->order[p]);
    int64_t count = displaced;
    for (int64_t p = front.start; p < front.end; p++)
        count = list_move(e, count, (int32_t)p);
    if (count == 0)
        return;
    block columns = block_cols(e->fetched, 0, displaced);
    symmetric_columns leaving = {e->from, h->active, columns};
    dlai_diagonal_layout_fetch_start(h, &leaving);
    dlai_diagonal_layout_move_rows(h, block_cols(e->l, 0, e->done), count, e->from, e->to);
    dlai_diagonal_layout_move_rows(h, block_cols(e->w, 0, e->done), displaced, e->from, e->to);
    dlai_diagonal_layout_fetch_finish(h, &leaving);
    dlai_diagonal_layout_move_rows(h, columns, displaced, e->from, e->to);
    dlai_diagonal_layout_store(h, &(symmetric_columns){e->to, rest, columns});
}

/* Narrows a spread panel from the active indices to some of them. */
static block narrowed(const elimination *e, block panel, axis along, span part) {
    int64_t first = axis_local(along, e->diagonal.active.start);
    return block_rows(panel, axis_local(along, part.start) - first, axis_local(along, part.end) - first);
}

static void store_l(const elimination *e, block l) {
    for (int64_t j = 0; j < e->done; j++) {
        int64_t col = elimination_position(e, e->start + j);
        span rows = positions_from(e, e->start + j);
        block_copy(block_cols(narrowed(e, l, e->a.rows, rows), j, j + 1),
                   view_local(view_spans(e->a, rows, (span){col, col + 1})));
    }
}

/* A22 -= L21 W21^T, where W = L D. */
static void finish_panel(elimination *e) {
    int64_t end = e->start + e->done;
    span rest = positions_from(e, end);
    apply_swaps(e, positions_of(e, e->start, end), rest);
    block l = dlai_diagonal_layout_spread(&e->diagonal, LANE_ROWS, block_cols(e->l, 0, e->done));
    block w = dlai_diagonal_layout_spread(&e->diagonal, LANE_COLS, block_cols(e->w, 0, e->done));
    store_l(e, l);
    l = narrowed(e, l, e->a.rows, rest);
    w = narrowed(e, w, e->a.cols, rest);
    view trailing = view_spans(e->a, rest, rest);
    if (e->diagonal.lower)
        update_lower(e->c, -1, l, block_transpose(w), trailing);
    else
        update_lower(e->c, -1, w, block_transpose(l), view_transpose(trailing));
    e->panel_ends[e->start] = (int32_t)end;
    e->start = end;
}

static void replay_swap(const elimination *e, int64_t step) {
    int64_t position = elimination_position(e, step);
    order_swap(e->order, position, swap_partner(e->swaps[position]));
}

/* A row exchange wants untransposed storage. */
static void permute_panel(elimination *e, view panel, span rest) {
    if (!panel.transposed) {
        dlai_rows_permute(&e->late_swaps, view_local(panel));
        return;
    }
    block copy = block_cols(e->diagonal.lanes[LANE_ROWS].spread, 0, axis_count(panel.cols));
    block moving = block_rows(copy, axis_local(panel.rows, rest.start), axis_local(panel.rows, rest.end));
    block stored = view_local(view_rows(panel, rest.start, rest.end));
    block_copy(stored, moving);
    dlai_rows_permute(&e->late_swaps, copy);
    block_copy(moving, stored);
}

/* Applies the swaps that make up the order to the columns of some steps. */
static void swap_rows_in(elimination *e, span steps, span moving) {
    span cols = positions_of(e, steps.start, steps.end);
    view panel = view_cols(e->a, cols.start, cols.end);
    if (axis_count(panel.cols) > 0) {
        dlai_rows_route(&e->late_swaps, e->late_swaps.rows, e->a.rows.length, NULL, e->order);
        permute_panel(e, panel, moving);
    }
}

/* Each panel of L gets all later swaps as one permutation. The steps before `first` are from earlier runs. */
static void swap_rows_of_l(elimination *e, int64_t first) {
    for (int64_t step = e->start - 1; step >= first; step--)
        replay_swap(e, step);
    for (int64_t start = 0; start < first; start += e->width)
        swap_rows_in(e, (span){start, min64(first, start + e->width)}, positions_from(e, first));
    for (int64_t start = first, end; start < e->start; start = end) {
        end = e->panel_ends[start];
        for (int64_t step = start; step < end; step++)
            replay_swap(e, step);
        swap_rows_in(e, (span){start, end}, positions_from(e, end));
    }
}

static bool pauses(const elimination *e) {
    return e->so_far && e->start < e->a.rows.length &&
           holds_on_any_rank(row_peers(e->a),
                             holds_on_any_rank(col_peers(e->a), dlai_wants_pause(e->so_far)));
}

static void eliminate(elimination *e, pivot_rule *rule, void *context) {
    int64_t n = e->a.rows.length, first = e->start = e->so_far ? e->so_far->done : 0;
    dlai_diagonal_layout_start(&e->diagonal);
    order_reset(e->order, n);
    order_reset(e->where, n);
    for (bool going = true; going && e->start < n;) {
        begin_panel(e);
        while (going && e->done < min64(e->width, n - e->start))
            going = rule(e, context);
        if (e->done > 0)
            finish_panel(e);
        dlai_report_columns("factor", n, n, e->start);
        going = going && !pauses(e);
    }
    swap_rows_of_l(e, first);
    if (e->so_far) {
        e->so_far->done = e->start;
        e->so_far->paused = e->start < n;
    }
}

int64_t dlai_eliminate(elimination *e, pivot_rule *rule, void *context) {
    if (call_runs(e->c) && e->a.rows.me >= 0)
        eliminate(e, rule, context);
    dlai_relayout_store(e->c, e->layout);
    return e->start;
}
