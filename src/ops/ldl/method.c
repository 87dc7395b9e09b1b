/* LDL^T and LDL^H as methods: the choice of algorithm, and the verdict on the result. */
#include "dist/move/messages.h"
#include "ops/ldl/ldl.h"
#include "ops/shared/algebra.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/one_process.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"
#include <inttypes.h>

/* An overflow anywhere spreads to D. */
static bool inspect(call *c, const factoring *work, block diagonal) {
    const dla_factors *f = work->f;
    gather_diagonal(c, f->matrix.view, diagonal);
    for (int64_t i = 0; i < diagonal.rows; i++)
        if (!scalar_is_finite(dlai_block_get(diagonal, i, 0)) ||
            !scalar_is_finite(dlai_block_get(f->scalars, i, 0)))
            return dlai_fail_at(&c->failure, DLA_ERR_RANGE, i, i,
                                "the factors overflow %s at pivot %" PRI_INDEX "; scale the matrix down",
                                type_name(diagonal.type), i);
    for (int64_t step = 0; step < diagonal.rows; step++) {
        int64_t i = position_of_step(factors_are_lower(f) || !work->as_sytrf, diagonal.rows, step);
        if (f->pivots[i] >= 0 && dlai_block_get(diagonal, i, 0) == 0)
            return dlai_fail_zero_pivot(c, i);
    }
    return true;
}

static const double HEADROOM = 0x1p16;

static bool has_tiny_entries(region used, view a) {
    return has_outlier(used, a, type_smallest(a.type) * HEADROOM * HEADROOM, type_largest(a.type));
}

/* Near overflow, a multiplier times an entry may not fit although the factors do. Where there are tiny
 * entries too, only enough is taken for |re| + |im| to fit. */
static double headroom_for(call *c, bool look, region used, view a) {

    int32_t found[3] = {look && has_outlier(used, a, 0, type_largest(a.type) / HEADROOM),
                        look && has_outlier(used, a, 0, type_largest(a.type) / 2),
                        look && has_tiny_entries(used, a)};
    max_across(c->comm, block_of_indices(found, 3));
    return found[0] && !found[2] ? HEADROOM : found[1] ? 2 : 1;
}

static void scale_d(dla_factors *f, double scale) {
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(f->matrix.view, &run, &entries);)
        dlai_block_scale(scale, entries);
    dlai_block_scale(scale, f->scalars);
}

static void by_lapack(call *c, factoring *work) {
    RELEASE_ON_RETURN(c);
    dla_factors *f = work->f;
    block a = view_local(f->matrix.view), scratch = workspace_scratch(c, LAPACK_SYTRF, f->matrix.view);
    if (call_prepares(c))
        return;
    dlai_block_sytrf(ldl_conjugates(f), factors_are_lower(f), a, f->scalars, f->pivots, scratch);
    count_from_zero(f->pivots, a.rows);
}

/* It pauses only for checkpoints. */
static void by_elimination(call *c, factoring *work) {
    RELEASE_ON_RETURN(c);
    dla_factors *f = work->f;
    elimination e =
        dlai_elimination_plan(c, f->matrix.view, factors_are_lower(f), ldl_conjugates(f), f->pivots);
    e.so_far = work->progress.deadline > 0 ? &work->progress : NULL;
    dlai_eliminate(&e, work->as_sytrf ? dlai_bunch_kaufman_rule : dlai_rook_rule, f);
    if (e.so_far)
        dlai_share_progress(c, f->matrix.view, e.so_far);
}

/* During a pause the matrix stays scaled, and the next step's pivot holds the headroom's exponent. */
static int32_t *next_pivot(const factoring *work) {
    const dla_factors *f = work->f;
    return &f->pivots[position_of_step(factors_are_lower(f), f->scalars.rows, work->progress.done)];
}

/* LAPACK goes wrong on the largest leading dimensions, and near overflow needs more headroom than tiny
 * entries leave. */
static void eliminate(call *c, factoring *work) {
    dla_factors *f = work->f;
    view a = f->matrix.view;
    region used = factors_region(f);
    demands needs = {&work->progress, work->extreme && has_tiny_entries(used, a),
                     .indexed = a.ld * a.cols.length};
    bool resumes = work->progress.done > 0;
    double room = call_prepares(c) ? 1
                  : resumes        ? power_of_two(*next_pivot(work))
                                   : headroom_for(c, work->extreme, used, a);
    view_scale(c, used, resumes ? 1 : 1 / room, a);
    (!work->as_sytrf && lapack_serves(c, a, needs) ? by_lapack : by_elimination)(c, work);
    dlai_share_factors(c, f);
    if (work->progress.paused)
        *next_pivot(work) = ilogb(room);
    else if (call_runs(c))
        scale_d(f, room);
}

static void factor(call *c, factoring *work) {
    RELEASE_ON_RETURN(c);
    block diagonal = block_scratch(c, work->f->scalars.type, work->f->scalars.rows, 1);
    if (!has_resumed_at_end(work))
        eliminate(c, work);
    if (call_runs(c) && !work->progress.paused)
        inspect(c, work, diagonal);
}

const factorization dlai_ldl = {
    .factor = factor, .solve = dlai_ldl_solve, .determinant = dlai_ldl_determinant};
