/* SUMMA: C stays in place. Panels of A are spread along process rows and panels of B along process columns,
 * each while the previous pair is multiplied. */
#include "core/settings.h"
#include "dist/spread.h"
#include "ops/algorithms.h"

typedef struct summa {
    job job;
    call *c;
    product p;
    int64_t width;
    spread a_panels[2], b_panels[2];
} summa;

static void start_panels(summa *s, int64_t step) {
    const product *p = &s->p;
    int64_t start = step * s->width;
    int64_t end = min64(start + s->width, p->a.cols.length);
    if (start >= end)
        return;
    dlai_spread_start(s->c, &s->a_panels[step % 2], view_cols(p->a, start, end), p->c);
    dlai_spread_start(s->c, &s->b_panels[step % 2], view_cols(view_transpose(p->b), start, end),
                      view_transpose(p->c));
}

static void run(job *self) {
    summa *s = (summa *)self;
    const product *p = &s->p;
    start_panels(s, 0);
    for (int64_t step = 0; step * s->width < p->a.cols.length; step++) {
        block a = view_local(dlai_spread_await(s->c, &s->a_panels[step % 2]));
        block b = block_transpose(view_local(dlai_spread_await(s->c, &s->b_panels[step % 2])));
        start_panels(s, step + 1);
        dlai_gemm_polling(s->c, p->alpha, a, b, step == 0 ? p->beta : 1, view_local(p->c));
    }
    for (int i = 0; i < 2; i++) {
        dlai_spread_finish(s->c, &s->a_panels[i]);
        dlai_spread_finish(s->c, &s->b_panels[i]);
    }
}

job *dlai_gemm_distributed(call *c, const product *p) {
    summa *s = dlai_call_scratch(c, 1, sizeof *s);
    if (!s)
        return NULL;
    *s = (summa){.job = {run}, .c = c, .p = *p, .width = min64(dlai_tuning.panel_width, p->a.cols.length)};
    for (int i = 0; i < 2; i++) {
        dlai_spread_prepare(c, &s->a_panels[i], p->a, p->c, s->width);
        dlai_spread_prepare(c, &s->b_panels[i], view_transpose(p->b), view_transpose(p->c), s->width);
    }
    return &s->job;
}
