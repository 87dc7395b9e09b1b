#include "dist/handles/subgrid.h"

#include "dist/handles/passes.h"
#include <stdlib.h>

typedef struct subgrid {
    dla_grid grid;
    struct subgrid *next;
} subgrid;

static bool has_shape(const dla_grid *grid, int rows, int cols) {
    return !grid->ranks && grid->procs[OVER_ROWS] == rows && grid->procs[OVER_COLS] == cols;
}

/* They outlast the call, so they do not count as its memory. */
dla_grid *dlai_subgrid(call *c, dla_grid *grid, int rows, int cols) {
    group *g = grid->group;
    if (has_shape(grid, rows, cols) || g->all.size == 1)
        return grid;
    for (subgrid *s = g->subgrids; s; s = s->next)
        if (has_shape(&s->grid, rows, cols))
            return &s->grid;
    subgrid *made = calloc(1, sizeof *made);
    if (!made) {
        dlai_fail(&c->failure, DLA_ERR_MEMORY, "cannot get %zu bytes of memory", sizeof *made);
        return grid;
    }
    *made = (subgrid){{.tag = GRID_TAG, .lent = true, .group = g}, g->subgrids};
    dlai_grid_arrange(&made->grid, rows, cols);
    g->subgrids = made;
    return &made->grid;
}

void dlai_subgrid_connect(const call *c, dla_grid *grid) {
    comm all = grid->group->all;
    for (direction over = OVER_ROWS; over <= OVER_COLS && call_runs(c) && grid->me[over] >= 0; over++) {
        int count = grid->procs[over], stride = over == OVER_ROWS ? grid->procs[OVER_COLS] : 1;
        if (grid->peers[over].size == count)
            continue;
        grid->peers[over] = count == all.size
                                ? all
                                : dlai_comm_subset(all, all.rank - stride * grid->me[over], stride, count);
        grid->peers[over].owned = count < all.size;
    }
}

void dlai_subgrids_free(group *g) {
    for (subgrid *s; (s = g->subgrids); free(s)) {
        g->subgrids = s->next;
        dlai_grid_disconnect(&s->grid);
    }
}
