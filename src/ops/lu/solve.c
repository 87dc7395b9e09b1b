/* Solving with P A = L U. */
#include "core/settings.h"
#include "dist/move/rows.h"
#include "ops/algorithms.h"
#include "ops/lu/lu.h"

typedef struct lu_solve {
    job job;
    const int32_t *pivots;
    bool transposed;
    view x;
    int32_t *order;
    row_exchange exchange;
    job *forward, *backward;
} lu_solve;

static void permute(lu_solve *plan) {
    int64_t n = plan->x.rows.length;
    order_reset(plan->order, n);
    for (int64_t i = 0; i < n; i++)
        order_swap(plan->order, i, plan->pivots[i]);
    dlai_rows_plan(&plan->exchange, 0, n, plan->transposed ? NULL : plan->order,
                   plan->transposed ? plan->order : NULL);
    dlai_rows_permute(&plan->exchange, view_local(plan->x));
}

static void run(job *self) {
    lu_solve *plan = (lu_solve *)self;
    if (!plan->transposed)
        permute(plan);
    job_run(plan->forward);
    job_run(plan->backward);
    if (plan->transposed)
        permute(plan);
}

job *dlai_lu_prepare_solve(call *c, const dla_factors *f, dla_op op, view x) {
    lu_solve *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    bool transposed = op != DLA_NO_TRANS;
    *plan = (lu_solve){.job = {run}, .pivots = f->pivots, .transposed = transposed, .x = x};
    plan->order = dlai_call_scratch(c, x.rows.length, sizeof *plan->order);
    plan->exchange = dlai_rows_prepare(c, x, x.rows.length, dlai_tuning.permute_width, false);
    view t = view_op(op, f->matrix.view);
    plan->forward = dlai_trsm_prepare(c, &(triangular_system){1, {.lower = true, .unit = !transposed}, t, x});
    plan->backward =
        dlai_trsm_prepare(c, &(triangular_system){1, {.lower = false, .unit = transposed}, t, x});
    return &plan->job;
}
