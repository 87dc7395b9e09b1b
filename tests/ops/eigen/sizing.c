/* The workspace on a cluster that is only imagined. Preparing takes no memory, and does not communicate. */
#include "dist/handles/subgrid.h"
#include "ops/eigen/solver.h"
#include "ops/schur/vectors.h"
#include "support/harness.h"

enum { SIDE = 32, RANKS = SIDE * SIDE, ORDER = 100000 };

typedef struct imagined {
    group g;
    dla_grid grid;
    call c;
} imagined;

static call *imagine(imagined *it, int rank, int crowd) {
    static int tables[5 * RANKS];
    *it = (imagined){.g.all = {.rank = rank, .size = RANKS}, .grid = {.tag = GRID_TAG, .group = &it->g}};
    it->g.cluster = (cluster){
        dlai_machine_read(&(failure){0}),    INT64_MAX, RANKS, .host_of = tables, .by_host = tables + RANKS,
        .spare = tables + (int64_t)2 * RANKS};
    for (int i = 0; i < RANKS; i++)
        tables[i] = i - i % crowd;
    dlai_cluster_sort(&it->g.cluster);
    dlai_grid_arrange(&it->grid, SIDE, SIDE);
    it->c = (call){.comm = it->g.all, .group = &it->g, .phase = PHASE_PREPARING};
    return &it->c;
}

/* In shares of the matrix, on one rank. */
static double shares_taken(imagined *it, dla_type type) {
    dlai_subgrids_free(&it->g);
    return (double)(it->c.arena.size + it->c.tile_bytes) /
           ((double)ORDER * ORDER / RANKS * (double)type_size(type));
}

static double workspace_on(int rank, int crowd, dla_type type, int64_t count) {
    imagined it;
    call *c = imagine(&it, rank, crowd);
    eigensolver e = {c,
                     {.triangle = DLA_LOWER, .subset = DLA_SUBSET_INDEX, .count = count},
                     .order = ORDER,
                     .wanted = {0, count}};
    e.a = view_scratch_on(c, &it.grid, type, ORDER, ORDER);
    e.vectors = view_scratch_on(c, &it.grid, type, ORDER, count);
    c->arena = (arena){0};
    dlai_eigen_plan(&e);
    CHECK(dlai_eigen_reduce(&e));
    dlai_eigen_conclude(&e);
    return shares_taken(&it, type);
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

/* The form and Z, with the largest stage: the iteration, or all vectors on both sides with their residuals.
 */
TEST_ON(schur, workspace_on_a_thousand_ranks, 1) {
    eigenvalue *values = case_memory(ORDER, sizeof *values);
    int32_t *rows = case_memory(3 * (int64_t)ORDER, sizeof *rows);
    for (int32_t i = 0; i < ORDER; i++)
        values[rows[i] = i].order = 1;
    for (int rank = 0; rank < RANKS; rank += 341) {
        dla_type type = rank % 2 ? DLA_C128 : DLA_F64;
        imagined it;
        call *c = imagine(&it, rank, 1);
        view a = view_scratch_on(c, &it.grid, type, ORDER, ORDER),
             v = view_scratch_on(c, &it.grid, DLA_C128, ORDER, ORDER);
        c->arena = (arena){0};
        schur_form f = dlai_schur_plan(c, a, false, FORM_AND_VECTORS);
        f.values = values;
        CHECK(dlai_schur_iterate(&f));
        CHECK(dlai_eigenvectors(
            &f, &(vector_request){a, .count = ORDER, rows, rows + ORDER, {v, v}, .flawed = &(bool){0}}));
        double shares = shares_taken(&it, type);
        CHECK_THAT(shares > 2 && shares <= 3, "rank %d takes %.2f shares", rank, shares);
    }
}
