/* The inner-product form, for a long inner dimension: that is dealt over all processes, a stretch at a time.
 * Each forms a whole partial C, and these are added up at the end. */
#include "dist/handles/subgrid.h"
#include "dist/move/messages.h"
#include "dist/move/staircase.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/blas/methods.h"

/* Each process's share of a stretch: about two square panels' worth of the larger operand. */
static int64_t share_of_stretch(view c) {
    int64_t width = dlai_tuning.product_panel;
    return max64(width, 2 * width * width / max64(c.rows.length, c.cols.length));
}

/* An operand's own layout, if that needs no moving and is fine enough to share out every stretch. Otherwise
 * that of all the grid's processes as one row. */
static view deal_inner_dimension(call *c, const product *p) {
    int64_t width = share_of_stretch(p->c), length = p->a.cols.length;
    view model = columns_are_whole(p->a) ? p->a : view_transpose(p->b);
    if (columns_are_whole(model) && model.cols.block <= width)
        return model;
    model.grid = dlai_subgrid(c, p->c.grid, 1, grid_positions(p->c.grid));
    model.cols = grid_axis(model.grid, OVER_COLS, length,
                           min64(width, ceil_div(length, grid_positions(p->c.grid))), 0);
    dlai_subgrid_connect(c, model.grid);
    return model;
}

/* This process's columns of a stretch of A, or of B's transpose. A step, whose copy the caller releases. */
static block local_share(call *c, view whole, view dealt, span stretch) {
    view part = view_cols(whole, stretch.start, stretch.end);
    if (whole.grid == dealt.grid && columns_are_whole(whole) && axis_aligned(whole.cols, dealt.cols))
        return view_local(part);
    view model = {.type = part.type, .grid = dealt.grid, .transposed = part.transposed};
    axis cols = axis_part(dealt.cols, stretch.start, span_length(stretch));
    view copy = view_packed(model, grid_whole_axis(dealt.grid, part.rows.length), cols,
                            block_scratch(c, part.type, part.rows.length, axis_largest_count(cols)));
    view_copy(c, part, copy);
    return view_local(copy);
}

static void add_stretch(call *c, const masked_product *m, view dealt, span stretch, view sum) {
    RELEASE_ON_RETURN(c);
    block a = local_share(c, m->p.a, dealt, stretch);
    block b = local_share(c, view_transpose(m->p.b), dealt, stretch);
    if (call_runs(c))
        dlai_update_region(c, m->of_c, 1, a, block_transpose(b), sum);
}

void dlai_product_inner(call *c, const masked_product *m) {
    RELEASE_ON_RETURN(c);
    const product *p = &m->p;
    view dealt = deal_inner_dimension(c, p), model = p->c;
    dla_grid *grid = model.grid = dealt.grid;
    axis inner = dealt.cols;
    int64_t stretch =
        round_up(min64(share_of_stretch(p->c), axis_largest_count(inner)), inner.block) * inner.procs;
    view sum = view_scratch(c, model, grid_whole_axis(grid, p->c.rows.length),
                            grid_whole_axis(grid, p->c.cols.length));
    view_fill(c, region_all(), sum, 0);
    for (int64_t start = 0; start < inner.length; start += stretch)
        add_stretch(c, m, dealt, (span){start, min64(start + stretch, inner.length)}, sum);
    if (call_runs(c))
        sum_to(grid->peers[inner.over], 0, view_local(sum));
    sum.rows = grid_axis_at(grid, OVER_ROWS, p->c.rows.length, 0);
    sum.cols = grid_axis_at(grid, OVER_COLS, p->c.cols.length, 0);
    dlai_add(c, m->of_c, p->alpha, sum, p->beta, p->c);
}
