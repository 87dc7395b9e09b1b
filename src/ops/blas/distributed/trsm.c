/* The triangular solve for many right-hand sides: B stays in place. At each step a panel of the triangle is
 * spread along B's rows, one process row solves, and all subtract its solution from the rest. */
#include "core/settings.h"
#include "dist/move/relayout.h"
#include "dist/move/spread.h"
#include "ops/blas/distributed/substitution.h"
#include "ops/blas/methods.h"

typedef struct substitution {
    job job;
    call *c;
    triangular_system s;
    relayout b;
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

static void run(job *self) {
    substitution *plan = (substitution *)self;
    const triangular_system *s = &plan->s;
    dlai_relayout_load(plan->c, &plan->b);
    dlai_block_scale(s->alpha, view_local(s->b));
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
    dlai_relayout_store(plan->c, &plan->b);
}

job *dlai_trsm_distributed(call *c, const triangular_system *s) {
    int64_t n = s->t.rows.length;
    if (s->b.cols.length <= min64(dlai_tuning.few_columns, n / 4))
        return dlai_trsm_few(c, s);
    substitution *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (substitution){.job = {run}, .c = c, .s = *s, .width = min64(dlai_tuning.trsm_panel, n)};
    plan->b = dlai_relayout_plan(c, s->b);
    view b = plan->s.b = plan->b.working;
    dlai_spread_prepare(c, &plan->panels[0], s->t, b, plan->width);
    dlai_spread_prepare(c, &plan->panels[1], s->t, b, plan->width);
    dlai_spread_prepare(c, &plan->solution, view_transpose(b), view_transpose(b), plan->width);
    return &plan->job;
}
