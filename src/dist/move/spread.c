#include "dist/move/spread.h"

#include "dist/handles/device.h"
#include "dist/move/transfer.h"

static bool rows_in_place(view source, view target) {
    return source.grid == target.grid && axis_aligned(source.rows, target.rows);
}

static bool already_spread(view source, view target) {
    return rows_in_place(source, target) && source.cols.procs == 1;
}

bool dlai_spread_stays_in_rows(view source, view target, int64_t width) {
    return already_spread(source, target) ||
           (rows_in_place(source, target) && ceil_div(width, source.cols.block) < MAX_SEGMENTS);
}

void dlai_spread_plan(call *c, spread *s, view source, view target, int64_t width) {
    if (!already_spread(source, target))
        s->buffer = panel_scratch(c, source.type, axis_count(target.rows), width);
    dlai_transfer_prepare(c, source.type, source.type);
}

static void broadcast_columns(call *c, spread *s, int root, int64_t start, int64_t end) {
    block columns = block_cols(view_local(s->panel), start, end);
    broadcast_start(c, &s->parts[s->segments++], s->panel.grid, other_direction(s->panel.rows.over), root,
                    columns);
}

static void broadcast_from_owners(call *c, spread *s, view source) {
    for (int64_t start = 0, end; start < source.cols.length; start = end) {
        end = axis_run_end(source.cols, start);
        if (axis_owns(source.cols, start))
            block_copy(view_local(view_cols(source, start, end)),
                       block_cols(view_local(s->panel), start, end));
        broadcast_columns(c, s, axis_owner(source.cols, start), start, end);
    }
}

static void collect_and_broadcast(call *c, spread *s, view source) {
    view collected = s->panel;
    direction across = other_direction(collected.rows.over);
    int root = axis_owner(source.cols, 0) % collected.grid->procs[across];
    collected.cols = grid_axis_at(collected.grid, across, source.cols.length, root);
    view_copy(c, source, collected);
    broadcast_columns(c, s, root, 0, source.cols.length);
}

void dlai_spread_start(call *c, spread *s, view source, view target) {
    ON_HOST_UNTIL_RETURN();
    dlai_spread_finish(c, s);
    if (already_spread(source, target)) {
        s->panel = source;
        return;
    }
    target.transposed = false;
    s->panel = view_packed(target, target.rows, grid_whole_axis(target.grid, source.cols.length), s->buffer);
    if (view_is_empty(source))
        return;
    if (dlai_spread_stays_in_rows(source, target, source.cols.length))
        broadcast_from_owners(c, s, source);
    else
        collect_and_broadcast(c, s, source);
}

view dlai_spread_await(call *c, spread *s) {
    for (int i = 0; i < s->segments; i++)
        dlai_broadcast_await(c, &s->parts[i]);
    return s->panel;
}

void dlai_spread_finish(call *c, spread *s) {
    while (s->segments > 0)
        dlai_broadcast_finish(c, &s->parts[--s->segments]);
}
