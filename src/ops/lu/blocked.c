/* Right-looking LU with partial pivoting, a panel of columns at a time:
 *
 *       [ A11 A12 ]   [ L11   ] [ U11 U12           ]
 *     P [ A21 A22 ] = [ L21 I ] [     A22 - L21 U12 ]
 */
#include "dist/move/broadcast.h"
#include "dist/move/relayout.h"
#include "ops/lu/lu.h"
#include "ops/lu/panel.h"
#include "ops/lu/update.h"
#include "ops/shared/order.h"

typedef struct lu_plan {
    view a;
    int32_t *pivots;
    int64_t width;
    election election;
    updater updater;
} lu_plan;

/* P [A11; A21] = [L11; L21] U11. */
static void factor_panel(void *context, panel *p) {
    const lu_plan *lu = context;
    dlai_panel_lu(&lu->election, view_spans(lu->a, (span){p->cols.start, lu->a.rows.length}, p->cols), p);
}

static void receive_pivots(void *context, const panel *p) {
    lu_plan *lu = context;
    for (int64_t i = p->cols.start; i < p->cols.end; i++)
        lu->pivots[i] = (int32_t)p->cols.start + p->pivots[i - p->cols.start];
    dlai_updater_route(&lu->updater, p);
}

/* U12 = L11^-1 (P A)12, and A22 -= L21 U12, on some of the columns beyond the panel. */
static void update(void *context, const panel *p, span cols) {
    lu_plan *lu = context;
    block u12 = dlai_swap_and_solve(&lu->updater, p, view_cols(lu->a, cols.start, cols.end));
    view a22 = view_spans(lu->a, rows_after(lu->a, p->cols), cols);
    dlai_gemm_polling(lu->updater.c, -1, view_local(p->body), u12, 1, view_local(a22));
}

/* Each panel of L gets all later swaps as one permutation, which reads a column once and not once a panel. A
 * step. */
static void swap_rows_of_l(call *c, const lu_plan *lu, span done) {
    int64_t rows = lu->a.rows.length;
    int32_t *destinations = lu->updater.order;
    row_exchange swaps = dlai_row_exchange_plan(c, lu->a, rows, dlai_tuning.permute_width, false);
    if (call_prepares(c) || lu->a.rows.me < 0)
        return;
    for (int64_t i = done.end - 1; i >= done.start; i--)
        order_swap(destinations, i, lu->pivots[i]);
    for (span cols = {0, done.start}; cols.end < done.end; cols = panel_from(lu->a, cols.end, lu->width)) {
        for (int64_t i = max64(cols.start, done.start); i < cols.end; i++)
            order_swap(destinations, i, lu->pivots[i]);
        block l = view_local(view_cols(lu->a, cols.start, cols.end));
        dlai_rows_route(&swaps, 0, l.cols > 0 ? rows : 0, NULL, destinations);
        dlai_rows_permute(&swaps, l);
    }
}

void dlai_lu_blocked(call *c, view original, int32_t *pivots, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    relayout layout = relayout_of(c, original);
    view a = layout.working;
    int64_t start = so_far->done;
    int64_t width = dlai_panel_width(a, dlai_preferred_block(diagonal_length(a), a.rows.procs));
    lu_plan lu = {a, .width = width, .election = dlai_election_plan(c, a.type, width)};
    lu.pivots = pivots;
    lu.updater = dlai_updater_plan(c, a, width);
    pipeline_steps steps = {factor_panel, receive_pivots, update, .sends_pivots = true, .sends_square = true};
    dlai_pipeline(c, a, width, &steps, &lu, so_far);
    swap_rows_of_l(c, &lu, (span){start, so_far->done});
    dlai_relayout_store(c, layout);
}
