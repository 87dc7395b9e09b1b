#include "dist/move/relayout.h"

#include "dist/handles/matrix.h"
#include "dist/handles/subgrid.h"
#include "dist/move/messages.h"
#include "dist/move/transfer.h"

enum { COARSEST = 4 }; /* times the preferred block */

static int64_t preferred(view v, axis x) {
    return dlai_preferred_block(x.length, (int)max64(v.rows.procs, v.cols.procs));
}

static bool suits(view v, axis x) {
    if (x.procs == 1 || x.block == dlai_block_setting(&(failure){0}) ||
        x.block == dlai_preferred_block(x.length, x.procs))
        return true;
    bool too_fine = x.block < dlai_tuning.smallest_block && x.length > dlai_tuning.smallest_block;
    return !too_fine && min64(x.block, x.length) <= COARSEST * preferred(v, x);
}

static axis suitable_axis(view v, axis x) {
    return suits(v, x) ? x : grid_axis(v.grid, x.over, x.length, preferred(v, x), 0);
}

relayout dlai_relayout_plan(call *c, view original) {
    bool suitable = suits(original, original.rows) && suits(original, original.cols);
    relayout r = {original, original, !suitable && dlai_call_permits_copy(c)};
    if (call_prepares(c) && grid_positions(original.grid) > 1)
        dlai_call_share(c, "DLA_BLOCK's effect", r.copied);
    if (r.copied)
        r.working = view_scratch(c, original, suitable_axis(original, original.rows),
                                 suitable_axis(original, original.cols));

    return r;
}

relayout dlai_relayout_load(call *c, relayout r) {
    if (r.copied)
        view_copy(c, r.original, r.working);
    return r;
}

void dlai_relayout_store(call *c, relayout r) {
    if (r.copied)
        view_copy(c, r.working, r.original);
}

void dlai_relayout_tell(call *c, relayout r, block b) {
    if (call_runs(c) && r.working.grid != r.original.grid)
        dlai_tell_idle_ranks(c, r.working.grid, b);
}

view dlai_scratch_on_one(call *c, view like) {
    dla_grid *grid = dlai_subgrid(c, like.grid, 1, 1);
    view stored = like.transposed ? view_transpose(like) : like;
    view copy = padded_scratch(c, like.type, grid, grid_axis_at(grid, OVER_ROWS, stored.rows.length, 0),
                               grid_axis_at(grid, OVER_COLS, stored.cols.length, 0));
    return like.transposed ? view_transpose(copy) : copy;
}
