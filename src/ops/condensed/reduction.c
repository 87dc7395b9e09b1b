#include "ops/condensed/reduction.h"

#include "dist/handles/matrix.h"
#include "dist/handles/subgrid.h"
#include "ops/condensed/spectrum.h"
#include "ops/shared/one_process.h"

/* The ranks talk at every column, so a small problem is faster on few of them. Those are a power of two, so
 * that a group gathers few subgrids. */
static dla_grid *grid_for(call *c, dla_grid *grid, int64_t n, bool whole_columns) {
    int64_t worthwhile = n / (2 * dlai_tuning.smallest_block);
    int size = 1;
    while (size <= worthwhile / 2 && size < grid_positions(grid))
        size *= 2;
    size = worthwhile >= grid_positions(grid) ? grid_positions(grid) : size;
    if (size == grid->group->all.size && (!whole_columns || grid->procs[OVER_ROWS] == 1))
        return grid;
    return dlai_subgrid(c, grid, 1, size);
}

condensation dlai_condensation_plan(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                                    bool bidiagonal) {
    grid = grid_for(c, grid, cols, bidiagonal);
    int64_t size = dlai_tuning.smallest_block;
    view a = padded_scratch(c, type, grid, grid_axis(grid, OVER_ROWS, rows, size, 0),
                            grid_axis(grid, OVER_COLS, cols, size, 0));
    return (condensation){a, condensed_scratch(c, cols), block_scratch(c, type, cols, 1 + bidiagonal)};
}

static void reduce(call *c, const condensation *p, void (*general)(call *, const condensation *)) {
    RELEASE_ON_RETURN(c);
    view a = p->a;
    bool bidiagonal = p->tau.cols == 2;
    lapack_routine routine = bidiagonal ? LAPACK_GEBRD : LAPACK_HETRD;
    bool by_lapack = lapack_serves(c, a, (demands){.indexed = workspace_for(routine, a)});
    block work = by_lapack ? workspace_scratch(c, routine, a) : (block){0};
    dlai_subgrid_connect(c, a.grid);
    if (call_runs(c))
        dlai_block_fill(p->tau, 0);
    if (a.rows.me >= 0 && !by_lapack && !view_is_empty(a))
        general(c, p);
    if (call_prepares(c))
        return;
    if (a.rows.me >= 0 && by_lapack)
        (bidiagonal ? dlai_block_gebrd : dlai_block_hetrd)(view_local(a), p->result.d, p->tau, work);
    replicate(a.grid->group->all, 0, block_of_doubles(p->result.d, 2 * p->result.n));
    replicate(a.grid->group->all, 0, p->tau);
}

/* Two stages pay once the matrix has left the caches, and while the second, on one rank, stays the shorter.
 */
static bool two_stages_pay(view a) {
    return a.cols.block <= WIDEST_BAND &&
           a.cols.length >= dlai_tuning.two_stage_order * max64(4, grid_positions(a.grid));
}

void dlai_tridiagonalize(call *c, const condensation *problem, bool keep_reflectors) {
    reduce(c, problem,
           keep_reflectors || !two_stages_pay(problem->a) ? dlai_tridiagonalize_by_columns
                                                          : dlai_tridiagonalize_in_stages);
}

void dlai_bidiagonalize(call *c, const condensation *problem) {
    reduce(c, problem, dlai_bidiagonalize_by_columns);
}
