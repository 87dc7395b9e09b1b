/* Right-looking Cholesky, a panel of columns at a time:
 *
 *     [ A11     ]   [ L11   ] [ I                 ] [ L11^H  L21^H ]
 *     [ A21 A22 ] = [ L21 I ] [   A22 - L21 L21^H ] [        I     ]
 */
#include "dist/handles/device.h"
#include "dist/move/factor_model.h"
#include "dist/move/messages.h"
#include "dist/move/staircase.h"
#include "dist/move/transposer.h"
#include "ops/cholesky/cholesky.h"

typedef struct cholesky_plan {
    call *c;
    view a;
    block diagonal; /* room for A11 */
    transposer transposer;
} cholesky_plan;

/* A11 = L11 L11^H, and A21 = A21 L11^-H. */
static void factor_panel(void *context, panel *p) {
    const cholesky_plan *plan = context;
    view a11 = view_spans(plan->a, p->cols, p->cols);
    view a21 = view_spans(plan->a, rows_after(plan->a, p->cols), p->cols);
    block l11 = dlai_on_owner(a11, dlai_block_potrf, plan->diagonal, &p->failed);
    if (p->failed < 0)
        block_trsm_right(UPPER, block_adjoint(l11), view_local(a21));
}

/* A22 -= L21 L21^H, on some of the columns beyond the panel. */
static void update(void *context, const panel *p, span cols) {
    cholesky_plan *plan = context;
    view a22 = view_spans(plan->a, (span){cols.start, plan->a.rows.length}, cols);
    view l21 = view_rows(p->body, p->body.rows.length - a22.rows.length, p->body.rows.length);
    block l21_adjoint = adjoint_along_cols(plan->c, &plan->transposer, l21, a22.cols);
    update_lower(plan->c, -1, view_local(l21), l21_adjoint, a22);
}

static int64_t eliminate(call *c, view a, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    USE_DEVICE(c, dlai_factor_flops(a, WORKLOAD_CHOLESKY), &a);
    widths most = dlai_factor_widths(a, WORKLOAD_CHOLESKY, so_far);
    cholesky_plan plan = {c, a, on_owner_scratch(c, a, most.panel), dlai_transposer_plan(c, a, most.batch)};
    pipeline_steps steps = {.factor = factor_panel, .update = update};
    return dlai_pipeline(c, a, most, &steps, &plan, so_far);
}

int64_t dlai_cholesky_blocked(call *c, view original, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    relayout layout = dlai_factor_layout(c, original, WORKLOAD_CHOLESKY, so_far);
    return dlai_factor_layout_store(c, layout, so_far, eliminate(c, layout.working, so_far));
}
