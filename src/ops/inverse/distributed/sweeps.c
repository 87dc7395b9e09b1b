/* Both steps go down the diagonal once. Each block's panel is still untouched when the block before it is
 * worked on, so it travels meanwhile. */
#include "core/settings.h"
#include "dist/crossing.h"
#include "dist/relay.h"
#include "dist/spread.h"
#include "dist/staircase.h"
#include "ops/inverse/inverse.h"

typedef struct sweep {
    job job;
    call *c;
    relaid layout;
    view a;
    bool unit;
    int64_t width;
    view (*panel_of)(view a, span diagonal);
    void (*step)(struct sweep *self, view panel, span diagonal);
    spread panels[2], solution;
    crossing crossing;
} sweep;

static span block_at_index(const sweep *s, int64_t start) {
    return (span){start, min64(start + s->width,
                               min64(axis_run_end(s->a.rows, start), axis_run_end(s->a.cols, start)))};
}

static view column_from(view a, span diagonal) {
    return view_spans(a, (span){diagonal.start, a.rows.length}, diagonal);
}

/* As a column. */
static view row_up_to(view a, span diagonal) {
    return view_transpose(view_spans(a, diagonal, (span){0, diagonal.end}));
}

/* Forward substitution on the identity, whose columns take the place of L's as those are used up. */
static void invert_step(sweep *s, view panel, span diagonal) {
    span done = {0, diagonal.start};
    span rest = {diagonal.end, s->a.rows.length};
    int64_t width = diagonal.end - diagonal.start;
    triangle shape = {.lower = true, .unit = s->unit};
    dlai_block_trsm(shape, view_local(view_rows(panel, 0, width)),
                    view_local(view_spans(s->a, diagonal, done)));
    dlai_block_trtri(view_local(view_spans(s->a, diagonal, diagonal)), s->unit);
    if (rest.start == rest.end)
        return;
    view row = row_up_to(s->a, diagonal);
    dlai_spread_start(s->c, &s->solution, row, row);
    view solution = dlai_spread_await(s->c, &s->solution);
    dlai_gemm_polling(s->c, -1, view_local(view_rows(panel, width, panel.rows.length)),
                      block_transpose(view_local(view_rows(solution, 0, done.end))), 1,
                      view_local(view_spans(s->a, rest, done)));
    shape.lower = false;
    dlai_block_trmm(shape, -1, view_local(view_rows(solution, diagonal.start, diagonal.end)),
                    block_transpose(view_local(view_spans(s->a, rest, diagonal))));
}

/* L^H L is the sum of R^H R over L's rows of blocks R. */
static void square_step(sweep *s, view panel, span diagonal) {
    span done = {0, diagonal.start};
    view conjugate = view_transpose(view_op(DLA_CONJ_TRANS, panel));
    view adjoint = dlai_cross(s->c, &s->crossing, conjugate, axis_part(s->a.rows, 0, diagonal.end));
    dlai_update_lower(s->c, 1, view_local(view_rows(adjoint, 0, done.end)),
                      block_transpose(view_local(view_rows(panel, 0, done.end))),
                      view_spans(s->a, done, done));
    dlai_block_trmm((triangle){.lower = false}, 1,
                    view_local(view_rows(adjoint, diagonal.start, diagonal.end)),
                    view_local(view_spans(s->a, diagonal, done)));
    dlai_block_lauum(view_local(view_spans(s->a, diagonal, diagonal)));
}

static void start_panel(sweep *s, spread *panel, span diagonal) {
    view source = s->panel_of(s->a, diagonal);
    if (diagonal.start < diagonal.end)
        dlai_spread_start(s->c, panel, source, source);
}

static void run(job *self) {
    sweep *s = (sweep *)self;
    dlai_relay_load(s->c, &s->layout);
    span diagonal = block_at_index(s, 0);
    start_panel(s, &s->panels[0], diagonal);
    for (int current = 0; diagonal.start < diagonal.end; current = !current) {
        span next = block_at_index(s, diagonal.end);
        view panel = dlai_spread_await(s->c, &s->panels[current]);
        start_panel(s, &s->panels[!current], next);
        s->step(s, panel, diagonal);
        diagonal = next;
    }
    dlai_spread_finish(s->c, &s->panels[0]);
    dlai_spread_finish(s->c, &s->panels[1]);
    dlai_spread_finish(s->c, &s->solution);
    dlai_relay_store(s->c, &s->layout);
}

static job *prepare(call *c, view l, bool inverting, bool unit) {
    sweep *s = dlai_call_scratch(c, 1, sizeof *s);
    if (!s)
        return NULL;
    *s = (sweep){.job = {run}, .c = c, .layout = dlai_relay_prepare(c, l), .unit = unit};
    s->a = s->layout.working;
    s->width = min64(dlai_tuning.panel_width, l.rows.length);
    s->panel_of = inverting ? column_from : row_up_to;
    s->step = inverting ? invert_step : square_step;
    view turned = view_transpose(s->a);
    view source = inverting ? s->a : turned;
    for (int i = 0; i < 2; i++)
        dlai_spread_prepare(c, &s->panels[i], source, source, s->width);
    if (inverting)
        dlai_spread_prepare(c, &s->solution, turned, turned, s->width);
    else
        s->crossing = dlai_crossing_prepare(c, turned, s->width);
    return &s->job;
}

static job *prepare_trtri(call *c, view l, bool unit) {
    return prepare(c, l, true, unit);
}

static job *prepare_lauum(call *c, view l) {
    return prepare(c, l, false, false);
}

const inverse_algorithms dlai_inverse_distributed = {prepare_trtri, prepare_lauum};
