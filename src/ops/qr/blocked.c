/* Right-looking Householder QR, a panel of columns at a time:
 *
 *     [ A1 A2 ] = (I - V T V^H) [ R1  (I - V T^H V^H) A2 ]
 */
#include "dist/handles/device.h"
#include "dist/move/factor_model.h"
#include "dist/move/messages.h"
#include "ops/qr/panel.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/one_process.h"

typedef struct qr_plan {
    call *c;
    view a;
    block tau;
    block tree, top, t, products; /* room */
} qr_plan;

/* A1 = (I - V T V^H) R1. */
static void factor_panel(void *context, panel *p) {
    const qr_plan *qr = context;
    dlai_panel_qr(qr->tree, view_spans(qr->a, (span){p->cols.start, qr->a.rows.length}, p->cols), p->square);
}

/* tau is the diagonal of T. */
static void receive_tau(void *context, const panel *p) {
    const qr_plan *qr = context;
    block_copy(block_diagonal(p->square), block_rows(qr->tau, p->cols.start, p->cols.end));
}

static void join(void *context, panel *batch) {
    const qr_plan *qr = context;
    batch->square = block_reshape(qr->t, span_length(batch->cols), span_length(batch->cols));
    block_reflector h =
        dlai_block_reflector(batch->body.rows, view_local(batch->body), batch->square, qr->top);
    dlai_form_t(row_peers(qr->a), &h, block_rows(qr->tau, batch->cols.start, batch->cols.end));
}

/* A2 = (I - V T^H V^H) A2, on some of the columns beyond the panel. */
static void update(void *context, const panel *p, span cols) {
    const qr_plan *qr = context;
    block_reflector h = dlai_block_reflector(p->body.rows, view_local(p->body), p->square, qr->top);
    dlai_block_reflect(qr->c, &h, true, view_spans(qr->a, (span){p->cols.start, qr->a.rows.length}, cols),
                       qr->products);
}

static void eliminate(call *c, view a, block tau, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    USE_DEVICE(c, dlai_factor_flops(a, WORKLOAD_QR), &a);
    widths most = dlai_factor_widths(a, WORKLOAD_QR, so_far);
    qr_plan qr = {c, a, tau, .tree = dlai_panel_tree_scratch(c, a, most.panel)};
    qr.top = block_scratch(c, a.type, most.batch, most.batch);
    qr.t = block_scratch(c, a.type, most.batch, most.batch > most.panel ? most.batch : 0);
    qr.products = panel_scratch(c, a.type, most.batch, axis_count(a.cols));
    pipeline_steps steps = {factor_panel, receive_tau,          join,
                            update,       .sends_square = true, .sends_diagonal_block = true};
    dlai_pipeline(c, a, most, &steps, &qr, so_far);
}

static void by_panels(call *c, view original, block tau, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    relayout layout = dlai_factor_layout(c, original, WORKLOAD_QR, so_far);
    eliminate(c, layout.working, tau, so_far);
    dlai_factor_layout_store(c, layout, so_far, -1);
    dlai_relayout_tell(c, layout, tau);
}

/* LAPACK has no TSQR that leaves geqrf's reflectors as fast, for panels that are far out of the cache. */
void dlai_geqrf(call *c, view a, block tau, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    double flops = dlai_factor_flops(a, WORKLOAD_QR);
    if (!lapack_serves(
            c, a, (demands){so_far, .own_rule = takes_tsqr(a.rows) && !DEVICE_SUITS(c->group, flops, &a)})) {
        by_panels(c, a, tau, so_far);
    } else {
        block work = workspace_scratch(c, LAPACK_GEQRF, a);
        USE_DEVICE(c, flops, &a);
        prepare_solver(c, (solver_job){SOLVER_GEQRF, .a = view_local(a)});
        if (call_runs(c))
            dlai_block_geqrf(view_local(a), tau, work);
        so_far->done = call_runs(c) ? tau.rows : 0;
    }
    if (call_runs(c))
        dlai_tell_idle_ranks(c, a.grid, tau);
}
