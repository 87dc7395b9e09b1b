#include "ops/lu/update.h"

#include "dist/move/broadcast.h"
#include "dist/move/messages.h"
#include "ops/shared/order.h"

/* Up to so many entries, one reduction is faster than messages between all pairs. */
static int64_t most_merged(view a) {
    wire down = dlai_prices(a.grid, a.type).over[a.rows.over];
    return dlai_tuning.whim ? (int64_t)(dlai_tuning.whim % 256)
                            : (int64_t)fmin((double)dlai_tuning.tile_elements,
                                            2 * down.members * down.latency / (down.rounds * down.entry));
}

updater dlai_updater_plan(call *c, view a, int64_t width) {
    int procs = a.rows.procs;
    int64_t strip = procs * max64(1, dlai_tuning.strip_width * dlai_tuning.strip_width / 4 / width);
    strip = a.on_device ? round_up(max64(1, axis_count(a.cols)), procs) : strip;
    updater u = {.c = c};
    u.order = dlai_call_scratch(c, a.rows.length, sizeof *u.order);
    u.from = dlai_call_scratch(c, 2 * width, sizeof *u.from);
    u.to = dlai_call_scratch(c, 2 * width, sizeof *u.to);
    u.moves = dlai_row_exchange_plan(c, a, 2 * width, strip, false);
    if (procs > 1) {
        u.pivot_rows = dlai_row_exchange_plan(c, a, width, strip, true);
        u.u12 = block_scratch(c, a.type, width, axis_count(a.cols) + procs); /* the last slices stick out */
        u.merged = block_scratch(c, a.type, most_merged(a), 1);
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

static int64_t list_moves(updater *u, swap_list s) {
    for (int64_t i = 0; i < s.count; i++)
        order_swap(u->order, i, s.pivots[i] - s.base);
    int64_t count = 0;
    for (int32_t i = 0; i < s.count; i++)
        count = list_move(u, count, i);
    for (int64_t i = 0; i < s.count; i++) {
        int32_t row = (int32_t)(s.pivots[i] - s.base);
        count = u->order[row] != row ? list_move(u, count, row) : count;
    }
    return count;
}

void dlai_swap_rows(updater *u, swap_list s, view columns) {
    dlai_rows_route(&u->moves, columns.rows, list_moves(u, s), u->from, u->to);
    dlai_rows_permute(&u->moves, view_local(columns));
}

/* Strip by strip, so that the solve finds the swapped rows still in the CPU's cache. */
static block solve_in_place(updater *u, int64_t count, block l11, view columns) {
    block mine = view_local(columns), rows_of_u = block_rows(mine, 0, l11.rows);
    int64_t strip = columns.on_device ? mine.cols : dlai_tuning.strip_width;
    dlai_rows_route(&u->moves, columns.rows, count, u->from, u->to);
    for (int64_t start = 0; start < mine.cols; start += strip) {
        int64_t end = min64(mine.cols, start + strip);
        if (start > 0)
            dlai_broadcasts_poll(u->c);
        dlai_rows_permute(&u->moves, block_cols(mine, start, end));
        dlai_block_trsm(UNIT_LOWER, l11, block_cols(rows_of_u, start, end));
    }
    return rows_of_u;
}

/* Each process gets all rows that move, and solves for all columns. */
static block solve_everywhere(updater *u, int64_t count, block l11, view columns) {
    block moving = block_reshape(u->merged, count, axis_count(columns.cols));
    dlai_rows_merge(&u->moves, columns, u->from, moving);
    dlai_block_trsm(UNIT_LOWER, l11, block_rows(moving, 0, l11.rows));
    dlai_rows_deal(&u->moves, moving, u->to, columns);
    return block_rows(moving, 0, l11.rows);
}

/* Each process gets the pivot rows for a slice of the strip and solves that; then the slices are shared. */
static void solve_strip_together(updater *u, block l11, block strip, block rows_of_u) {
    row_exchange *pivot_rows = &u->pivot_rows;
    dlai_rows_start(pivot_rows, strip);
    dlai_rows_start(&u->moves, strip);
    block slice = dlai_rows_slice(pivot_rows, rows_of_u, pivot_rows->rows.me);
    dlai_rows_finish(pivot_rows, slice);
    dlai_rows_finish(&u->moves, strip);
    dlai_block_trsm(UNIT_LOWER, l11, slice);
    gather_shares(pivot_rows->peers, dlai_rows_slice(pivot_rows, rows_of_u, 0));
}

static block solve_together(updater *u, int64_t count, block l11, view columns) {
    int64_t width = l11.rows;
    block mine = view_local(columns), rows_of_u = block_reshape(u->u12, width, mine.cols);
    dlai_rows_route(&u->pivot_rows, columns.rows, width, u->from, NULL);
    dlai_rows_route(&u->moves, columns.rows, count - width, u->from + width, u->to + width);
    for (int64_t start = 0; start < mine.cols; start += u->pivot_rows.strip) {
        int64_t end = min64(mine.cols, start + u->pivot_rows.strip);
        if (start > 0)
            dlai_broadcasts_poll(u->c);
        solve_strip_together(u, l11, block_cols(mine, start, end), block_cols(rows_of_u, start, end));
    }
    dlai_pick_owned(axis_part(columns.rows, 0, width), rows_of_u, mine);
    return rows_of_u;
}

block dlai_swap_and_solve(updater *u, swap_list s, block l11, view columns) {
    int64_t count = list_moves(u, s);
    return (columns.rows.procs == 1 ? solve_in_place
            : 2 * s.count * axis_count(columns.cols) <= u->merged.rows
                ? solve_everywhere
                : solve_together)(u, count, l11, columns);
}
