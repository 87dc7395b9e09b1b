/* A stays in place. Some columns of B at a time are spread to match A's columns, and the processes' partial
 * products are added up into C. */
#include "dist/handles/device.h"
#include "dist/move/spread.h"
#include "dist/move/staircase.h"
#include "dist/move/transfer.h"
#include "ops/blas/methods.h"

typedef struct stationary {
    call *c;
    masked_product m;
    int64_t width;
    spread panels[2];
    view sums;
} stationary;

static view strip_of(const stationary *s, view v, int64_t start) {
    return view_cols(v, start, min64(start + s->width, v.cols.length));
}

static void start_panel(stationary *s, spread *panel, int64_t start) {
    if (start < s->m.p.b.cols.length)
        dlai_spread_start(s->c, panel, strip_of(s, s->m.p.b, start), view_transpose(s->m.p.a));
}

static void run(stationary *s) {
    const product *p = &s->m.p;
    start_panel(s, &s->panels[0], 0);
    for (int64_t start = 0, current = 0; start < p->c.cols.length; start += s->width, current = !current) {
        view strip = strip_of(s, p->c, start);
        view sums = view_cols(s->sums, 0, strip.cols.length);
        block b = view_local(dlai_spread_await(s->c, &s->panels[current]));
        start_panel(s, &s->panels[!current], start + s->width);
        dlai_block_fill(view_local(sums), 0);
        dlai_multiply_region(s->c, s->m.of_a, s->m.edge, p->alpha, p->a, b, view_local(sums));
        dlai_block_scale(p->beta, view_local(strip));
        view_add(s->c, 1, sums, 1, strip);
    }
    dlai_spread_finish(s->c, &s->panels[0]);
    dlai_spread_finish(s->c, &s->panels[1]);
}

void dlai_product_keeping_a(call *c, const masked_product *m) {
    RELEASE_ON_RETURN(c);
    const product *p = &m->p;
    int64_t n = p->c.cols.length;
    stationary s = {c, *m, .width = min64(dlai_tuning.product_panel, n)};
    for (int i = 0; i < (n > s.width ? 2 : 1); i++)
        dlai_spread_plan(c, &s.panels[i], p->b, view_transpose(p->a), s.width);
    view model = p->a;
    model.transposed = p->a.conjugated ? !p->a.transposed : n > 1 && p->c.transposed;
    s.sums = view_packed(model, p->a.rows, grid_whole_axis(p->a.grid, s.width),
                         panel_scratch(c, model.type, axis_count(p->a.rows), s.width));
    if (call_runs(c))
        run(&s);
}
