/* LDL^T and LDL^H as methods: the choice of algorithm, and the verdict on the result. */
#include "ops/ldl/ldl.h"

#include "core/runtime.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/triangles.h"
#include <inttypes.h>

/* OpenBLAS's complex gemv reads one stride past a row of the workspace, which therefore has a spare column.
 */
enum { LAPACK_PANEL = 64, SPARE = 1 };

typedef struct ldl_job {
    job job;
    call *c;
    dla_factors *factors;
    bool has_extreme_entries, by_lapack;
    block work;
    elimination elimination;
} ldl_job;

static void factor_by_lapack(dla_factors *f, block work) {
    block a = view_local(f->matrix.view);
    dlai_block_sytrf(ldl_conjugates(f), factors_are_lower(f), a, f->scalars, f->pivots, work);
    for (int64_t i = 0; i < a.rows; i++)
        f->pivots[i] -= f->pivots[i] > 0;
}

/* An overflow anywhere spreads to D. */
static bool inspect(call *c, const dla_factors *f, block diagonal) {
    dlai_gather_diagonal(c, f->matrix.view, diagonal);
    for (int64_t i = 0; i < diagonal.rows; i++)
        if (!scalar_is_finite(dlai_block_get(diagonal, i, 0)) ||
            !scalar_is_finite(dlai_block_get(f->scalars, i, 0)))
            return dlai_fail_at(&c->failure, DLA_ERR_RANGE, i, i,
                                "the factors overflow %s at pivot %" PRI_INDEX "; scale the matrix down",
                                type_name(diagonal.type), i);
    for (int64_t i = 0; i < diagonal.rows; i++)
        if (f->pivots[i] >= 0 && dlai_block_get(diagonal, i, 0) == 0)
            return dlai_fail_zero_pivot(c, i);
    return true;
}

static const double HEADROOM = 0x1p16;

static bool has_tiny_entries(region used, view a) {
    return has_outlier(used, a, type_smallest(a.type) * HEADROOM * HEADROOM, type_largest(a.type));
}

/* Near overflow, a multiplier times an entry may not fit although the factors do. Where there are tiny
 * entries too, only enough is taken for |re| + |im| to fit. */
static double headroom_for(const ldl_job *plan, region used, view a) {
    bool look = plan->has_extreme_entries;
    int32_t found[3] = {look && has_outlier(used, a, 0, type_largest(a.type) / HEADROOM),
                        look && has_outlier(used, a, 0, type_largest(a.type) / 2),
                        look && has_tiny_entries(used, a)};
    dlai_comm_allreduce(plan->c->comm, REDUCE_MAX, DLA_I32, found, 3);
    return found[0] && !found[2] ? HEADROOM : found[1] ? 2 : 1;
}

static void scale_d(dla_factors *f, double scale) {
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(f->matrix.view, &run, &entries);)
        dlai_block_scale(scale, entries);
    dlai_block_scale(scale, f->scalars);
}

static void run(job *self) {
    ldl_job *plan = (ldl_job *)self;
    dla_factors *f = plan->factors;
    view a = f->matrix.view;
    region used = region_triangle(factors_are_lower(f));
    double room = headroom_for(plan, used, a);
    dlai_region_scale(used, 1 / room, a);
    if (plan->by_lapack)
        factor_by_lapack(f, plan->work);
    else
        dlai_eliminate(&plan->elimination, dlai_rook_rule, f);
    dlai_tell_idle_ranks(plan->c, a.grid, f->pivots, a.rows.length * (int64_t)sizeof *f->pivots);
    dlai_tell_idle_ranks(plan->c, a.grid, f->scalars.data, block_bytes(f->scalars));
    scale_d(f, room);
    inspect(plan->c, f, block_cols(plan->work, 0, 1));
}

static job *prepare_factor(call *c, dla_factors *f) {
    view a = f->matrix.view;
    ldl_job *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    region used = region_triangle(factors_are_lower(f));
    bool extreme = dlai_has_extreme_entries(used, a);
    /* LAPACK cannot report its progress, goes wrong on the largest leading dimensions, and near overflow
     * needs more headroom than tiny entries leave. Only a rank that is alone may choose by these. */
    bool by_lapack = c->comm.size == 1 && !(extreme && has_tiny_entries(used, a)) &&
                     !dlai_progress_wanted() && view_local(a).ld * a.cols.length <= MAX_DIMENSION;
    *plan =
        (ldl_job){.job = {run}, .c = c, .factors = f, .has_extreme_entries = extreme, .by_lapack = by_lapack};
    plan->work = block_scratch(c, a.type, a.rows.length, by_lapack ? LAPACK_PANEL + SPARE : 1);
    if (!by_lapack)
        plan->elimination =
            dlai_elimination_prepare(c, a, factors_are_lower(f), ldl_conjugates(f), f->pivots);
    if (extreme)
        dlai_check_finite_lower(c, "the matrix", view_as_lower(a, f->options.triangle));
    return &plan->job;
}

const factorization dlai_ldlt = {.prepare_factor = prepare_factor,
                                 .prepare_solve = dlai_ldl_prepare_solve,
                                 .prepare_determinant = dlai_ldl_prepare_determinant};
const factorization dlai_ldlh = {.prepare_factor = prepare_factor,
                                 .prepare_solve = dlai_ldl_prepare_solve,
                                 .prepare_determinant = dlai_ldl_prepare_determinant};
