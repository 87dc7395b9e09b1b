/* The inner-product form, for a long inner dimension: that is dealt over all processes, a stretch at a time.
 * Each forms a whole partial C, and these are added up at the end. */
#include "core/settings.h"
#include "dist/move/staircase.h"
#include "dist/move/transfer.h"
#include "ops/blas/methods.h"

/* A, or B's transpose. */
typedef struct side {
    view whole;
    char *buffer; /* NULL if it already lies as wanted */
} side;

typedef struct inner_product {
    job job;
    call *c;
    masked_product m;
    dla_grid line; /* a grid's processes as one row; good for transfers only */
    dla_grid *grid;
    axis inner; /* over `grid`, which is the line or an operand's */
    int64_t stretch;
    side a, b;
    view sum;
    job *delivery;
} inner_product;

static block local_share(const inner_product *s, const side *x, int64_t start) {
    view part = view_cols(x->whole, start, min64(start + s->stretch, s->inner.length));
    if (!x->buffer)
        return view_local(part);
    view dealt = view_packed(part, grid_whole_axis(s->grid, part.rows.length),
                             axis_part(s->inner, start, part.cols.length), x->buffer);
    dealt.grid = s->grid;
    view_copy(s->c, part, dealt);
    return view_local(dealt);
}

static void run(job *self) {
    const inner_product *s = (inner_product *)self;
    block sum = view_local(s->sum);
    dlai_block_fill(sum, 0);
    for (int64_t start = 0; start < s->inner.length; start += s->stretch) {
        block a = local_share(s, &s->a, start);
        block b = block_transpose(local_share(s, &s->b, start));
        dlai_update_region(s->c, s->m.of_c, 1, a, b, s->sum);
    }
    const dla_grid *grid = s->sum.grid;
    dlai_comm_reduce(grid->peers[OVER_ROWS], 0, REDUCE_SUM, sum.type, sum.data, sum.rows * sum.cols);
    if (grid->me[OVER_ROWS] == 0)
        dlai_comm_reduce(grid->peers[OVER_COLS], 0, REDUCE_SUM, sum.type, sum.data, sum.rows * sum.cols);
    job_run(s->delivery);
}

/* Each process's share of a stretch: about two square panels' worth of the larger operand. */
static int64_t share_of_stretch(view c) {
    int64_t width = dlai_tuning.product_panel;
    return max64(width, 2 * width * width / max64(c.rows.length, c.cols.length));
}

/* Follows an operand that needs no moving, if its blocks are fine enough to share out every stretch. Returns
 * the grid whose processes do the work. */
static dla_grid *deal_inner_dimension(inner_product *s, view a, view b) {
    int64_t width = share_of_stretch(s->m.p.c);
    view model = columns_are_whole(a) ? a : b;
    if (columns_are_whole(model) && model.cols.block <= width) {
        s->grid = model.grid;
        s->inner = model.cols;
        return model.grid;
    }
    dla_grid *grid = s->m.p.c.grid;
    s->line = (dla_grid){.group = grid->group, .positions = grid->positions};
    dlai_grid_arrange(&s->line, 1, grid_positions(grid));
    s->grid = &s->line;
    s->inner = grid_axis(s->grid, OVER_COLS, a.cols.length,
                         min64(width, ceil_div(a.cols.length, grid_positions(grid))), 0);
    return grid;
}

static side prepare_side(const inner_product *s, view whole) {
    if (whole.grid == s->grid && columns_are_whole(whole) && axis_aligned(whole.cols, s->inner))
        return (side){whole, NULL};
    return (side){whole,
                  block_scratch(s->c, whole.type, whole.rows.length, s->stretch / s->inner.procs).data};
}

job *dlai_product_inner(call *c, const masked_product *m) {
    const product *p = &m->p;
    inner_product *s = dlai_call_scratch(c, 1, sizeof *s);
    if (!s)
        return NULL;
    *s = (inner_product){.job = {run}, .c = c, .m = *m};
    view model = p->c;
    model.grid = deal_inner_dimension(s, p->a, view_transpose(p->b));
    s->stretch = round_up(min64(share_of_stretch(p->c), axis_largest_count(s->inner)), s->inner.block) *
                 s->inner.procs;
    s->a = prepare_side(s, p->a);
    s->b = prepare_side(s, view_transpose(p->b));
    s->sum = view_scratch(c, model, grid_whole_axis(model.grid, p->c.rows.length),
                          grid_whole_axis(model.grid, p->c.cols.length));
    view total = s->sum;
    total.rows = grid_axis_at(model.grid, OVER_ROWS, p->c.rows.length, 0);
    total.cols = grid_axis_at(model.grid, OVER_COLS, p->c.cols.length, 0);
    s->delivery = dlai_add_prepare(c, m->of_c, p->alpha, total, p->beta, p->c);
    return &s->job;
}
