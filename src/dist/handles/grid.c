/* A grid's life and its queries. */
#include "dist/handles/grid.h"

#include "dist/handles/epoch.h"
#include "dist/handles/gpu.h"
#include "dist/handles/sharing.h"
#include "dist/handles/subgrid.h"

void dlai_group_connect(failure *f, group *g, comm members) {
    g->all = dlai_comm_duplicate(members);
    g->host = dlai_comm_split_hosts(g->all);
    dlai_share_host(g);
    machine here = g->all.rank == 0 ? dlai_machine_read(f) : (machine){0};
    g->cluster = dlai_cluster_survey(f, g->all, g->host, here, g->memory_share);
    dlai_connect_gpus(f, g);
}

void dlai_group_disconnect(group *g) {
    dlai_epochs_drop_all(g);
    g->epochs_begun = 0;
    dlai_subgrids_free(g);
    dlai_cluster_free(&g->cluster);
    dlai_comm_free(&g->host);
    dlai_comm_free(&g->all);
}

void dlai_grid_arrange(dla_grid *grid, int rows, int cols) {
    grid->procs[OVER_ROWS] = rows;
    grid->procs[OVER_COLS] = cols;
    for (direction over = OVER_ROWS; over <= OVER_COLS; over++) {
        grid->me[over] = grid_coordinate(grid, grid->group->all.rank, over);
        grid->peers[over] = comm_alone();
        grid->broadcast_methods[over] = DLA_BROADCAST_AUTO;
        grid->broadcasts_started[over] = 0;
    }
}

void dlai_grid_connect(dla_grid *grid) {
    for (direction over = OVER_ROWS; over <= OVER_COLS; over++)
        if (grid->procs[over] > 1)
            grid->peers[over] =
                dlai_comm_split(grid->group->all, grid->me[other_direction(over)], grid->me[over]);
}

void dlai_grid_disconnect(dla_grid *grid) {
    dlai_comm_free(&grid->peers[OVER_ROWS]);
    dlai_comm_free(&grid->peers[OVER_COLS]);
}

void dlai_grid_retain(dla_grid *grid) {
    grid->references++;
}

/* The world's grid and group are static, and keep a reference of their own. */
void dlai_grid_release(dla_grid *grid) {
    if (!grid || --grid->references > 0)
        return;
    dlai_grid_disconnect(grid);
    if (--grid->group->references == 0) {
        dlai_group_disconnect(grid->group);
        dlai_free(grid->group);
    }
    grid->tag = 0;
    dlai_free(grid);
}

void dla_grid_destroy(dla_grid *grid) {
    if (!grid_is_valid(grid) || grid->lent)
        return;
    grid->lent = true;
    dlai_grid_release(grid);
}

int dla_grid_rank(const dla_grid *grid) {
    return grid_is_valid(grid) ? grid->group->all.rank : -1;
}

int dla_grid_size(const dla_grid *grid) {
    return grid_is_valid(grid) ? grid->group->all.size : -1;
}

int dla_grid_rows(const dla_grid *grid) {
    return grid_is_valid(grid) ? grid->procs[OVER_ROWS] : -1;
}

int dla_grid_cols(const dla_grid *grid) {
    return grid_is_valid(grid) ? grid->procs[OVER_COLS] : -1;
}

int dla_grid_row(const dla_grid *grid) {
    return grid_is_valid(grid) ? grid->me[OVER_ROWS] : -1;
}

int dla_grid_col(const dla_grid *grid) {
    return grid_is_valid(grid) ? grid->me[OVER_COLS] : -1;
}

int dla_grid_rank_at(const dla_grid *grid, int row, int col) {
    bool exists = row >= 0 && row < dla_grid_rows(grid) && col >= 0 && col < dla_grid_cols(grid);
    return exists ? grid_rank_at(grid, row, col) : -1;
}

dla_status dla_grid_position(const dla_grid *grid, int rank, int *row, int *col) {
    call c;
    dlai_call_begin_local(&c, __func__);
    if (dlai_check_grid(&c, grid) && dlai_check_index(&c, "rank", rank, dla_grid_size(grid)) &&
        dlai_check_pointer(&c, "row", row) && dlai_check_pointer(&c, "col", col)) {
        *row = grid_coordinate(grid, rank, OVER_ROWS);
        *col = grid_coordinate(grid, rank, OVER_COLS);
    }
    return dlai_call_end(&c);
}

dla_status dla_grid_set_broadcast(dla_grid *grid, dla_scope scope, dla_broadcast method) {
    call c;
    if (dlai_call_begin(&c, __func__, grid) &&
        dlai_check_choice(&c, "scope", (int)scope, DLA_SCOPE_ALL, DLA_SCOPE_COL))
        dlai_check_choice(&c, "method", (int)method, DLA_BROADCAST_NATIVE, DLA_BROADCAST_AUTO);
    if (dlai_call_agree(&c)) {
        if (scope != DLA_SCOPE_COL)
            grid->broadcast_methods[OVER_COLS] = method;
        if (scope != DLA_SCOPE_ROW)
            grid->broadcast_methods[OVER_ROWS] = method;
    }
    return dlai_call_end(&c);
}

dla_status dla_grid_get_broadcast(const dla_grid *grid, dla_scope scope, dla_broadcast *method) {
    call c;
    dlai_call_begin_local(&c, __func__);
    if (dlai_check_grid(&c, grid) &&
        dlai_check_choice(&c, "scope", (int)scope, DLA_SCOPE_ROW, DLA_SCOPE_COL) &&
        dlai_check_pointer(&c, "method", method))
        *method = grid->broadcast_methods[scope == DLA_SCOPE_ROW ? OVER_COLS : OVER_ROWS];
    return dlai_call_end(&c);
}
