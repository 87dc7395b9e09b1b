/* A^-1 = U^-1 L^-1 P, with every step in place. */
#include "ops/inverse/inverse.h"
#include "dist/move/transfer.h"
#include "ops/algorithms.h"
#include "ops/lu/lu.h"

typedef struct lu_inverse {
    job job;
    call *c;
    const dla_factors *factors;
    view x;
    int32_t *order;
    job *invert_l, *invert_u, *multiply, *permute;
} lu_inverse;

static void run(job *self) {
    const lu_inverse *plan = (lu_inverse *)self;
    view packed = plan->factors->matrix.view;
    view_copy(plan->c, packed, plan->x);
    job_run(plan->invert_l);
    job_run(plan->invert_u);
    job_run(plan->multiply);
    order_reset(plan->order, packed.rows.length);
    for (int64_t i = 0; i < packed.rows.length; i++)
        order_swap(plan->order, i, plan->factors->pivots[i]);
    job_run(plan->permute);
}

job *dlai_lu_prepare_inverse(call *c, const dla_factors *f, view x) {
    lu_inverse *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (lu_inverse){.job = {run}, .c = c, .factors = f, .x = x};
    plan->order = dlai_call_scratch(c, x.rows.length, sizeof *plan->order);
    plan->invert_l = dlai_trtri_prepare(c, x, true);
    plan->invert_u = dlai_trtri_prepare(c, view_transpose(x), false);
    plan->multiply = dlai_upper_times_lower_prepare(c, x);
    plan->permute = dlai_permute_rows_prepare(c, plan->order, true, view_transpose(x));
    dlai_transfer_prepare(c, x.type, x.type);
    return &plan->job;
}
