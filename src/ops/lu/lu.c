/* LU as a method: the choice of algorithm, the one for a single process, and the verdict on the result. */
#include "ops/lu/lu.h"

#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include <inttypes.h>

typedef struct lu_job {
    job job;
    call *c;
    dla_factors *factors;
    stint *progress, whole;
    bool has_extreme_entries;
    job *distributed;
} lu_job;

void dlai_lu_progress(view a, int64_t done) {
    double rest = elimination_flops(a.rows.length - done, a.cols.length - done);
    if (done < diagonal_length(a))
        dlai_progress("factor", 1 - rest / elimination_flops(a.rows.length, a.cols.length));
}

/* One LAPACK call, unless someone is listening for progress or may want a pause. */
static void factor_locally(view v, int32_t *pivots, stint *progress, bool has_extreme_entries) {

    block a = view_local(v);
    int64_t steps = min64(a.rows, a.cols);
    for (int64_t i = 0; i < progress->done; i++)
        pivots[i]++;
    for (bool pausing = dlai_cancelled(); progress->done < steps && !pausing;
         pausing = dlai_wants_pause(progress)) {
        int64_t start = progress->done;
        int64_t end = progress->done = dlai_stage_end(progress, steps);
        int64_t last_col = end == steps ? a.cols : end;
        block columns = block_part(a, start, start, a.rows - start, last_col - start);
        (has_extreme_entries ? dlai_block_getrf2 : dlai_block_getrf)(columns, pivots + start);
        for (int64_t i = start; i < end; i++)
            pivots[i] += (int32_t)start;
        if (start > 0)
            dlai_block_laswp(block_cols(a, 0, start), start, end, pivots);
        if (end < steps) {
            block right = block_cols(a, end, a.cols);
            dlai_block_laswp(right, start, end, pivots);
            dlai_block_trsm(UNIT_LOWER, block_rows(columns, 0, end - start), block_rows(right, start, end));
            dlai_block_gemm(-1, block_rows(columns, end - start, columns.rows), block_rows(right, start, end),
                            1, block_rows(right, end, a.rows));
        }
        dlai_lu_progress(v, end);
    }
    for (int64_t i = 0; i < progress->done; i++)
        pivots[i]--;
}

static bool fail_overflow(call *c, dla_type type, int64_t row, int64_t col) {
    return dlai_fail_at(&c->failure, DLA_ERR_RANGE, row, col,
                        "the factors overflow %s at (%" PRI_INDEX ", %" PRI_INDEX "); scale the matrix down",
                        type_name(type), row, col);
}

/* An overflow spreads to the diagonal, unless it lies in the rows or columns beyond it. */
static bool inspect(call *c, view a) {
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(a, &run, &entries);) {
        for (int64_t i = run.start; i < run.end; i++) {
            dla_scalar pivot = dlai_block_get(entries, i - run.start, 0);
            if (pivot == 0)
                return dlai_fail_zero_pivot(c, i);
            if (!scalar_is_finite(pivot))
                return fail_overflow(c, a.type, i, i);
        }
    }
    int64_t top = a.rows.length > a.cols.length ? a.cols.length : 0;
    int64_t left = top ? 0 : diagonal_length(a);
    view excess = view_spans(a, (span){top, a.rows.length}, (span){left, a.cols.length});
    int64_t i, j;
    if (dlai_find_not_finite(view_local(excess), &i, &j))
        return fail_overflow(c, a.type, top + axis_global(excess.rows, i),
                             left + axis_global(excess.cols, j));
    return true;
}

static void run(job *self) {
    lu_job *plan = (lu_job *)self;
    view a = plan->factors->matrix.view;
    int32_t *pivots = plan->factors->pivots;
    plan->whole = WHOLE_STINT;
    if (plan->distributed)
        job_run(plan->distributed);
    else if (a.rows.me >= 0)
        factor_locally(a, pivots, plan->progress, plan->has_extreme_entries);
    if (a.rows.me < 0)
        plan->progress->done = diagonal_length(a); /* leaves the verdict to the others */
    dlai_tell_idle_ranks(plan->c, a.grid, pivots, diagonal_length(a) * (int64_t)sizeof *pivots);
    if (plan->progress->done == diagonal_length(a))
        inspect(plan->c, a);
    dlai_check_finished(&plan->c->failure, plan->progress, diagonal_length(a));
}

job *dlai_lu_prepare_stints(call *c, dla_factors *f, stint *progress) {
    view a = f->matrix.view;
    lu_job *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (lu_job){.job = {run}, .c = c, .factors = f, .progress = progress ? progress : &plan->whole};
    if (grid_positions(a.grid) > 1 && !view_is_empty(a))
        plan->distributed = dlai_lu_distributed.factor(c, a, f->pivots, plan->progress);
    plan->has_extreme_entries = call_ok(c) && dlai_has_extreme_entries(region_all(), a);
    if (plan->has_extreme_entries)
        check_finite(c, "the matrix", a);
    return &plan->job;
}

static job *prepare_factor(call *c, dla_factors *f) {
    return dlai_lu_prepare_stints(c, f, NULL);
}

const factorization dlai_lu = {.prepare_factor = prepare_factor,
                               .prepare_solve = dlai_lu_prepare_solve,
                               .prepare_inverse = dlai_lu_prepare_inverse};
