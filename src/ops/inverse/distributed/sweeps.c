/* Each step goes down the diagonal once. A block's panels are still untouched when the block before it is
 * worked on, so they travel meanwhile. */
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
    void (*step)(struct sweep *self, const view *panels, span diagonal);
    int sides; /* with 2, the transpose has a panel too */
    spread panels[2][2], solution;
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
static void invert_step(sweep *s, const view *panels, span diagonal) {
    view panel = panels[0];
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
static void square_step(sweep *s, const view *panels, span diagonal) {
    view panel = panels[0];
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

/* U L is the sum of each column of blocks of U times the matching row of L. */
static void multiply_step(sweep *s, const view *panels, span diagonal) {
    span done = {0, diagonal.start};
    view row = panels[0];
    view column = panels[1];
    dlai_gemm_polling(s->c, 1, view_local(view_rows(column, 0, done.end)),
                      block_transpose(view_local(view_rows(row, 0, done.end))), 1,
                      view_local(view_spans(s->a, done, done)));
    dlai_block_trmm((triangle){.unit = false}, 1, view_local(view_rows(column, diagonal.start, diagonal.end)),
                    view_local(view_spans(s->a, diagonal, done)));
    dlai_block_trmm((triangle){.unit = true}, 1, view_local(view_rows(row, diagonal.start, diagonal.end)),
                    block_transpose(view_local(view_spans(s->a, done, diagonal))));
    dlai_block_upper_times_lower(view_local(view_spans(s->a, diagonal, diagonal)));
}

static view side_of(const sweep *s, int side) {
    return side ? view_transpose(s->a) : s->a;
}

static void start_panels(sweep *s, spread *panels, span diagonal) {
    for (int side = 0; side < s->sides && diagonal.start < diagonal.end; side++) {
        view source = s->panel_of(side_of(s, side), diagonal);
        dlai_spread_start(s->c, &panels[side], source, source);
    }
}

static void run(job *self) {
    sweep *s = (sweep *)self;
    dlai_relay_load(s->c, &s->layout);
    span diagonal = block_at_index(s, 0);
    start_panels(s, s->panels[0], diagonal);
    for (int current = 0; diagonal.start < diagonal.end; current = !current) {
        span next = block_at_index(s, diagonal.end);
        view panels[2];
        for (int side = 0; side < s->sides; side++)
            panels[side] = dlai_spread_await(s->c, &s->panels[current][side]);
        start_panels(s, s->panels[!current], next);
        s->step(s, panels, diagonal);
        diagonal = next;
    }
    for (int i = 0; i < 2 * s->sides; i++)
        dlai_spread_finish(s->c, &s->panels[i % 2][i / 2]);
    dlai_spread_finish(s->c, &s->solution);
    dlai_relay_store(s->c, &s->layout);
}

/* `kind` names the panels and the step. */
static sweep *prepare(call *c, view a, sweep kind) {
    sweep *s = dlai_call_scratch(c, 1, sizeof *s);
    if (!s)
        return NULL;
    *s = kind;
    s->job.run = run;
    s->c = c;
    s->layout = dlai_relay_prepare(c, a);
    s->a = s->layout.working;
    int64_t width = a.rows.length;
    for (int side = 0; side < 2; side++) {
        axis x = side_of(s, side).rows;
        width = x.procs > 1 ? min64(width, x.block) : width;
    }
    s->width = min64(dlai_tuning.panel_width, width);
    for (int i = 0; i < 2 * s->sides; i++) {
        view source = side_of(s, (i / 2) != (s->panel_of == row_up_to));
        dlai_spread_prepare(c, &s->panels[i % 2][i / 2], source, source, s->width);
    }
    return s;
}

static job *prepare_trtri(call *c, view l, bool unit) {
    sweep *s = prepare(c, l, (sweep){.unit = unit, .panel_of = column_from, .step = invert_step, .sides = 1});
    if (s)
        dlai_spread_prepare(c, &s->solution, view_transpose(s->a), view_transpose(s->a), s->width);
    return (job *)s;
}

static job *prepare_lauum(call *c, view l) {
    sweep *s = prepare(c, l, (sweep){.panel_of = row_up_to, .step = square_step, .sides = 1});
    if (s)
        s->crossing = dlai_crossing_prepare(c, view_transpose(s->a), s->width);
    return (job *)s;
}

static job *prepare_product(call *c, view a) {
    return (job *)prepare(c, a, (sweep){.panel_of = row_up_to, .step = multiply_step, .sides = 2});
}

const inverse_algorithms dlai_inverse_distributed = {prepare_trtri, prepare_lauum, prepare_product};
