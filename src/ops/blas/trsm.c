/* The triangular solve for many right-hand sides: B stays in place. At each step a panel of the triangle is
 * spread along B's rows, one process row solves, and all subtract its solution from the rest. */
#include "dist/handles/device.h"
#include "dist/move/relayout.h"
#include "dist/move/spread.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/blas/substitution.h"

typedef struct substitution {
    call *c;
    triangular_system s;

    int64_t width;
    spread panels[2], solution;
    block solutions; /* the transposes of a block's pieces, side by side */
} substitution;

static span block_in(const substitution *plan, span rest) {
    axis rows = plan->s.b.rows, wide = rows;
    wide.block *= max64(1, plan->width / rows.block);
    wide.offset %= rows.block;
    return span_first(&plan->s, rest, wide, wide, plan->width);
}

/* A panel's rows: its diagonal block's, and those after it. */
static span panel_rows(const triangular_system *s, span diagonal) {
    return s->shape.lower ? (span){diagonal.start, s->t.rows.length} : (span){0, diagonal.end};
}

static void start_panel(substitution *plan, spread *panel, span diagonal) {
    span rows = panel_rows(&plan->s, diagonal);
    if (diagonal.start < diagonal.end)
        dlai_spread_start(plan->c, panel, view_spans(plan->s.t, rows, diagonal),
                          view_rows(plan->s.b, rows.start, rows.end));
}

/* B2 -= T21 X1, for some rows of B and some of the diagonal block's unknowns. */
static void subtract(substitution *plan, view panel, span diagonal, span rows, span unknowns,
                     block solution) {
    int64_t top = panel_rows(&plan->s, diagonal).start;
    view t21 = view_part(panel, rows.start - top, unknowns.start - diagonal.start, span_length(rows),
                         span_length(unknowns));
    dlai_gemm_polling(plan->c, -1, view_local(t21), solution, 1,
                      view_local(view_rows(plan->s.b, rows.start, rows.end)));
}

/* X1 = T11^-1 B1, a process row's piece at a time; then one wide update. */
static void substitute(substitution *plan, view panel, span diagonal) {
    const triangular_system *s = &plan->s;
    int64_t top = panel_rows(s, diagonal).start;
    block solution = {0};
    for (span left = diagonal; left.start < left.end;) {
        span piece = span_first(s, left, s->b.rows, s->b.rows, plan->width);
        left = s->shape.lower ? (span){piece.end, left.end} : (span){left.start, piece.start};
        view solved = view_rows(s->b, piece.start, piece.end);
        int64_t first = piece.start - diagonal.start, width = span_length(piece);
        dlai_block_trsm(s->shape, view_local(view_part(panel, piece.start - top, first, width, width)),
                        view_local(solved));
        if (span_length(span_after(s, piece)) == 0)
            return;
        plan->solution.buffer =
            s->b.rows.procs > 1 ? block_cols(plan->solutions, first, first + width) : plan->solutions;
        dlai_spread_start(plan->c, &plan->solution, view_transpose(solved), view_transpose(s->b));
        solution = block_transpose(view_local(dlai_spread_await(plan->c, &plan->solution)));
        subtract(plan, panel, diagonal, left, piece, solution);
    }
    if (s->b.rows.procs > 1)
        solution = block_transpose(block_cols(plan->solutions, 0, span_length(diagonal)));
    subtract(plan, panel, diagonal, span_after(s, diagonal), diagonal, solution);
}

static void run(substitution *plan) {
    const triangular_system *s = &plan->s;

    span diagonal = block_in(plan, (span){0, s->t.rows.length});
    start_panel(plan, &plan->panels[0], diagonal);
    for (int current = 0; diagonal.start < diagonal.end; current = !current) {
        span next = block_in(plan, span_after(s, diagonal));
        view panel = dlai_spread_await(plan->c, &plan->panels[current]);
        start_panel(plan, &plan->panels[!current], next);
        substitute(plan, panel, diagonal);
        diagonal = next;
    }
    dlai_spread_finish(plan->c, &plan->panels[0]);
    dlai_spread_finish(plan->c, &plan->panels[1]);
    dlai_spread_finish(plan->c, &plan->solution);
}

static void solve_many(call *c, triangle shape, view t, view original) {
    RELEASE_ON_RETURN(c);
    relayout layout = relayout_of(c, original);
    view b = layout.working;
    USE_DEVICE(c, product_flops(b, t.rows.length) / 2, &b, &t);
    substitution plan = {c, {shape, t, b}, .width = min64(dlai_tuning.trsm_panel, t.rows.length)};
    for (int i = 0; i < 2; i++)
        dlai_spread_plan(c, &plan.panels[i], t, b, plan.width);
    dlai_spread_plan(c, &plan.solution, view_transpose(b), view_transpose(b), plan.width);
    plan.solutions = plan.solution.buffer;
    if (call_runs(c))
        run(&plan);
    dlai_relayout_store(c, layout);
}

/* Among several ranks, each block of unknowns costs two trees of messages. */
static bool suits_one_rank(view t, view b) {
    prices p = dlai_prices(b.grid, b.type);
    double n = (double)t.rows.length, cols = (double)b.cols.length;
    double alone = product_seconds(&p, n, cols, n) / 2,
           blocks = (double)ceil_div(t.rows.length, t.rows.block);
    double shared = alone / fmin(p.all.members, blocks * blocks) + 2 * blocks * tree_seconds(p.all, 0) +
                    dlai_transfer_seconds(&p, n * cols, 0) / b.cols.procs;
    view whole_t = t, whole_b = b;
    whole_t.rows.procs = whole_t.cols.procs = whole_b.rows.procs = whole_b.cols.procs = 1;
    alone += dlai_copy_seconds(&p, t, whole_t) + 2 * dlai_copy_seconds(&p, b, whole_b);
    return t.grid->group == b.grid->group && !dlai_tuning.keeps_layouts &&
           memory_allows(&b.grid->group->cluster, &p, 2 * n * (n + cols)) &&
           dlai_weigh_choice(alone / WORTH_A_COPY, 1) < dlai_weigh_choice(shared, 2);
}

static void solve_on_one_rank(call *c, triangle shape, view t, view b) {
    RELEASE_ON_RETURN(c);
    view whole_t = dlai_scratch_on_one(c, t), whole_b = dlai_scratch_on_one(c, b);
    view_copy(c, t, whole_t);
    view_copy(c, b, whole_b);
    dlai_trsm(c, shape, whole_t, whole_b);
    view_copy(c, whole_b, b);
}

void dlai_trsm(call *c, triangle shape, view t, view b) {
    RELEASE_ON_RETURN(c);
    USE_DEVICE(c, product_flops(b, t.rows.length) / 2, &b, &t);
    if (view_is_empty(b) || views_on_one_process(t, b)) {
        if (call_runs(c))
            dlai_block_trsm(shape, view_local(t), view_local(b));
    } else if (!t.on_device && suits_one_rank(t, b) && dlai_call_permits_copy(c)) {
        solve_on_one_rank(c, shape, t, b);
    } else if (b.cols.length <= min64(dlai_tuning.few_columns, t.rows.length / 4)) {
        dlai_trsm_few(c, &(triangular_system){shape, t, b});
    } else {
        solve_many(c, shape, t, b);
    }
}
