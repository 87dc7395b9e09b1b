#include "dist/handles/subgrid.h"

#include "dist/handles/passes.h"
#include <stdlib.h>
#include <string.h>

typedef struct subgrid {
    dla_grid grid;
    struct subgrid *next;
    int tables[]; /* if it is placed by hosts */
} subgrid;

typedef struct team {
    comm members;
    struct team *next;
    int count, ranks[];
} team;

/* They outlast the call, so they do not count as its memory. */
static void *allocate_lasting(call *c, size_t bytes) {
    void *made = calloc(1, bytes);
    if (!made)
        dlai_fail(&c->failure, DLA_ERR_MEMORY, "cannot get %zu bytes of memory", bytes);
    return made;
}

static bool has_shape(const dla_grid *grid, int rows, int cols) {
    return grid->procs[OVER_ROWS] == rows && grid->procs[OVER_COLS] == cols;
}

dla_grid *dlai_subgrid(call *c, dla_grid *grid, int rows, int cols) {
    group *g = grid->group;
    bool placed = cluster_is_nested(&g->cluster) && rows * cols > 1;
    if ((has_shape(grid, rows, cols) && !grid->ranks && !placed) || g->all.size == 1)
        return grid;
    for (subgrid *s = g->subgrids; s; s = s->next)
        if (has_shape(&s->grid, rows, cols))
            return &s->grid;
    size_t bytes = sizeof(subgrid) + (placed ? 2 * (size_t)g->all.size * sizeof(int) : 0);
    subgrid *made = allocate_lasting(c, bytes);
    if (!made)
        return grid;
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

comm dlai_team(call *c, const dla_grid *grid, span positions) {
    group *g = grid->group;
    int count = (int)span_length(positions), cols = grid->procs[OVER_COLS];
    if (count == 1)
        return comm_alone();
    int *ranks = g->cluster.spare + g->all.size;
    size_t bytes = (size_t)count * sizeof *ranks;
    for (int i = 0, position = (int)positions.start; i < count; i++, position++)
        ranks[i] = grid_rank_at(grid, position / cols, position % cols);
    team *t = g->teams;
    while (t && (t->count != count || memcmp(t->ranks, ranks, bytes) != 0))
        t = t->next;
    if (!t && (t = allocate_lasting(c, sizeof *t + bytes))) {
        *t = (team){comm_alone(), g->teams, count};
        memcpy(t->ranks, ranks, bytes);
        g->teams = t;
    }
    if (t && call_runs(c) && t->members.size != count)
        t->members = dlai_comm_subset(g->all, ranks, count);
    return t ? t->members : comm_alone();
}

void dlai_subgrids_free(group *g) {
    for (team *t; (t = g->teams); free(t)) {
        g->teams = t->next;
        dlai_comm_free(&t->members);
    }
    for (subgrid *s; (s = g->subgrids); free(s)) {
        g->subgrids = s->next;
        dlai_grid_disconnect(&s->grid);
    }
}
