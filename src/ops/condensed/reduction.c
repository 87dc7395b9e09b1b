#include "ops/condensed/reduction.h"

#include "dist/handles/matrix.h"
#include "dist/handles/stages.h"
#include "dist/handles/subgrid.h"
#include "ops/condensed/spectrum.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/one_process.h"
#include "ops/shared/weights.h"

static double share_of(reduction_shape s, bool two_stages) {
    return 1 / (1.1 + (two_stages ? 3 : 1) * (double)s.vectors / (double)max64(1, s.cols));
}

condensation dlai_condensation_plan(call *c, dla_grid *grid, reduction_shape shape, const bool sides[2]) {
    reduction_choice how = dlai_choose_reduction(grid, shape);
    condensation p = {grid, .bidiagonal = shape.bidiagonal, .width = how.width,
                      .share = share_of(shape, how.width)};
    if (how.rows != grid->procs[OVER_ROWS] || how.cols != grid->procs[OVER_COLS] ||
        grid_positions(grid) < grid->group->all.size)
        grid = dlai_subgrid(c, grid, how.rows, how.cols);
    int64_t size = how.width ? how.width : dlai_tuning.smallest_block,
            cols = round_up(shape.cols, max64(1, how.width));
    p.padded =
        padded_scratch(c, shape.type, grid, grid_axis(grid, OVER_ROWS, max64(shape.rows, cols), size, 0),
                       grid_axis(grid, OVER_COLS, cols, size, 0));
    p.a = p.padded;
    p.a.rows.length = shape.rows;
    p.a.cols.length = shape.cols;
    p.result = condensed_scratch(c, shape.cols);
    p.tau = block_scratch(c, shape.type, cols, 1 + shape.bidiagonal);
    /* The chase takes the adjoint of an upper band, so its families change sides. */
    if (how.width)
        p.chase = dlai_chase_plan(c, p.grid, shape.type, shape.cols, how.width, !shape.bidiagonal,
                                  (bool[]){sides[shape.bidiagonal], sides[LEFT_SIDE] && shape.bidiagonal});
    return p;
}

condensation dlai_band_condensation_plan(call *c, dla_grid *grid, reduction_shape shape, int64_t width) {
    width = max64(1, width);
    condensation p = {grid, .width = width, .result = condensed_scratch(c, shape.cols),
                      .share = width > 1 ? 0.9 * share_of(shape, true) : 0};
    p.band = block_scratch(c, shape.type, width + 1, shape.cols);
    if (width > 1)
        p.chase =
            dlai_chase_plan(c, grid, shape.type, shape.cols, width, true, (bool[]){shape.vectors > 0, false});
    return p;
}

static void in_one_stage(call *c, const condensation *p) {
    RELEASE_ON_RETURN(c);
    view a = p->a;
    lapack_routine routine = p->bidiagonal ? LAPACK_GEBRD : LAPACK_HETRD;
    bool by_lapack = lapack_serves_stage(c, a, (demands){.indexed = workspace_for(routine, a)});
    block work = by_lapack ? workspace_scratch(c, routine, a) : (block){0};
    if (call_runs(c))
        dlai_block_fill(block_of_doubles(p->result.d, 2 * p->result.n), 0);
    if (!by_lapack && !view_is_empty(a))
        (p->bidiagonal ? dlai_bidiagonalize_by_columns : dlai_tridiagonalize_by_columns)(c, p);
    if (call_prepares(c))
        return;
    if (a.rows.me >= 0 && by_lapack)
        (p->bidiagonal ? dlai_block_gebrd : dlai_block_hetrd)(view_local(a), p->result.d, p->tau, work);
    merge_across(c->comm, block_of_doubles(p->result.d, 2 * p->result.n));
    merge_across(c->comm, p->tau);
}

/* This process's entries of the band in a lower triangle. */
static void pick_band(view a, block lower) {
    dlai_block_fill(lower, 0);
    block mine = view_local(a);
    for (int64_t j = 0; j < mine.cols; j++) {
        int64_t col = axis_global(a.cols, j), end = min64(a.rows.length, col + lower.rows);
        for (span run = axis_next_run(a.rows, col); run.start < end; run = axis_next_run(a.rows, run.end)) {
            int64_t count = min64(end, run.end) - run.start;
            block_copy(block_part(mine, axis_local(a.rows, run.start), j, count, 1),
                       block_part(lower, run.start - col, col, count, 1));
        }
    }
}

static void chase_band(call *c, const condensation *p) {
    RELEASE_ON_RETURN(c);
    block lower = block_scratch(c, p->chase.quads[0].type, p->width + 1, p->result.n);
    if (call_runs(c) && p->a.grid)
        pick_band(p->bidiagonal ? view_adjoint(view_rows(p->a, 0, p->result.n)) : p->a, lower);
    else if (call_runs(c))
        dlai_block_add(c->comm.rank == 0, p->band, 0, lower);
    dlai_chase(c, &p->chase, lower, p->result);
}

/* The subdiagonal's phases move into the vectors. */
static void take_tridiagonal(const condensation *p) {
    for (int64_t i = 0; i < p->result.n; i++) {
        p->result.d[i] = creal(dlai_block_get(p->band, 0, i));
        p->result.e[i] = cabs(dlai_block_get(p->band, 1, i));
    }
    replicate(p->grid->group->all, 0, block_of_doubles(p->result.e, p->result.n));
}

static void restore_phases(call *c, block lower, view z) {
    RELEASE_ON_RETURN(c);
    block phases = block_scratch(c, z.type, lower.cols, 1);
    if (call_prepares(c))
        return;
    dla_scalar phase = 1;
    for (int64_t i = 0; i < lower.cols; i++) {
        dlai_block_set(phases, i, 0, phase);
        dla_scalar e = dlai_block_get(lower, 1, i);
        phase *= cabs(e) >= DBL_MIN ? e / cabs(e) : 1;
        phase /= cabs(phase);
    }
    dlai_scale_rows(phases, false, z);
}

bool dlai_condense(call *c, const condensation *p) {
    double first = !p->a.grid ? 0 : p->width ? 0.85 * p->share : p->share;
    if (!call_begins_stage(c, first))
        return false;
    if (p->a.grid) {
        dlai_subgrid_connect(c, p->a.grid);
        if (call_runs(c))
            dlai_block_fill(p->tau, 0);
        (p->width ? dlai_reduce_to_band : in_one_stage)(c, p);
    } else if (!p->chase.ring && call_runs(c)) {
        take_tridiagonal(p);
    }
    if (p->chase.ring && call_begins_stage(c, (p->share - first) / (1 - first)))
        chase_band(c, p);
    return call_proceeds(c, 1);
}

void dlai_transform_back(call *c, const condensation *p, side which, view z, double share) {
    int64_t n = p->result.n;
    double first = !p->chase.ring ? 0 : p->a.grid ? share / 2 : share;
    if (p->chase.ring && call_begins_stage(c, first))
        dlai_unchase(c, &p->chase, p->grid, p->bidiagonal && which == LEFT_SIDE,
                     view_part(z, 0, 0, n, min64(n, z.cols.length)));
    if (!p->a.grid && !p->chase.ring)
        restore_phases(c, p->band, z);
    if (!p->a.grid || !call_begins_stage(c, (share - first) / (1 - first)))
        return;
    int64_t skipped = p->bidiagonal && which == LEFT_SIDE ? 0 : min64(n, max64(1, p->width));
    view v = which == LEFT_SIDE ? p->a : view_adjoint(p->a);
    dlai_reflect(c, DLA_NO_TRANS, view_rows(v, skipped, v.rows.length),
                 block_part(p->tau, 0, which, n - skipped, 1), view_rows(z, skipped, z.rows.length));
}
