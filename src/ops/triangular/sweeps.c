/* Each step goes along the diagonal once. A block's panels are still untouched when the block before it is
 * worked on, so they travel meanwhile. */
#include "ops/triangular/sweeps.h"
#include "dist/handles/device.h"
#include "dist/move/relayout.h"
#include "dist/move/spread.h"
#include "dist/move/staircase.h"
#include "dist/move/transposer.h"
#include "ops/blas/substitution.h"

typedef struct sweep {
    call *c;

    view a;
    bool unit;
    bool upwards; /* on an upper triangle, from its last block */
    bool by_rows; /* the first side's panels are rows */
    int64_t width;
    void (*step)(struct sweep *self, const view *panels, span diagonal);
    int sides;   /* with 2, the transpose has a panel too */
    int current; /* of each two buffers */
    spread panels[2][2];
    spread solutions[2];   /* of the inverse */
    transposer transposer; /* of L^H L */
} sweep;

static span before(const sweep *s, span diagonal) {
    return s->upwards ? (span){diagonal.end, s->a.rows.length} : (span){0, diagonal.start};
}

static span after(const sweep *s, span diagonal) {
    return s->upwards ? (span){0, diagonal.start} : (span){diagonal.end, s->a.rows.length};
}

static span joined(span x, span y) {
    return (span){min64(x.start, y.start), max64(x.end, y.end)};
}

static span first_block(const sweep *s, span rest) {
    return span_first(&(triangular_system){.shape.lower = !s->upwards}, rest, s->a.rows, s->a.cols, s->width);
}

/* The local entries of some of a panel's rows, which are numbered as in `all`. */
static block rows_of(view panel, span all, span rows) {
    return view_local(view_rows(panel, rows.start - all.start, rows.end - all.start));
}

static span panel_rows(const sweep *s, span diagonal) {
    return joined(diagonal, after(s, diagonal));
}

/* Finishes the block's row of X, and sends it to the rows after it. */
static void solve_row(sweep *s, view panel, span diagonal, spread *solution) {
    span done = before(s, diagonal), rest = after(s, diagonal);
    block corner = view_local(view_spans(s->a, diagonal, diagonal));
    dlai_block_trsm((triangle){.lower = !s->upwards, .unit = s->unit},
                    rows_of(panel, panel_rows(s, diagonal), diagonal),
                    view_local(view_spans(s->a, diagonal, done)));
    dlai_block_trtri(s->upwards ? block_transpose(corner) : corner, s->unit);
    view solved = view_transpose(view_spans(s->a, diagonal, joined(done, diagonal)));
    if (rest.start < rest.end)
        dlai_spread_start(s->c, solution, solved, solved);
}

static void subtract_row(sweep *s, view panel, view solution, span diagonal, span rows) {
    span done = before(s, diagonal), row = joined(done, diagonal);
    dlai_gemm_polling(s->c, -1, rows_of(panel, panel_rows(s, diagonal), rows),
                      block_transpose(rows_of(solution, row, done)), 1,
                      view_local(view_spans(s->a, rows, done)));
    dlai_block_trmm((triangle){.lower = s->upwards, .unit = s->unit}, -1, rows_of(solution, row, diagonal),
                    block_transpose(view_local(view_spans(s->a, rows, diagonal))));
}

/* Substitution on the identity, whose columns take the place of T's as those are used up. That makes T X - I
 * small, and T is the transpose of what is stored; so it is X T - I that is small there, as from LAPACK and
 * as the diagonal blocks need. The next row is finished first, and travels during the rest. */
static void invert_step(sweep *s, const view *panels, span diagonal) {
    span done = before(s, diagonal), next = first_block(s, after(s, diagonal));
    if (done.start == done.end)
        solve_row(s, panels[0], diagonal, &s->solutions[s->current]);
    if (next.start == next.end)
        return;
    view solution = dlai_spread_await(s->c, &s->solutions[s->current]);
    subtract_row(s, panels[0], solution, diagonal, next);
    solve_row(s, dlai_spread_await(s->c, &s->panels[!s->current][0]), next, &s->solutions[!s->current]);
    subtract_row(s, panels[0], solution, diagonal, after(s, next));
}

/* L^H L is the sum of R^H R over L's rows of blocks R. */
static void square_step(sweep *s, const view *panels, span diagonal) {
    view panel = panels[0];
    span done = {0, diagonal.start};
    view conjugate = view_conjugate(panel);
    view adjoint =
        dlai_transpose_panel(s->c, &s->transposer, conjugate, axis_part(s->a.rows, 0, diagonal.end));
    update_lower(s->c, 1, view_local(view_rows(adjoint, 0, done.end)),
                 block_transpose(view_local(view_rows(panel, 0, done.end))), view_spans(s->a, done, done));
    dlai_block_trmm(UPPER, 1, view_local(view_rows(adjoint, diagonal.start, diagonal.end)),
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
    dlai_block_trmm(UPPER, 1, view_local(view_rows(column, diagonal.start, diagonal.end)),
                    view_local(view_spans(s->a, diagonal, done)));
    dlai_block_trmm(UNIT_UPPER, 1, view_local(view_rows(row, diagonal.start, diagonal.end)),
                    block_transpose(view_local(view_spans(s->a, done, diagonal))));
    dlai_block_upper_times_lower(view_local(view_spans(s->a, diagonal, diagonal)));
}

static view side_of(const sweep *s, int side) {
    return side ? view_transpose(s->a) : s->a;
}

/* The row up to the diagonal block as a column, or the column from that block on. */
static view panel_of(const sweep *s, view a, span diagonal) {
    return s->by_rows ? view_transpose(view_spans(a, diagonal, (span){0, diagonal.end}))
                      : view_spans(a, panel_rows(s, diagonal), diagonal);
}

static void start_panels(sweep *s, spread *panels, span diagonal) {
    for (int side = 0; side < s->sides && diagonal.start < diagonal.end; side++) {
        view source = panel_of(s, side_of(s, side), diagonal);
        dlai_spread_start(s->c, &panels[side], source, source);
    }
}

static void go_along_diagonal(sweep *s) {

    span diagonal = first_block(s, (span){0, s->a.rows.length});
    start_panels(s, s->panels[0], diagonal);
    for (s->current = 0; diagonal.start < diagonal.end; s->current = !s->current) {
        span next = first_block(s, after(s, diagonal));
        view panels[2];
        for (int side = 0; side < s->sides; side++)
            panels[side] = dlai_spread_await(s->c, &s->panels[s->current][side]);
        start_panels(s, s->panels[!s->current], next);
        s->step(s, panels, diagonal);
        diagonal = next;
    }
    for (int i = 0; i < 2 * s->sides; i++)
        dlai_spread_finish(s->c, &s->panels[i % 2][i / 2]);
    for (int i = 0; i < 2; i++)
        dlai_spread_finish(s->c, &s->solutions[i]);
}

/* `s` names the panels and the step. */
static void run_sweep(call *c, view a, sweep s) {
    RELEASE_ON_RETURN(c);
    relayout layout = relayout_of(c, a);
    s.c = c;
    s.a = layout.working;
    USE_DEVICE(c, sweep_flops(a), &s.a);
    s.width = min64(dlai_tuning.inverse_panel, a.rows.length);
    for (int side = 0; side < 2; side++)
        s.width = side_of(&s, side).rows.procs > 1 ? min64(s.width, side_of(&s, side).rows.block) : s.width;
    for (int i = 0; i < 2 * s.sides; i++) {
        view source = side_of(&s, (i / 2) != s.by_rows);
        dlai_spread_plan(c, &s.panels[i % 2][i / 2], source, source, s.width);
    }
    for (int i = 0; i < 2 && s.step == invert_step; i++)
        dlai_spread_plan(c, &s.solutions[i], view_transpose(s.a), view_transpose(s.a), s.width);
    if (s.step == square_step)
        s.transposer = dlai_transposer_plan(c, view_transpose(s.a), s.width);
    if (call_runs(c) && !view_is_empty(a))
        go_along_diagonal(&s);
    dlai_relayout_store(c, layout);
}

void dlai_sweep_trtri(call *c, view l, bool unit) {
    run_sweep(c, l.transposed ? l : view_transpose(l),
              (sweep){.unit = unit, .upwards = !l.transposed, .step = invert_step, .sides = 1});
}

void dlai_sweep_lauum(call *c, view l) {
    run_sweep(c, l, (sweep){.by_rows = true, .step = square_step, .sides = 1});
}

void dlai_sweep_upper_times_lower(call *c, view a) {
    run_sweep(c, a, (sweep){.by_rows = true, .step = multiply_step, .sides = 2});
}
