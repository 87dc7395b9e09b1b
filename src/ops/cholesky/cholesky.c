/* Cholesky as a method: the choice of algorithm, the one for a single process, and what follows a failure. */
#include "ops/cholesky/cholesky.h"

#include "dist/move/relayout.h"
#include "dist/move/staircase.h"
#include "ops/algorithms.h"
#include "ops/shared/triangles.h"
#include <inttypes.h>

typedef struct cholesky_job {
    job job;
    call *c;
    relayout layout;
    bool restore;
    view saved;
    stint *progress; /* NULL to do all at once */
    cholesky_stepper *distributed;
} cholesky_job;

void dlai_cholesky_divide(block l, block b) {
    dlai_block_trsm(LOWER, block_transpose(block_adjoint(l)), block_transpose(b));
}

void dlai_cholesky_progress(int64_t n, int64_t done) {
    if (done < n)
        dlai_progress("factor", 1 - pow((double)(n - done) / (double)n, 3));
}

static int64_t advance_locally(call *c, view a, span columns) {
    span rest = {columns.end, a.rows.length};
    block top = view_local(view_spans(a, columns, columns));
    block below = view_local(view_spans(a, rest, columns));
    int64_t failed = dlai_block_potrf(top);
    if (failed >= 0)
        return columns.start + failed;
    dlai_cholesky_divide(top, below);
    dlai_update_lower(c, -1, below, block_adjoint(below), view_spans(a, rest, rest));
    return -1;
}

/* On one process this is one LAPACK call, unless someone is listening for progress or may want a pause. */
static int64_t factor(const cholesky_job *plan, stint *progress) {
    view a = plan->layout.working;
    int64_t n = a.rows.length;
    if (plan->distributed && progress->done < n)
        return plan->distributed->advance(plan->distributed, progress);
    int64_t failed = -1;
    for (bool pausing = dlai_cancelled(); progress->done < n && failed < 0 && !pausing;
         pausing = dlai_wants_pause(progress)) {
        span columns = {progress->done, dlai_stage_end(progress, n)};
        failed = advance_locally(plan->c, a, columns);
        progress->done = columns.end;
        dlai_cholesky_progress(n, columns.end);
    }
    return failed;
}

static void run(job *self) {
    cholesky_job *plan = (cholesky_job *)self;
    view a = plan->layout.working;
    dlai_relayout_load(plan->c, &plan->layout);
    if (plan->restore)
        dlai_copy_lower(a, plan->saved);
    stint progress = plan->progress ? *plan->progress : WHOLE_STINT;
    int64_t n = a.rows.length;
    if (a.rows.me < 0)
        progress.done = n; /* leaves the verdict to the others */
    int64_t failed = factor(plan, &progress);
    if (failed >= 0)
        dlai_fail_at(&plan->c->failure, DLA_ERR_NOT_DEFINITE, failed, failed,
                     "the matrix is not positive definite: pivot %" PRI_INDEX " is not positive", failed);
    dlai_check_finished(&plan->c->failure, &progress, n);
    if (plan->restore && !dlai_call_agree(plan->c))
        dlai_copy_lower(plan->saved, a);
    dlai_relayout_store(plan->c, &plan->layout);
}

job *dlai_cholesky_prepare(call *c, view a, bool restore) {
    cholesky_job *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (cholesky_job){.job = {run}, .c = c, .layout = dlai_relayout_plan(c, a), .restore = restore};
    a = plan->layout.working;
    if (restore)
        plan->saved = view_scratch(c, a, a.rows, a.cols);
    if (grid_positions(a.grid) > 1 && !view_is_empty(a))
        plan->distributed = dlai_cholesky_distributed.factor(c, a);
    return &plan->job;
}

static view lower_factor(const dla_factors *f) {
    return view_as_lower(f->matrix.view, f->options.triangle);
}

job *dlai_cholesky_prepare_stints(call *c, dla_factors *f, stint *progress) {
    job *work = dlai_cholesky_prepare(c, lower_factor(f), f->options.restore);
    if (work)
        ((cholesky_job *)work)->progress = progress;
    dlai_check_finite_lower(c, "the matrix", lower_factor(f));
    return work;
}

static job *prepare_factor(call *c, dla_factors *f) {
    return dlai_cholesky_prepare_stints(c, f, NULL);
}

typedef struct cholesky_solve {
    job job;
    bool conjugating;
    block x;
    job *forward, *backward;
} cholesky_solve;

static void conjugate_if_needed(const cholesky_solve *plan) {
    if (plan->conjugating)
        block_copy(block_transpose(block_adjoint(plan->x)), plan->x);
}

static void solve(job *self) {
    const cholesky_solve *plan = (cholesky_solve *)self;
    conjugate_if_needed(plan);
    job_run(plan->forward);
    job_run(plan->backward);
    conjugate_if_needed(plan);
}

/* The transpose of a Hermitian matrix is its conjugate. */
static job *prepare_solve(call *c, const dla_factors *f, dla_op op, view x) {
    cholesky_solve *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (cholesky_solve){{solve}, op == DLA_TRANS && type_is_complex(x.type), .x = view_local(x)};
    view l = view_op(f->options.triangle == DLA_UPPER ? DLA_CONJ_TRANS : DLA_NO_TRANS, f->matrix.view);
    plan->forward = dlai_trsm_prepare(c, &(triangular_system){1, {.lower = true}, l, x});
    plan->backward =
        dlai_trsm_prepare(c, &(triangular_system){1, {.lower = false}, view_op(DLA_CONJ_TRANS, l), x});
    return &plan->job;
}

const factorization dlai_cholesky = {.prepare_factor = prepare_factor,
                                     .prepare_solve = prepare_solve,
                                     .prepare_inverse = dlai_cholesky_prepare_inverse};
