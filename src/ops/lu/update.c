#include "ops/lu/update.h"

#include "dist/move/broadcast.h"
#include "dist/move/messages.h"
#include "ops/shared/order.h"

updater dlai_updater_plan(call *c, view a, int64_t width) {
    int procs = a.rows.procs;
    int64_t strip = procs * dlai_tuning.strip_width;
    updater u = {.c = c, .a = a};
    u.order = dlai_call_scratch(c, a.rows.length, sizeof *u.order);
    u.from = dlai_call_scratch(c, 2 * width, sizeof *u.from);
    u.to = dlai_call_scratch(c, 2 * width, sizeof *u.to);
    u.moves = dlai_row_exchange_plan(c, a, procs == 1 ? 2 * width : width, strip, false);
    if (procs > 1) {
        u.pivot_rows = dlai_row_exchange_plan(c, a, width, strip, true);
        u.u12 = block_scratch(c, a.type, width, axis_count(a.cols) + procs); /* the last slices stick out */
    }
    if (call_runs(c))
        order_reset(u.order, a.rows.length);
    return u;
}

static int64_t list_move(updater *u, int64_t count, int32_t row) {
    u->from[count] = u->order[row];
    u->to[count] = u->order[row] = row;
    return count + 1;
}

void dlai_updater_route(updater *u, const panel *p) {
    int32_t width = (int32_t)p->square.cols;
    for (int32_t i = 0; i < width; i++)
        order_swap(u->order, i, p->pivots[i]);
    int64_t count = 0;
    for (int32_t i = 0; i < width; i++)
        count = list_move(u, count, i);
    for (int32_t i = 0; i < width; i++)
        if (u->order[p->pivots[i]] != p->pivots[i])
            count = list_move(u, count, p->pivots[i]);
    int64_t collected = u->a.rows.procs > 1 ? width : 0;
    if (collected)
        dlai_rows_route(&u->pivot_rows, p->cols.start, collected, u->from, NULL);
    dlai_rows_route(&u->moves, p->cols.start, count - collected, u->from + collected, u->to + collected);
}

/* Strip by strip, so that the solve finds the swapped rows still in the cache. */
static block solve_in_place(updater *u, const panel *p, block columns) {
    block rows_of_u = block_rows(columns, p->cols.start, p->cols.end);
    for (int64_t start = 0; start < columns.cols; start += dlai_tuning.strip_width) {
        int64_t end = min64(columns.cols, start + dlai_tuning.strip_width);
        dlai_rows_permute(&u->moves, block_cols(columns, start, end));
        dlai_block_trsm(UNIT_LOWER, p->square, block_cols(rows_of_u, start, end));
        dlai_broadcasts_poll(u->c);
    }
    return rows_of_u;
}

/* Each process gets the pivot rows for a slice of the strip and solves that; then the slices are shared. */
static void solve_strip_together(updater *u, const panel *p, block strip, block rows_of_u) {
    row_exchange *pivot_rows = &u->pivot_rows;
    dlai_rows_start(pivot_rows, strip);
    dlai_rows_start(&u->moves, strip);
    block slice = dlai_rows_slice(pivot_rows, rows_of_u, pivot_rows->rows.me);
    dlai_rows_finish(pivot_rows, slice);
    dlai_rows_finish(&u->moves, strip);
    dlai_block_trsm(UNIT_LOWER, p->square, slice);
    gather_shares(pivot_rows->peers, dlai_rows_slice(pivot_rows, rows_of_u, 0));
}

static block solve_together(updater *u, const panel *p, view columns) {
    block mine = view_local(columns);
    block rows_of_u = block_reshape(u->u12, p->square.rows, mine.cols);
    view destination = view_rows(columns, p->cols.start, p->cols.end);
    for (int64_t start = 0; start < mine.cols; start += u->pivot_rows.strip) {
        int64_t end = min64(mine.cols, start + u->pivot_rows.strip);
        solve_strip_together(u, p, block_cols(mine, start, end), block_cols(rows_of_u, start, end));
    }
    dlai_pick_owned(destination.rows, rows_of_u, view_local(destination));
    return rows_of_u;
}

block dlai_swap_and_solve(updater *u, const panel *p, view columns) {
    return u->a.rows.procs > 1 ? solve_together(u, p, columns) : solve_in_place(u, p, view_local(columns));
}
