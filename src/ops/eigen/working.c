#include "ops/eigen/working.h"

#include "core/settings.h"
#include "ops/algorithms.h"
#include "ops/shared/scan.h"

view dlai_working_matrix(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols) {
    int procs = (int)max64(grid->procs[OVER_ROWS], grid->procs[OVER_COLS]);
    return view_scratch(c, (view){.type = type, .grid = grid},
                        grid_axis(grid, OVER_ROWS, rows, dlai_preferred_block(rows, procs), 0),
                        grid_axis(grid, OVER_COLS, cols, dlai_preferred_block(cols, procs), 0));
}

void dlai_scaled_copy_prepare(call *c, scaled_copy *s, bool hermitian, view from, view to) {
    *s = (scaled_copy){.to = to, .part = hermitian ? region_triangle(true) : region_all()};
    s->copy = dlai_add_prepare(c, s->part, 1, from, 0, to);
}

static bool fail_overflow(call *c) {
    return dlai_fail(&c->failure, DLA_ERR_RANGE, "the spectrum overflows; scale the matrix down");
}

bool dlai_scaled_copy_run(call *c, scaled_copy *s) {
    job_run(s->copy);
    if (s->part.kind != REGION_ALL)
        dlai_make_diagonal_real(s->to);
    double largest = dlai_largest_part(c, s->part, s->to);
    if (!isfinite(largest))
        return fail_overflow(c);
    int limit = type_is_single(s->to.type) ? 120 : 1000; /* the factor must be a normal number */
    s->exponent = largest > 0 ? (int)max64(-limit, ilogb(largest) - working_exponent(s->to.type)) : 0;
    dlai_region_scale(s->part, ldexp(1, -s->exponent), s->to);
    return true;
}

bool dlai_unscale(call *c, const scaled_copy *s, int64_t count, double *values) {
    for (int64_t i = 0; i < count; i++) {
        values[i] = ldexp(values[i], s->exponent);
        if (!isfinite(values[i]))
            return fail_overflow(c);
    }
    return true;
}
