#include "ops/eigen/working.h"

#include "core/settings.h"
#include "core/spectral.h"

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

static double largest_part(const call *c, const scaled_copy *s) {
    block mine = view_local(s->to);
    double largest = 0;
    for (int64_t j = 0; j < mine.cols && !isnan(largest); j++) {
        span rows = region_local_rows(s->part, s->to, j);
        double part = spectral_kernels_of(mine.type)->largest_part(
            block_part(mine, rows.start, j, rows.end - rows.start, 1));
        largest = part <= largest ? largest : part;
    }
    dlai_comm_allreduce(c->comm, REDUCE_MAX, DLA_F64, &largest, 1);
    return largest;
}

bool dlai_scaled_copy_run(call *c, scaled_copy *s) {
    enum { HARMLESS = 8 };
    job_run(s->copy);
    if (s->part.kind != REGION_ALL)
        dlai_make_diagonal_real(s->to);
    double largest = largest_part(c, s);
    if (!isfinite(largest))
        return fail_overflow(c);
    int limit = type_is_single(s->to.type) ? 120 : 1000; /* the factor must be a normal number */
    int exponent = largest > 0 ? ilogb(largest) : 0;
    if (exponent < -HARMLESS || exponent > HARMLESS) {
        s->exponent = (int)max64(-limit, min64(limit, exponent));
        dlai_region_scale(s->part, ldexp(1, -s->exponent), s->to);
    }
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
