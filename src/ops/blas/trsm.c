/* The triangular solve for many right-hand sides: B stays in place. At each step a panel of the triangle is
 * spread along B's rows, one process row solves, and all subtract its solution from the rest. */
#include "dist/move/relayout.h"
#include "dist/move/spread.h"
#include "ops/blas/blas.h"
#include "ops/blas/substitution.h"

typedef struct substitution {
    call *c;
    triangular_system s;

    int64_t width;
    spread panels[2], solution;
} substitution;

static span block_in(const substitution *plan, span rest) {
    return span_first(&plan->s, rest, plan->s.b.rows, plan->s.b.rows, plan->width);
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

/* X1 = T11^-1 B1, and B2 -= T21 X1. */
static void substitute(substitution *plan, view panel, span diagonal) {
    const triangular_system *s = &plan->s;
    int64_t top = panel_rows(s, diagonal).start;
    span rest = span_after(s, diagonal);
    view solved = view_rows(s->b, diagonal.start, diagonal.end);
    dlai_block_trsm(s->shape, view_local(view_rows(panel, diagonal.start - top, diagonal.end - top)),
                    view_local(solved));
    if (rest.start == rest.end)
        return;
    dlai_spread_start(plan->c, &plan->solution, view_transpose(solved), view_transpose(s->b));
    block solution = block_transpose(view_local(dlai_spread_await(plan->c, &plan->solution)));
    dlai_gemm_polling(plan->c, -1, view_local(view_rows(panel, rest.start - top, rest.end - top)), solution,
                      1, view_local(view_rows(s->b, rest.start, rest.end)));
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
    substitution plan = {c, {shape, t, b}, .width = min64(dlai_tuning.trsm_panel, t.rows.length)};
    for (int i = 0; i < 2; i++)
        dlai_spread_plan(c, &plan.panels[i], t, b, plan.width);
    dlai_spread_plan(c, &plan.solution, view_transpose(b), view_transpose(b), plan.width);
    if (call_runs(c))
        run(&plan);
    dlai_relayout_store(c, layout);
}

void dlai_trsm(call *c, triangle shape, view t, view b) {
    if (view_is_empty(b) || views_on_one_process(t, b)) {
        if (call_runs(c))
            dlai_block_trsm(shape, view_local(t), view_local(b));
    } else if (b.cols.length <= min64(dlai_tuning.few_columns, t.rows.length / 4)) {
        dlai_trsm_few(c, &(triangular_system){shape, t, b});
    } else {
        solve_many(c, shape, t, b);
    }
}
