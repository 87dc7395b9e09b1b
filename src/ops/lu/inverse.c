/* A^-1 = U^-1 L^-1 P. Inverting L in place takes a third of the work of solving with it. */
#include "ops/inverse/inverse.h"
#include "dist/transfer.h"
#include "ops/algorithms.h"
#include "ops/factor/triangles.h"
#include "ops/lu/lu.h"

typedef struct lu_inverse {
    job job;
    call *c;
    const dla_factors *factors;
    view x;
    view u; /* the factors, or a copy if x takes their place */
    int32_t *order;
    job *invert_l, *divide_by_u, *permute;
} lu_inverse;

static void run(job *self) {
    const lu_inverse *plan = (lu_inverse *)self;
    view packed = plan->factors->matrix.view;
    if (plan->u.data != packed.data)
        dlai_region_add(region_triangle(false), 1, view_local(packed), 0, plan->u);
    view_copy(plan->c, packed, plan->x);
    dlai_region_fill(region_strict(false), plan->x, 0);
    dlai_fill_diagonal(plan->x, 1);
    job_run(plan->invert_l);
    job_run(plan->divide_by_u);
    order_reset(plan->order, packed.rows.length);
    for (int64_t i = 0; i < packed.rows.length; i++)
        order_swap(plan->order, i, plan->factors->pivots[i]);
    job_run(plan->permute);
}

job *dlai_lu_prepare_inverse(call *c, const dla_factors *f, view x) {
    lu_inverse *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    view packed = f->matrix.view;
    *plan = (lu_inverse){{run}, c, f, x, .u = packed};
    if (dlai_blocks_overlap(view_local(packed), view_local(x)))
        plan->u = view_scratch(c, packed, packed.rows, packed.cols);
    plan->order = dlai_call_scratch(c, x.rows.length, sizeof *plan->order);
    plan->invert_l = dlai_trtri_prepare(c, x, true);
    plan->divide_by_u = dlai_trsm_prepare(c, &(triangular_system){1, {.lower = false}, plan->u, x});
    plan->permute = dlai_permute_rows_prepare(c, plan->order, true, view_transpose(x));
    dlai_transfer_prepare(c, x.type, x.type);
    return &plan->job;
}
