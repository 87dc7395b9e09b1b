/* Solving with band factors: each part takes its rows of the right-hand sides, wherever they lie. */
#include "ops/band/factors.h"
#include "ops/band/slab.h"

typedef struct band_solve {
    job job;
    const band_factors *factors;
    band_route route;
    bool conjugating;
    view x;
    slab slabs[2]; /* by space */
    block mine, border, fronts, message;
} band_solve;

static void conjugate_if_needed(const band_solve *plan, space in) {
    block rows = block_rows(plan->mine, 0, slab_rows(&plan->slabs[in]));
    if (plan->conjugating)
        block_copy(block_transpose(block_adjoint(rows)), rows);
}

static void solve(job *self) {
    const band_solve *plan = (band_solve *)self;
    const band_factors *f = plan->factors;
    band_route route = plan->route;
    if (view_is_empty(plan->x))
        return;
    dlai_slab_load(&plan->slabs[route.up], endpoint_on_grid(plan->x), plan->mine);
    if (f->shape.part >= 0) {
        conjugate_if_needed(plan, route.up);
        dlai_band_part_up(f, route.up, plan->mine, plan->border);
        dlai_band_solve_tree(f, route, plan->border, plan->fronts, plan->message.data);
        dlai_band_part_down(f, route.down, plan->mine, plan->border);
        conjugate_if_needed(plan, route.down);
    }
    dlai_slab_store(&plan->slabs[route.down], 1, plan->mine, 0, endpoint_on_grid(plan->x));
}

/* The first part works in place if its rows are there already, as those of one column often are. */
static block room_for_rows(call *c, const band *shape, view x, int64_t rows) {
    block local = view_local(x);
    if (shape->part == 0 && !x.transposed && local.cols == x.cols.length && axis_local(x.rows, rows) == rows)
        return block_rows(local, 0, rows);
    return block_scratch(c, x.type, rows, x.cols.length);
}

/* A transpose is the adjoint between two conjugations. */
job *dlai_band_prepare_solve(call *c, const dla_factors *factors, dla_op op, view x) {
    const band_factors *f = band_factors_of(factors);
    band_solve *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    band_route route = {f->definite || op != DLA_NO_TRANS ? UNKNOWNS : EQUATIONS,
                        f->definite || op == DLA_NO_TRANS ? UNKNOWNS : EQUATIONS};
    *plan = (band_solve){{solve}, f, route, op == DLA_TRANS && type_is_complex(x.type), .x = x};
    plan->slabs[EQUATIONS] = dlai_slab_prepare(c, &f->shape, band_row_cut(&f->shape));
    plan->slabs[UNKNOWNS] = dlai_slab_prepare(c, &f->shape, (cut){f->shape.n, f->after, f->after});
    int64_t rows = max64(slab_rows(&plan->slabs[route.up]), slab_rows(&plan->slabs[route.down]));
    plan->mine = room_for_rows(c, &f->shape, x, rows);
    plan->border = block_scratch(c, x.type, border_size(f), x.cols.length);
    plan->message = block_scratch(c, x.type, border_size(f), x.cols.length);
    plan->fronts = block_scratch(c, x.type, 3 * separator_width(f) * f->merge_count, x.cols.length);
    return &plan->job;
}
