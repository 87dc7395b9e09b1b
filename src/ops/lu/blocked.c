/* Right-looking LU with partial pivoting, a panel of columns at a time:
 *
 *       [ A11 A12 ]   [ L11   ] [ U11 U12           ]
 *     P [ A21 A22 ] = [ L21 I ] [     A22 - L21 U12 ]
 */
#include "dist/handles/device.h"
#include "dist/move/factor_model.h"
#include "dist/move/transposer.h"
#include "ops/lu/lu.h"
#include "ops/lu/panel.h"
#include "ops/shared/order.h"

typedef struct lu_plan {
    view a;
    int32_t *pivots;
    int64_t width;
    panel_plan panel;
    updater updater;
    transposer top; /* for a batch's L11 */
} lu_plan;

static swap_list swaps_of(const lu_plan *lu, span cols) {
    return (swap_list){lu->pivots + cols.start, span_length(cols), cols.start};
}

/* P [A11; A21] = [L11; L21] U11. */
static void factor_panel(void *context, panel *p) {
    lu_plan *lu = context;
    dlai_panel_lu(&lu->panel, &lu->updater,
                  view_spans(lu->a, (span){p->cols.start, lu->a.rows.length}, p->cols), p);
}

static void receive_pivots(void *context, const panel *p) {
    lu_plan *lu = context;
    for (int64_t i = p->cols.start; i < p->cols.end; i++)
        lu->pivots[i] = (int32_t)p->cols.start + p->pivots[i - p->cols.start];
}

/* Each panel's swaps go back to those before it. L11 is then the top of the batch. */
static void join(void *context, panel *batch) {
    lu_plan *lu = context;
    view l = batch->body;
    for (span cols = panel_from(lu->a, batch->cols.start, lu->width); cols.end < batch->cols.end;) {
        cols = panel_from(lu->a, cols.end, lu->width);
        int64_t before = cols.start - batch->cols.start;
        dlai_swap_rows(&lu->updater, swaps_of(lu, cols),
                       view_spans(l, (span){before, l.rows.length}, (span){0, before}));
    }
    view l11 = view_rows(l, 0, l.cols.length);
    batch->square =
        view_local(l.rows.procs == 1 ? l11 : dlai_transpose_panel(lu->updater.c, &lu->top, l11, l.cols));
}

/* U12 = L11^-1 (P A)12, and A22 -= L21 U12, on some of the columns beyond the panel. */
static void update(void *context, const panel *p, span cols) {
    lu_plan *lu = context;
    view a2 = view_spans(lu->a, (span){p->cols.start, lu->a.rows.length}, cols);
    int64_t width = span_length(p->cols), rows = a2.rows.length;
    block u12 = dlai_swap_and_solve(&lu->updater, swaps_of(lu, p->cols), p->square, a2);
    dlai_gemm_polling(lu->updater.c, -1, view_local(view_rows(p->body, width, rows)), u12, 1,
                      view_local(view_rows(a2, width, rows)));
}

/* Each panel of L gets all later swaps as one permutation, which reads a column once and not once a panel. A
 * step. */
static void swap_rows_of_l(call *c, const lu_plan *lu, span done) {
    int64_t rows = lu->a.rows.length;
    int32_t *destinations = dlai_call_scratch(c, rows, sizeof *destinations);
    row_exchange moves = dlai_row_exchange_plan(c, lu->a, rows, lu->width, false);
    if (call_prepares(c) || lu->a.rows.me < 0)
        return;
    order_reset(destinations, rows);
    for (int64_t i = done.end - 1; i >= done.start; i--)
        order_swap(destinations, i, lu->pivots[i]);
    for (span cols = {0, done.start}; cols.end < done.end; cols = panel_from(lu->a, cols.end, lu->width)) {
        for (int64_t i = max64(cols.start, done.start); i < cols.end; i++)
            order_swap(destinations, i, lu->pivots[i]);
        block l = view_local(view_cols(lu->a, cols.start, cols.end));
        if (l.cols == 0)
            continue;
        dlai_rows_route(&moves, lu->a.rows, rows, NULL, destinations);
        dlai_rows_permute(&moves, l);
    }
}

static void eliminate(call *c, lu_plan *lu, workload kind, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    USE_DEVICE(c, dlai_factor_flops(lu->a, kind), &lu->a);
    view a = lu->a, top = a;
    widths most = dlai_factor_widths(a, kind, so_far);
    lu->width = most.panel;
    top.cols = grid_whole_axis(a.grid, most.batch > most.panel && a.rows.procs > 1 ? most.batch : 0);
    lu->panel = dlai_panel_plan(c, a, most.panel, kind == WORKLOAD_TOURNAMENT);
    lu->updater = dlai_updater_plan(c, a, most.batch);
    lu->top = dlai_transposer_plan(c, top, most.batch);
    pipeline_steps steps = {factor_panel,
                            receive_pivots,
                            join,
                            update,
                            .sends_pivots = true,
                            .sends_square = true,
                            .sends_diagonal_block = true};
    dlai_pipeline(c, a, most, &steps, lu, so_far);
}

void dlai_lu_blocked(call *c, view original, bool tournament, int32_t *pivots, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    workload kind = tournament ? WORKLOAD_TOURNAMENT : WORKLOAD_LU;
    relayout layout = dlai_factor_layout(c, original, kind, so_far);
    lu_plan lu = {.a = layout.working, .pivots = pivots};
    int64_t start = so_far->done;
    eliminate(c, &lu, kind, so_far);
    swap_rows_of_l(c, &lu, (span){start, so_far->done});
    dlai_factor_layout_store(c, layout, so_far, -1);
    dlai_relayout_tell(c, layout, block_of_indices(pivots, diagonal_length(original)));
}
