/* Applies reflectors a panel at a time. Each panel is spread while the previous one is applied. */
#include "core/settings.h"
#include "dist/move/spread.h"
#include "ops/qr/panel.h"
#include "ops/qr/reflectors.h"

block_reflector dlai_block_reflector(axis rows, block mine, block t, void *room) {
    block top = block_packed(mine.type, room, axis_local(rows, mine.cols), mine.cols);
    block_copy(block_rows(mine, 0, top.rows), top);
    for (int64_t j = 0; j < top.cols; j++) {
        dlai_block_fill(block_part(top, 0, j, axis_local(rows, j), 1), 0);
        if (axis_owns(rows, j))
            dlai_block_set(top, axis_local(rows, j), j, 1);
    }
    return (block_reflector){top, block_rows(mine, top.rows, mine.rows), t};
}

void dlai_block_reflect(call *c, const block_reflector *h, bool adjoint, view target, void *room) {
    block mine = view_local(target);
    if (mine.cols == 0)
        return;
    block top = block_rows(mine, 0, h->top.rows);
    block below = block_rows(mine, h->top.rows, mine.rows);
    /* The BLAS is faster when W's long side runs down memory, but has no conjugate that is not transposed. */
    block w = type_is_complex(mine.type)
                  ? block_packed(mine.type, room, h->t.rows, mine.cols)
                  : block_transpose(block_packed(mine.type, room, mine.cols, h->t.rows));
    dlai_block_gemm(1, block_adjoint(h->top), top, 0, w);
    dlai_gemm_polling(c, 1, block_adjoint(h->below), below, 1, w);
    dlai_comm_allreduce(row_peers(target), REDUCE_SUM, w.type, w.data, w.rows * w.cols);
    dlai_block_trmm((triangle){.lower = adjoint}, 1, adjoint ? block_adjoint(h->t) : h->t, w);
    dlai_block_gemm(-1, h->top, w, 1, top);
    dlai_gemm_polling(c, -1, h->below, w, 1, below);
}

typedef struct reflect_plan {
    job job;
    call *c;
    reflection r; /* from the left, and by Q or Q^H */
    int64_t width;
    spread panels[2];
    char *straightened; /* for a panel that is transposed or conjugated */
    char *top, *t, *products;
} reflect_plan;

static int64_t step_count(const reflect_plan *plan) {
    return view_is_empty(plan->r.c) ? 0 : ceil_div(plan->r.tau.rows, plan->width);
}

static span columns_at(const reflect_plan *plan, int64_t step) {
    int64_t start = plan->width * (plan->r.op == DLA_NO_TRANS ? step_count(plan) - 1 - step : step);
    return (span){start, min64(start + plan->width, plan->r.tau.rows)};
}

static void start_panel(reflect_plan *plan, int64_t step) {
    if (step >= step_count(plan))
        return;
    span cols = columns_at(plan, step);
    span rows = {cols.start, plan->r.v.rows.length};
    dlai_spread_start(plan->c, &plan->panels[step % 2], view_spans(plan->r.v, rows, cols),
                      view_rows(plan->r.c, rows.start, rows.end));
}

static void apply_panel(reflect_plan *plan, block vectors, span cols, view target) {
    if (vectors.transposed || vectors.conjugated) {
        block straight = block_packed(vectors.type, plan->straightened, vectors.rows, vectors.cols);
        block_copy(vectors, straight);
        vectors = straight;
    }
    block t = block_packed(target.type, plan->t, vectors.cols, vectors.cols);
    block_reflector h = dlai_block_reflector(target.rows, vectors, t, plan->top);
    dlai_block_fill(t, 0);
    dlai_block_rank_update(true, false, 1, block_adjoint(h.top), NULL, 1, t);
    dlai_block_rank_update(true, false, 1, block_adjoint(h.below), NULL, 1, t);
    dlai_comm_allreduce(row_peers(target), REDUCE_SUM, t.type, t.data, t.rows * t.cols);
    dlai_block_gram_to_t(block_rows(plan->r.tau, cols.start, cols.end), t);
    dlai_block_reflect(plan->c, &h, plan->r.op != DLA_NO_TRANS, target, plan->products);
}

static void set_identity(view a) {
    dlai_block_fill(view_local(a), 0);
    block entry;
    for (int64_t i = 0; i < min64(a.rows.length, a.cols.length); i++)
        if (view_holds(a, i, i, &entry))
            dlai_block_set(entry, 0, 0, 1);
}

static void run(job *self) {
    reflect_plan *plan = (reflect_plan *)self;
    view c = plan->r.c;
    if (plan->r.forms_q)
        set_identity(c);
    start_panel(plan, 0);
    for (int64_t step = 0; step < step_count(plan); step++) {
        block vectors = view_local(dlai_spread_await(plan->c, &plan->panels[step % 2]));
        start_panel(plan, step + 1);
        span cols = columns_at(plan, step);
        view target = view_spans(c, (span){cols.start, c.rows.length},
                                 (span){plan->r.forms_q ? cols.start : 0, c.cols.length});
        if (axis_count(target.cols) > 0)
            apply_panel(plan, vectors, cols, target);
    }
    for (int i = 0; i < 2; i++)
        dlai_spread_finish(plan->c, &plan->panels[i]);
}

/* C op(Q) is the transpose of op(Q)^T C^T, and Q^T is the adjoint of conj(Q). */
static reflection from_the_left(reflection r) {
    bool right = r.side == DLA_RIGHT;
    if (type_is_complex(r.c.type) && (r.op == DLA_TRANS) != right) {
        r.v.conjugated = !r.v.conjugated;
        r.tau.conjugated = !r.tau.conjugated;
    }
    r.op = (r.op == DLA_NO_TRANS) != right ? DLA_NO_TRANS : DLA_CONJ_TRANS;
    r.c = right ? view_transpose(r.c) : r.c;
    if (r.forms_q) /* later reflectors change none of these columns */
        r.tau.rows = min64(r.tau.rows, r.c.cols.length);
    return r;
}

/* Forming T costs as much as applying the panel to a quarter of its width in columns. */
static int64_t panel_width(const reflection *r) {
    int64_t worthwhile = round_up(r->c.cols.length / r->c.cols.procs / 12 + 1, dlai_tuning.smallest_block);
    return max64(1, min64(r->tau.rows, min64(worthwhile, dlai_tuning.reflector_panel)));
}

job *dlai_reflect_prepare(call *c, const reflection *requested) {
    reflect_plan *plan = dlai_call_zeros(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    reflection r = from_the_left(*requested);
    int64_t width = panel_width(&r);
    *plan = (reflect_plan){.job = {run}, .c = c, .r = r, .width = width};
    for (int i = 0; i < 2; i++)
        dlai_spread_prepare(c, &plan->panels[i], r.v, r.c, width);
    if (r.v.transposed || r.v.conjugated)
        plan->straightened = block_scratch(c, r.c.type, axis_count(r.c.rows), width).data;
    plan->top = block_scratch(c, r.c.type, width, width).data;
    plan->t = block_scratch(c, r.c.type, width, width).data;
    plan->products = block_scratch(c, r.c.type, width, axis_count(r.c.cols)).data;
    return &plan->job;
}
