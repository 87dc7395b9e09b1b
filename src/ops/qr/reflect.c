/* Applies reflectors a panel at a time. Each panel is spread while the previous one is applied. */
#include "dist/handles/device.h"
#include "dist/handles/stages.h"
#include "dist/move/messages.h"
#include "dist/move/spread.h"
#include "ops/qr/panel.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"

block_reflector dlai_block_reflector(axis rows, block mine, block t, block room) {
    block top = block_reshape(room, axis_local(rows, mine.cols), mine.cols);
    block_copy(block_rows(mine, 0, top.rows), top);
    for (int64_t j = 0; j < top.cols; j++) {
        dlai_block_fill(block_part(top, 0, j, axis_local(rows, j), 1), 0);
        if (axis_owns(rows, j))
            dlai_block_set(top, axis_local(rows, j), j, 1);
    }
    return (block_reflector){top, block_rows(mine, top.rows, mine.rows), t};
}

void dlai_form_t(comm peers, const block_reflector *h, block tau) {
    dlai_block_fill(h->t, 0);
    dlai_block_rank_update(true, false, 1, block_adjoint(h->top), NULL, 1, h->t);
    dlai_block_rank_update(true, false, 1, block_adjoint(h->below), NULL, 1, h->t);
    sum_across(peers, h->t);
    dlai_block_gram_to_t(tau, h->t);
}

/* W = V^H C, W = op(T) W, and C -= V W. While Q is being formed, C is the identity in the panel's rows and
 * columns. */
static void reflect(call *c, const block_reflector *h, bool adjoint, bool forms_q, view target, block room) {
    block mine = view_local(target);
    if (mine.cols == 0)
        return;
    block top = block_rows(mine, 0, h->top.rows);
    block below = block_rows(mine, h->top.rows, mine.rows);
    /* The BLAS is faster when W's long side runs down memory, but has no conjugate that is not transposed. */
    block w = type_is_complex(mine.type) ? block_reshape(room, h->t.rows, mine.cols)
                                         : block_transpose(block_reshape(room, mine.cols, h->t.rows));
    int64_t own = forms_q ? axis_local(target.cols, h->t.cols) : mine.cols, rest = forms_q ? own : 0;
    dlai_block_gemm(1, block_adjoint(h->top), block_cols(top, 0, own), 0, block_cols(w, 0, own));
    dlai_gemm_polling(c, 1, block_adjoint(h->below), block_cols(below, rest, mine.cols), !forms_q,
                      block_cols(w, rest, mine.cols));
    sum_across(row_peers(target), w);
    dlai_block_trmm((triangle){.lower = adjoint}, 1, adjoint ? block_adjoint(h->t) : h->t, w);
    dlai_block_gemm(-1, h->top, w, 1, top);
    dlai_gemm_polling(c, -1, h->below, w, 1, below);
}

void dlai_block_reflect(call *c, const block_reflector *h, bool adjoint, view target, block room) {
    reflect(c, h, adjoint, false, target, room);
}

typedef struct reflect_plan {
    call *c;
    view v, target;
    block tau;
    bool adjoint;
    bool forms_q; /* the target is the identity, whose zeros are skipped */
    int64_t width;
    spread panels[2];
    block straightened; /* for a panel that is transposed or conjugated */
    block top, t, products;
} reflect_plan;

static int64_t step_count(const reflect_plan *plan) {
    return view_is_empty(plan->target) ? 0 : ceil_div(plan->tau.rows, plan->width);
}

static span columns_at(const reflect_plan *plan, int64_t step) {
    int64_t start = plan->width * (!plan->adjoint ? step_count(plan) - 1 - step : step);
    return (span){start, min64(start + plan->width, plan->tau.rows)};
}

static void start_panel(reflect_plan *plan, int64_t step) {
    if (step >= step_count(plan))
        return;
    span cols = columns_at(plan, step);
    span rows = {cols.start, plan->v.rows.length};
    dlai_spread_start(plan->c, &plan->panels[step % 2], view_spans(plan->v, rows, cols),
                      view_rows(plan->target, rows.start, rows.end));
}

static void apply_panel(reflect_plan *plan, block vectors, span cols, view target) {
    if (vectors.transposed || vectors.conjugated) {
        block straight = block_reshape(plan->straightened, vectors.rows, vectors.cols);
        block_copy(vectors, straight);
        vectors = straight;
    }
    block t = block_reshape(plan->t, vectors.cols, vectors.cols);
    block_reflector h = dlai_block_reflector(target.rows, vectors, t, plan->top);
    dlai_form_t(row_peers(target), &h, block_rows(plan->tau, cols.start, cols.end));
    reflect(plan->c, &h, plan->adjoint, plan->forms_q, target, plan->products);
}

static void run(reflect_plan *plan) {
    view c = plan->target;

    start_panel(plan, 0);
    for (int64_t step = 0; step < step_count(plan); step++) {
        block vectors = view_local(dlai_spread_await(plan->c, &plan->panels[step % 2]));
        double done = (double)step / (double)step_count(plan);
        if (!call_proceeds(plan->c, done * done))
            break;
        start_panel(plan, step + 1);
        span cols = columns_at(plan, step);
        view target = view_spans(c, (span){cols.start, c.rows.length},
                                 (span){plan->forms_q ? cols.start : 0, c.cols.length});
        if (axis_count(target.cols) > 0)
            apply_panel(plan, vectors, cols, target);
    }
    for (int i = 0; i < 2; i++)
        dlai_spread_finish(plan->c, &plan->panels[i]);
}

/* Forming T costs as much as applying the panel to a quarter of its width in columns. The more process rows,
 * the more a wide panel saves in sums. */
static void apply(reflect_plan plan) {
    call *c = plan.c;
    RELEASE_ON_RETURN(c);
    USE_DEVICE(c, 2 * product_flops(plan.target, plan.tau.rows), &plan.target, &plan.v);
    view target = plan.target;
    int64_t worthwhile =
        round_up(target.cols.length / target.cols.procs / max64(4, 13 - target.rows.procs) + 1,
                 dlai_tuning.smallest_block);
    if (target.cols.procs == 1 && target.rows.procs > 1) /* every rank multiplies all columns by T */
        worthwhile = min64(
            worthwhile, round_up(target.rows.length / target.rows.procs / 4 + 1, dlai_tuning.smallest_block));
    int64_t width = plan.width =
        max64(1, min64(plan.tau.rows, min64(worthwhile, dlai_tuning.reflector_panel)));
    for (int i = 0; i < 2; i++)
        dlai_spread_plan(c, &plan.panels[i], plan.v, target, width);
    if (plan.v.transposed || plan.v.conjugated)
        plan.straightened = panel_scratch(c, target.type, axis_count(target.rows), width);
    plan.top = block_scratch(c, target.type, width, width);
    plan.t = block_scratch(c, target.type, width, width);
    plan.products = panel_scratch(c, target.type, width, axis_count(target.cols));
    if (call_runs(c))
        run(&plan);
}

/* Q^T is the adjoint of conj(Q). */
void dlai_reflect(call *c, dla_op op, view v, block tau, view target) {
    apply((reflect_plan){c, op == DLA_TRANS ? view_conjugate(v) : v, target,
                         op == DLA_TRANS ? block_conjugate(tau) : tau, .adjoint = op != DLA_NO_TRANS});
}

/* Later reflectors change none of these columns. */
void dlai_form_q(call *c, view v, block tau, view q) {
    dlai_set_identity(c, q);
    apply((reflect_plan){c, v, q, block_rows(tau, 0, min64(tau.rows, q.cols.length)), .forms_q = true});
}
