#include "ops/krylov/dealt.h"

#include "dist/handles/operands.h"
#include "dist/handles/subgrid.h"
#include "dist/move/messages.h"
#include "ops/factor/fronts.h"
#include "ops/shared/weights.h"

dealing dlai_dealing(call *c, dla_grid *grid, int64_t order, const slab *rows) {
    if (rows)
        return (dealing){c, rows, .rows = slab_rows(rows)};
    dla_grid *column = dlai_subgrid(c, grid, grid_positions(grid), 1);
    axis x = grid_axis(column, OVER_ROWS, order, max64(1, ceil_div(order, grid_positions(column))), 0);
    return (dealing){c, .shape = {.grid = column, .rows = x}, .rows = axis_count(x)};
}

static view as_view(const dealing *d, block mine) {
    return view_packed((view){.type = mine.type, .grid = d->shape.grid}, d->shape.rows,
                       grid_axis_at(d->shape.grid, OVER_COLS, mine.cols, 0), mine);
}

void dlai_deal(const dealing *d, view from, block to) {
    if (view_is_slab(from))
        block_copy(slab_local(from), to);
    else if (d->slab)
        dlai_slab_load(d->slab, endpoint_on_grid(from), to);
    else
        view_copy(d->c, from, as_view(d, to));
}

void dlai_collect(const dealing *d, block from, view to) {
    if (view_is_slab(to))
        block_copy(from, slab_local(to));
    else if (d->slab)
        dlai_slab_store(d->slab, 1, from, 0, endpoint_on_grid(to));
    else
        view_copy(d->c, as_view(d, from), to);
}

bool dlai_check_preconditioner(call *c, const char *name, const dla_factors *f, dla_type type,
                               int64_t order) {
    if (!dlai_admit_operand(c, (operand){name, dlai_factors_operand(f)}, true))
        return false;
    dlai_call_share(c, "the factors' method", f->kind);
    if (type_is_complex(f->matrix.view.type) && !type_is_complex(type))
        return REFUSE(c, "%s is complex, but the system is real", name);
    return dlai_check_size(c, name, f->matrix.view, order, order) && dlai_check_not_stale(c, f);
}

/* Real factors take a complex column's real and imaginary parts side by side. */
static int64_t parts_for(const dla_factors *f, dla_type type) {
    return 1 + (type_is_complex(type) && !type_is_complex(f->matrix.view.type));
}

preconditioner dlai_preconditioner_plan(const dealing *d, const dla_factors *f, dla_type type,
                                        int64_t width) {
    call *c = d->c;
    view a = f->matrix.view;
    int64_t parts = parts_for(f, type);
    preconditioner p = {d, f, 1, .spread = view_scratch_on(c, a.grid, a.type, a.rows.length, parts * width)};
    p.converted = block_scratch(c, a.type, d->rows, parts * width);
    p.scales = dlai_call_scratch(c, width, sizeof *p.scales);
    dlai_transfer_prepare(c, a.type, a.type);
    return p;
}

/* Blocks have up to 32 columns, which may be two parts each, or else all of them. */
void dlai_preconditioner_prepare(const preconditioner *p) {
    int64_t width = p->spread.cols.length;
    for (int64_t cols = 1; cols <= width; cols = cols < 64 || cols == width ? cols + 1 : width) {
        view part = view_cols(p->spread, 0, cols);
        dlai_solve(p->dealing->c, p->f, DLA_NO_TRANS, part, part);
        dlai_solve(p->dealing->c, p->f, DLA_CONJ_TRANS, part, part);
    }
}

static void convert(block wide, block narrow, bool back) {
    if (narrow.cols == wide.cols)
        dlai_block_convert(back ? narrow : wide, back ? wide : narrow);
    for (int64_t j = 0; j < narrow.cols && narrow.cols > wide.cols && wide.rows > 0; j++) {
        block part = block_transpose(column_parts(column_at(wide, j / 2), j % 2));
        block column = block_reshape(column_at(narrow, j), 1, narrow.rows);
        dlai_block_convert(back ? column : part, back ? part : column);
    }
}

static void find_scales(const preconditioner *p, block x) {
    for (int64_t j = 0; j < x.cols; j++)
        p->scales[j] = dlai_block_largest_part(column_at(x, j));
    max_across(p->dealing->c->comm, block_of_doubles(p->scales, x.cols));
    for (int64_t j = 0; j < x.cols; j++)
        p->scales[j] = power_of_two(ilogb(p->size) + ilogb(scale_for(p->scales[j])));
}

void dlai_precondition(const preconditioner *p, dla_op op, block x, block y) {
    block converted = block_cols(p->converted, 0, parts_for(p->f, x.type) * x.cols);
    view spread = view_cols(p->spread, 0, converted.cols);
    bool narrows = type_is_single(converted.type) && !type_is_single(x.type);
    if (narrows) {
        find_scales(p, x);
        dlai_block_weigh(x, (weighting){NULL, p->scales}, false, y);
    }
    convert(narrows ? y : x, converted, false);
    dlai_collect(p->dealing, converted, spread);
    dlai_solve(p->dealing->c, p->f, op, spread, spread);
    dlai_deal(p->dealing, spread, converted);
    convert(y, converted, true);
    for (int64_t j = 0; j < y.cols && narrows; j++)
        dlai_block_scale(1 / p->scales[j], column_at(y, j));
}
