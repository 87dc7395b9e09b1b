/* Solving with band factors: each part takes its rows of the right-hand sides, wherever they lie. */
#include "dist/move/slab.h"
#include "ops/band/factors.h"

/* The first part works in place if its rows are there already, as those of one column often are. */
static block room_for_rows(call *c, const band *shape, view x, int64_t rows) {
    block local = view_local(x);
    if (shape->part == 0 && !x.transposed && local.cols == x.cols.length && axis_local(x.rows, rows) == rows)
        return block_rows(local, 0, rows);
    return block_scratch(c, x.type, rows, x.cols.length);
}

/* A transpose is the adjoint between two conjugations. */
void dlai_band_solve(call *c, const dla_factors *factors, dla_op op, view x) {
    RELEASE_ON_RETURN(c);
    const band_factors *f = band_factors_of(factors);
    band_route route = {f->definite || op != DLA_NO_TRANS ? UNKNOWNS : EQUATIONS,
                        f->definite || op == DLA_NO_TRANS ? UNKNOWNS : EQUATIONS};
    slab slabs[] = {[EQUATIONS] = dlai_slab_plan(c, &f->shape, band_row_cut(&f->shape)),
                    [UNKNOWNS] = dlai_slab_plan(c, &f->shape, (cut){f->shape.n, f->after, f->after})};
    int64_t given = slab_rows(&slabs[route.up]), found = slab_rows(&slabs[route.down]);
    block mine = room_for_rows(c, &f->shape, x, max64(given, found));
    block border = block_scratch(c, x.type, border_size(f), x.cols.length);
    block message = block_scratch(c, x.type, border_size(f), x.cols.length);
    block fronts = block_scratch(c, x.type, 3 * separator_width(f) * f->merge_count, x.cols.length);
    if (call_prepares(c) || view_is_empty(x))
        return;
    dlai_slab_load(&slabs[route.up], dlai_slab_end(&slabs[route.up], x), mine);
    if (f->shape.part >= 0) {
        conjugate_in_place(block_rows(mine, 0, op == DLA_TRANS ? given : 0));
        dlai_band_part_up(f, route.up, mine, border);
        dlai_band_solve_tree(f, route, border, fronts, message);
        dlai_band_part_down(f, route.down, mine, border);
        conjugate_in_place(block_rows(mine, 0, op == DLA_TRANS ? found : 0));
    }
    dlai_slab_store(&slabs[route.down], 1, mine, 0, dlai_slab_end(&slabs[route.down], x));
}
