#include "dist/handles/subgrid.h"

#include "dist/handles/passes.h"
#include <stdlib.h>

typedef struct subgrid {
    dla_grid grid;
    struct subgrid *next;
    int tables[]; /* if it is placed by hosts */
} subgrid;

static bool has_shape(const dla_grid *grid, int rows, int cols) {
    return grid->procs[OVER_ROWS] == rows && grid->procs[OVER_COLS] == cols;
}

/* They outlast the call, so they do not count as its memory. */
dla_grid *dlai_subgrid(call *c, dla_grid *grid, int rows, int cols) {
    group *g = grid->group;
    bool placed = cluster_is_nested(&g->cluster) && rows * cols > 1;
    if ((has_shape(grid, rows, cols) && !grid->ranks && !placed) || g->all.size == 1)
        return grid;
    for (subgrid *s = g->subgrids; s; s = s->next)
        if (has_shape(&s->grid, rows, cols))
            return &s->grid;
    size_t bytes = sizeof(subgrid) + (placed ? 2 * (size_t)g->all.size * sizeof(int) : 0);
    subgrid *made = calloc(1, bytes);
    if (!made) {
        dlai_fail(&c->failure, DLA_ERR_MEMORY, "cannot get %zu bytes of memory", bytes);
        return grid;
    }
    made->grid = (dla_grid){.tag = GRID_TAG, .lent = true, .group = g};
    if (placed) {
        made->grid.ranks = made->tables;
        made->grid.positions = made->tables + g->all.size;
        dlai_cluster_place(&g->cluster, rows, cols, made->grid.ranks, made->grid.positions);
    }
    dlai_grid_arrange(&made->grid, rows, cols);
    made->next = g->subgrids;
    g->subgrids = made;
    return &made->grid;
}

void dlai_subgrid_connect(const call *c, dla_grid *grid) {
    const group *g = grid->group;
    for (direction over = OVER_ROWS; over <= OVER_COLS && call_runs(c) && grid->me[over] >= 0; over++) {
        int count = grid->procs[over];
        if (grid->peers[over].size == count)
            continue;
        int *members = g->cluster.spare + g->all.size;
        for (int peer = 0; peer < count; peer++)
            members[peer] = grid_peer(grid, over, peer);
        grid->peers[over] = dlai_comm_subset(g->all, members, count);
    }
}

void dlai_subgrids_free(group *g) {
    for (subgrid *s; (s = g->subgrids); free(s)) {
        g->subgrids = s->next;
        dlai_grid_disconnect(&s->grid);
    }
}
