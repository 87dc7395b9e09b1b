#include "dist/move/messages.h"

#include "dist/handles/region.h"

void dlai_tell_idle_ranks(call *c, const dla_grid *grid, block b) {
    if (grid_positions(grid) == c->comm.size)
        return;
    int root = 0;
    while (grid_coordinate(grid, dlai_call_rank_in(c, grid, root), OVER_NOTHING) < 0)
        root++;
    replicate(c->comm, root, b);
}

static void copy_owned(axis rows, block whole, block mine, bool to_whole) {
    for (span run = axis_next_run(rows, 0); run.start < run.end; run = axis_next_run(rows, run.end)) {
        int64_t first = axis_local(rows, run.start);
        block in_whole = block_rows(whole, run.start, run.end);
        block in_mine = block_rows(mine, first, first + span_length(run));
        block_copy(to_whole ? in_mine : in_whole, to_whole ? in_whole : in_mine);
    }
}

void dlai_pick_owned(axis rows, block whole, block mine) {
    copy_owned(rows, whole, mine, false);
}

void dlai_place_owned(axis rows, block mine, block whole) {
    copy_owned(rows, whole, mine, true);
}

void dlai_gather_to_owner(comm peers, axis rows, block mine, block whole) {
    dlai_block_fill(whole, 0);
    dlai_place_owned(rows, mine, whole);
    if (axis_run_end(rows, 0) < rows.length)
        sum_to(peers, axis_owner(rows, 0), whole);
}

/* The other triangle is neither read nor written, so the local rows go through a copy. */
static void on_several(view a, int64_t (*kernel)(block lower), view copy, block whole, block message) {
    dlai_block_fill(view_local(copy), 0);
    region_add(region_triangle(true), 1, view_local(a), 0, copy);
    dlai_gather_to_owner(row_peers(a), a.rows, view_local(copy), whole);
    if (axis_owns(a.rows, 0))
        dlai_block_set(message, message.rows - 1, 0, (double)kernel(whole));
    replicate(row_peers(a), axis_owner(a.rows, 0), message);
    dlai_pick_owned(a.rows, whole, view_local(copy));
    region_add(region_triangle(true), 1, view_local(copy), 0, a);
}

block dlai_on_owner(view a, int64_t (*kernel)(block lower), block room, int64_t *returned) {
    if (a.rows.procs == 1) {
        *returned = kernel(view_local(a));
        return view_local(a);
    }
    axis all = grid_whole_axis(a.grid, a.rows.length);
    block message = block_take(&room, all.length * all.length + 1, 1);
    block whole = view_local(view_packed(a, all, all, message));
    if (axis_run_end(a.rows, 0) < a.rows.length) {
        on_several(a, kernel, view_packed(a, a.rows, a.cols, room), whole, message);
    } else {
        if (axis_owns(a.rows, 0)) {
            dlai_block_set(message, message.rows - 1, 0, (double)kernel(view_local(a)));
            region_add(region_triangle(true), 1, view_local(a), 0, view_packed(a, all, all, message));
        }
        replicate(row_peers(a), axis_owner(a.rows, 0), message);
    }
    *returned = (int64_t)creal(dlai_block_get(message, message.rows - 1, 0));
    return whole;
}
