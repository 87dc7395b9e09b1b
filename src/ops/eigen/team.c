#include "ops/eigen/team.h"

#include "core/settings.h"

void dlai_team_choose(team *t, dla_grid *grid, int64_t n, bool whole_columns) {
    int size = (int)max64(1, min64(grid_positions(grid), n / (2 * dlai_tuning.smallest_block)));
    t->grid = grid;
    if (size == grid->group->all.size && (!whole_columns || grid->procs[OVER_ROWS] == 1))
        return;
    t->line = (dla_grid){.tag = GRID_TAG, .group = grid->group};
    dlai_grid_arrange(&t->line, 1, size);
    /* Members keep their ranks, so until they join, the whole group can carry messages between two of them.
     */
    t->line.peers[OVER_COLS] = grid->group->all;
    t->grid = &t->line;
}

view dlai_team_matrix(call *c, const team *t, dla_type type, int64_t rows, int64_t cols) {
    int64_t size = dlai_tuning.smallest_block;
    view a = {type, t->grid, grid_axis(t->grid, OVER_ROWS, rows, size, 0),
              grid_axis(t->grid, OVER_COLS, cols, size, 0), .ld = 1};
    /* Columns start on cache lines, an odd number apart, since the reductions stream several at once. */
    int64_t line = 64 / type_size(type);
    a.ld = axis_count(a.rows) < 8 * line ? max64(1, axis_count(a.rows))
                                         : (ceil_div(axis_count(a.rows), line) | 1) * line;
    /* Given a row as its vector, OpenBLAS 0.3.21's complex gemv reads one column beyond it. */
    a.data = dlai_call_scratch(c, a.ld * (axis_count(a.cols) + 1), type_size(type));
    return a;
}

bool dlai_team_join(team *t) {
    comm all = t->grid->group->all;
    int size = grid_positions(t->grid);
    t->members = comm_alone();
    if (all.rank >= size)
        return false;
    if (size > 1)
        t->members = size == all.size ? all : dlai_comm_subset(all, 0, 1, size);
    t->line.peers[OVER_COLS] = t->members;
    return true;
}

void dlai_team_leave(team *t) {
    if (t->members.size < t->grid->group->all.size)
        dlai_comm_free(&t->members);
}

int32_t *dlai_indices_prepare(call *c, axis x) {
    return dlai_call_scratch(c, axis_count(x), sizeof(int32_t));
}

void dlai_indices_list(axis x, int32_t *indices) {
    for (int64_t i = 0, count = axis_count(x); i < count; i++)
        indices[i] = (int32_t)axis_global(x, i);
}
