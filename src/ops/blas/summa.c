/* SUMMA: C stays in place. Panels of A are spread along process rows and panels of B along process columns,
 * each while the previous pair is multiplied. */
#include "dist/move/messages.h"
#include "dist/move/spread.h"
#include "dist/move/staircase.h"
#include "ops/blas/methods.h"

typedef struct summa {
    call *c;
    masked_product m;
    int64_t width, steps;
    spread a_panels[2], b_panels[2];
    bool b_from_a; /* every process has all of A's panel, and picks B's out of it */
    block picked_b;
} summa;

/* With a triangular A, the order is such that no earlier step has touched these rows of C. */
static span inner_span(const summa *s, int64_t step) {
    int64_t start = (s->m.of_a.kind == REGION_LOWER ? s->steps - 1 - step : step) * s->width;
    return (span){start, min64(start + s->width, s->m.p.a.cols.length)};
}

static void start_panels(summa *s, int64_t step) {
    const product *p = &s->m.p;
    span inner = inner_span(s, step);
    span rows = region_rows(s->m.of_a, p->a.rows.length, inner);
    dlai_spread_start(s->c, &s->a_panels[step % 2], view_spans(p->a, rows, inner),
                      view_rows(p->c, rows.start, rows.end));
    if (!s->b_from_a)
        dlai_spread_start(s->c, &s->b_panels[step % 2],
                          view_cols(view_transpose(p->b), inner.start, inner.end), view_transpose(p->c));
}

static view pick_b(const summa *s, view a) {
    const product *p = &s->m.p;
    view picked = view_packed(a, p->c.cols, a.cols, s->picked_b);
    a.conjugated = a.conjugated != (p->a.conjugated != p->b.conjugated);
    dlai_pick_owned(picked.rows, view_local(a), view_local(picked));
    return picked;
}

/* For trmm, when B's panel lies in C: it adds to the other rows before it is overwritten. */
static void multiply_in_place(const summa *s, span rows, span inner, block a, block b) {
    const product *p = &s->m.p;
    triangle shape = {s->m.of_a.kind == REGION_LOWER, s->m.edge == EDGE_ONES};
    span others = shape.lower ? (span){inner.end, rows.end} : (span){rows.start, inner.start};
    dlai_gemm_polling(s->c, p->alpha, block_rows(a, others.start - rows.start, others.end - rows.start), b, 1,
                      view_local(view_rows(p->c, others.start, others.end)));
    dlai_block_trmm(shape, p->alpha, block_rows(a, inner.start - rows.start, inner.end - rows.start), b);
}

static void add_triangular(const summa *s, span inner, view a, block b) {
    const product *p = &s->m.p;
    span rows = region_rows(s->m.of_a, p->a.rows.length, inner);
    if (p->b.rows.procs == 1 && views_identical(p->b, p->c)) {
        multiply_in_place(s, rows, inner, view_local(a), b);
        return;
    }
    dlai_block_scale(p->beta, view_local(view_rows(p->c, inner.start, inner.end)));
    dlai_multiply_region(s->c, region_from(s->m.of_a, rows.start, inner.start), s->m.edge, p->alpha, a, b,
                         view_local(view_rows(p->c, rows.start, rows.end)));
}

void dlai_add_panel_product(call *c, const masked_product *m, bool is_first, block a, block b) {
    const product *p = &m->p;
    dla_scalar beta = is_first ? p->beta : 1;
    if (m->of_c.kind != REGION_ALL) {
        dlai_region_scale(m->of_c, beta, p->c);
        dlai_update_region(c, m->of_c, p->alpha, a, b, p->c);
    } else {
        dlai_gemm_polling(c, p->alpha, a, b, beta, view_local(p->c));
    }
}

static void run(summa *s) {
    start_panels(s, 0);
    for (int64_t step = 0; step < s->steps; step++) {
        view a = dlai_spread_await(s->c, &s->a_panels[step % 2]);
        view b = view_transpose(s->b_from_a ? pick_b(s, a) : dlai_spread_await(s->c, &s->b_panels[step % 2]));
        if (step + 1 < s->steps)
            start_panels(s, step + 1);
        if (s->m.of_a.kind != REGION_ALL)
            add_triangular(s, inner_span(s, step), a, view_local(b));
        else
            dlai_add_panel_product(s->c, &s->m, step == 0, view_local(a), view_local(b));
    }
    for (int i = 0; i < 2; i++) {
        dlai_spread_finish(s->c, &s->a_panels[i]);
        dlai_spread_finish(s->c, &s->b_panels[i]);
    }
}

void dlai_product_keeping_c(call *c, const masked_product *m) {
    RELEASE_ON_RETURN(c);
    const product *p = &m->p;
    summa s = {c, *m, .width = min64(dlai_tuning.product_panel, p->a.cols.length)};
    s.steps = ceil_div(p->a.cols.length, s.width);
    s.b_from_a = m->b_mirrors_a && p->c.rows.procs == 1;
    if (s.b_from_a)
        s.picked_b = block_scratch(c, p->b.type, axis_count(p->c.cols), s.width);
    for (int i = 0; i < min64(2, s.steps); i++) {
        dlai_spread_plan(c, &s.a_panels[i], p->a, p->c, s.width);
        if (!s.b_from_a)
            dlai_spread_plan(c, &s.b_panels[i], view_transpose(p->b), view_transpose(p->c), s.width);
    }
    if (call_runs(c))
        run(&s);
}
