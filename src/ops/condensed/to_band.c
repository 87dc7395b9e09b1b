/* The first of two stages: reduction to a band that is one block wide, by the QR factorizations of panels and
 * matrix products. */
#include "dist/handles/region.h"

#include "dist/handles/device.h"
#include "dist/move/messages.h"
#include "dist/move/staircase.h"
#include "dist/move/transposer.h"
#include "ops/condensed/reduction.h"
#include "ops/qr/panel.h"

typedef struct band_reducer {
    call *c;
    int64_t width;
    int64_t padding[2]; /* by the direction of a panel's rows, as is the next */
    block trees[2];
    block message;  /* T, followed by [V W] by local row */
    block products; /* by local column */
    block y, small; /* [W V]^H by local column */
    transposer transposer;
} band_reducer;

/* Factors a panel in place, and gives each process T and its rows of V. */
static block_reflector factor_panel(const band_reducer *b, view panel, block tau) {
    ON_HOST_UNTIL_RETURN();
    block room = b->message, t = block_take(&room, b->width, b->width);
    block v = block_reshape(room, axis_count(panel.rows), b->width);
    if (axis_owns(panel.cols, 0)) {
        view copy = view_packed((view){.type = panel.type, .grid = panel.grid}, panel.rows, panel.cols, v);
        block_copy(view_local(panel), v);
        /* A tree could give a deficient panel's reflectors entries in the padding. */
        copy.rows.length = max64(b->width, copy.rows.length - b->padding[copy.rows.over]);
        if (!dlai_panel_qr_by_gram(b->trees[panel.rows.over], copy, t))
            dlai_panel_qr(b->trees[panel.rows.over], copy, t);
        block_copy(v, view_local(panel));
        block_reflector h = dlai_block_reflector(panel.rows, v, t, b->small);
        block_copy(h.top, block_rows(v, 0, h.top.rows));
    }
    replicate(col_peers(panel), axis_owner(panel.cols, 0),
              block_reshape(b->message, b->width + v.rows, b->width));
    block_copy(block_diagonal(t), tau);
    return (block_reflector){block_rows(v, 0, 0), v, t};
}

static view along_rows(view a, block mine) {
    return view_packed(a, a.rows, grid_whole_axis(a.grid, mine.cols), mine);
}

/* W = A V. The stored triangle gives one part by row and one by column. */
static void multiply(band_reducer *b, view a, block v, block v_cols, block w) {
    block across = block_reshape(b->products, v_cols.rows, b->width);
    block w_cols = block_transpose(block_reshape(b->transposer.result, b->width, v_cols.rows));
    dlai_block_fill(w, 0);
    dlai_block_fill(across, 0);
    dlai_multiply_region(b->c, region_strict(false), EDGE_AS_STORED, 1, view_adjoint(a), v, across);
    block_copy(across, w_cols);
    dlai_multiply_region(b->c, region_triangle(true), EDGE_REAL_PARTS, 1, a, v_cols, w);
    dlai_add_transposed(&b->transposer, w_cols, a.cols, along_rows(a, w));
    sum_across(col_peers(a), w);
}

/* With W = A V T - V T^H V^H A V T / 2, the reflection of both sides is A - V W^H - W V^H. */
static void reflect_both_sides(band_reducer *b, block_reflector h, view a) {
    block v = h.below, x = block_reshape(v, v.rows, 2 * b->width), w = block_cols(x, b->width, x.cols);
    block y = block_cols(b->y, 0, axis_count(a.cols)), v_adjoint = block_rows(y, b->width, y.rows);
    block_copy(adjoint_along_cols(b->c, &b->transposer, along_rows(a, v), a.cols), v_adjoint);
    multiply(b, a, v, block_adjoint(v_adjoint), w);
    block_trmm_right(UPPER, 1, h.t, w);
    dlai_block_gemm(1, block_adjoint(v), w, 0, b->small);
    sum_across(row_peers(a), b->small);
    dlai_block_trmm(LOWER, -0.5, block_adjoint(h.t), b->small);
    dlai_block_gemm(1, v, b->small, 1, w);
    block_copy(adjoint_along_cols(b->c, &b->transposer, along_rows(a, w), a.cols),
               block_rows(y, 0, b->width));
    update_lower(b->c, -1, x, y, a);
}

static void hermitian_step(band_reducer *b, view a, block tau) {
    span first = {0, b->width}, rest = rows_after(a, first);
    if (span_length(rest) > 0)
        reflect_both_sides(b, factor_panel(b, view_spans(a, rest, first), tau), view_spans(a, rest, rest));
}

static void eliminate_columns(const band_reducer *b, view a, block tau) {
    block_reflector h = factor_panel(b, view_cols(a, 0, b->width), tau);
    dlai_block_reflect(b->c, &h, true, view_cols(a, b->width, a.cols.length), b->products);
}

/* The right side's reflectors are the conjugates of those that eliminate the transpose's columns. */
static void two_sided_step(const band_reducer *b, view a, block tau) {
    eliminate_columns(b, a, column_at(tau, LEFT_SIDE));
    if (a.cols.length > b->width)
        eliminate_columns(b, view_transpose(view_cols(a, b->width, a.cols.length)),
                          column_at(tau, RIGHT_SIDE));
    conjugate_in_place(column_at(tau, RIGHT_SIDE));
}

static void run(band_reducer *b, const condensation *p) {
    view a = p->padded;
    dlai_block_fill(view_local(view_rows(a, p->a.rows.length, a.rows.length)), 0);
    dlai_block_fill(view_local(view_cols(a, p->a.cols.length, a.cols.length)), 0);
    for (int64_t first = 0; first < a.cols.length && proceeds_at(b->c, a, first); first += b->width) {
        view rest = view_spans(a, (span){first, a.rows.length}, (span){first, a.cols.length});
        block tau = block_rows(p->tau, first, first + b->width);
        if (a.rows.me >= 0 && p->bidiagonal)
            two_sided_step(b, rest, tau);
        else if (a.rows.me >= 0)
            hermitian_step(b, rest, tau);
    }
    dlai_tell_idle_ranks(b->c, a.grid, p->tau);
}

void dlai_reduce_to_band(call *c, const condensation *problem) {
    RELEASE_ON_RETURN(c);
    view a = problem->padded;
    USE_DEVICE(c, (problem->bidiagonal ? 4 : 2) * elimination_flops(a.rows.length, a.cols.length), &a);
    int64_t width = problem->width, longer = max64(axis_count(a.rows), axis_count(a.cols));
    band_reducer b = {c,
                      width,
                      {a.rows.length - problem->a.rows.length, a.cols.length - problem->a.cols.length},
                      .message = panel_scratch(c, a.type, width + 2 * longer, width)};
    for (direction over = OVER_ROWS; over <= (problem->bidiagonal ? OVER_COLS : OVER_ROWS); over++)
        b.trees[over] = dlai_panel_tree_scratch(c, over == OVER_ROWS ? a : view_transpose(a), width);
    b.products = panel_scratch(c, a.type, width, longer);
    b.small = block_scratch(c, a.type, width, width);
    if (!problem->bidiagonal) {
        b.y = panel_scratch(c, a.type, 2 * width, axis_count(a.cols));
        b.transposer = dlai_transposer_plan(c, a, width);
    }
    if (call_runs(c))
        run(&b, problem);
}
