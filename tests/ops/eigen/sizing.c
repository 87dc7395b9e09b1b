/* The workspace on a cluster that is only imagined. Preparing takes no memory, and does not communicate. */
#include "dist/handles/subgrid.h"
#include "ops/eigen/solver.h"
#include "support/harness.h"

enum { SIDE = 32, RANKS = SIDE * SIDE, ORDER = 100000 };

/* In shares of the matrix, on one rank. */
static double workspace_on(int rank, int crowd, dla_type type, int64_t count) {
    static int tables[5 * RANKS];
    group g = {.all = {.rank = rank, .size = RANKS}};
    g.cluster = (cluster){
        dlai_machine_read(&(failure){0}),    INT64_MAX, RANKS, .host_of = tables, .by_host = tables + RANKS,
        .spare = tables + (int64_t)2 * RANKS};
    for (int i = 0; i < RANKS; i++)
        tables[i] = i - i % crowd;
    dlai_cluster_sort(&g.cluster);
    dla_grid grid = {.tag = GRID_TAG, .group = &g};
    dlai_grid_arrange(&grid, SIDE, SIDE);
    call c = {.comm = g.all, .group = &g, .phase = PHASE_PREPARING};
    eigensolver e = {&c,
                     {.triangle = DLA_LOWER, .subset = DLA_SUBSET_INDEX, .count = count},
                     .order = ORDER,
                     .wanted = {0, count}};
    e.a = view_scratch_on(&c, &grid, type, ORDER, ORDER);
    e.vectors = view_scratch_on(&c, &grid, type, ORDER, count);
    c.arena = (arena){0};
    dlai_eigen_plan(&e);
    CHECK(dlai_eigen_reduce(&e));
    dlai_eigen_conclude(&e);
    dlai_subgrids_free(&g);
    return (double)(c.arena.size + c.tile_bytes) / ((double)ORDER * ORDER / RANKS * (double)type_size(type));
}

TEST_ON(eigen, workspace_on_a_thousand_ranks, 1) {
    for (int rank = 0; rank < RANKS; rank += 93) {
        dla_type type = rank % 2 ? DLA_C128 : DLA_F64;
        int crowd = rank % 4 < 2 ? 1 : 64;
        double all = workspace_on(rank, crowd, type, ORDER),
               few = workspace_on(rank, crowd, type, ORDER / 10);
        double one = workspace_on(rank, crowd, type, 1);
        CHECK_THAT(all > 2 && all <= 4 && few < all - 0.5 && one < all,
                   "rank %d takes %.2f shares for all vectors, %.2f for a tenth and %.2f for one", rank, all,
                   few, one);
    }
}
