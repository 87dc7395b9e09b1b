/* Right-looking Householder QR, a panel of columns at a time:
 *
 *     [ A1 A2 ] = (I - V T V^H) [ R1  (I - V T^H V^H) A2 ]
 */
#include "dist/handles/subgrid.h"
#include "dist/move/messages.h"
#include "dist/move/pipeline.h"
#include "dist/move/relayout.h"
#include "ops/qr/panel.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/one_process.h"

typedef struct qr_plan {
    call *c;
    view a;
    block tau;
    block tree, top, products; /* room */
    block_reflector h;         /* of the panel that has arrived */
} qr_plan;

/* A1 = (I - V T V^H) R1. */
static void factor_panel(void *context, panel *p) {
    const qr_plan *qr = context;
    dlai_panel_qr(qr->tree, view_spans(qr->a, (span){p->cols.start, qr->a.rows.length}, p->cols), p->square);
}

/* tau is the diagonal of T. */
static void receive_reflector(void *context, const panel *p) {
    qr_plan *qr = context;
    block_copy(block_diagonal(p->square), block_rows(qr->tau, p->cols.start, p->cols.end));
    qr->h = dlai_block_reflector(p->body.rows, view_local(p->body), p->square, qr->top);
}

/* A2 = (I - V T^H V^H) A2, on some of the columns beyond the panel. */
static void update(void *context, const panel *p, span cols) {
    const qr_plan *qr = context;
    dlai_block_reflect(qr->c, &qr->h, true, view_spans(qr->a, (span){p->cols.start, qr->a.rows.length}, cols),
                       qr->products);
}

/* A single process column takes the block that two would. */
static int64_t panel_width(view a) {
    return dlai_panel_width(a, dlai_preferred_block(a.cols.length, 2));
}

/* With only a panel or two each, process columns mostly wait for one another, and a copy of the matrix takes
 * no more memory than their two messages would. */
static bool is_too_skinny(view a) {
    return a.cols.procs > 1 && grid_positions(a.grid) == a.grid->group->all.size &&
           a.cols.length <= 2 * panel_width(a) * a.cols.procs &&
           a.rows.length / grid_positions(a.grid) >= 8 * a.cols.length;
}

static relayout on_one_column(call *c, view a) {
    int size = grid_positions(a.grid);
    dla_grid *column = dlai_subgrid(c, a.grid, size, 1);
    dlai_subgrid_connect(c, column);
    axis rows = grid_axis(column, OVER_ROWS, a.rows.length, max64(1, ceil_div(a.rows.length, size)), 0);
    view copy = view_scratch(c, (view){.type = a.type, .grid = column}, rows,
                             grid_axis_at(column, OVER_COLS, a.cols.length, 0));
    return dlai_relayout_load(c, (relayout){a, copy, true});
}

static void by_panels(call *c, view original, block tau, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    relayout layout = is_too_skinny(original) && dlai_call_permits_copy(c) ? on_one_column(c, original)
                                                                           : relayout_of(c, original);
    view a = layout.working;
    int64_t width = panel_width(a);
    qr_plan qr = {c, a, tau, .tree = dlai_panel_tree_scratch(c, a, width)};
    qr.top = block_scratch(c, a.type, width, width);
    qr.products = block_scratch(c, a.type, width, axis_count(a.cols));
    pipeline_steps steps = {factor_panel, receive_reflector, update, .sends_square = true,
                            .sends_diagonal_block = true};
    dlai_pipeline(c, a, width, &steps, &qr, so_far);
    dlai_relayout_store(c, layout);
}

/* LAPACK has no TSQR that leaves geqrf's reflectors as fast, for panels that are far out of the cache. */
void dlai_geqrf(call *c, view a, block tau, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    if (!lapack_serves(c, a, (demands){so_far, .own_rule = takes_tsqr(a.rows)})) {
        by_panels(c, a, tau, so_far);
    } else {
        block work = workspace_scratch(c, LAPACK_GEQRF, a);
        if (call_runs(c))
            dlai_block_geqrf(view_local(a), tau, work);
        so_far->done = call_runs(c) ? tau.rows : 0;
    }
    if (call_runs(c))
        dlai_tell_idle_ranks(c, a.grid, tau);
}
