/* The fronts that all factorizations share. */
#include "ops/factor/factors.h"

#include "core/runtime.h"
#include "core/settings.h"
#include "dist/handles/operands.h"
#include "dist/move/relayout.h"
#include "ops/band/band.h"
#include "ops/shared/diagonal.h"
#include <inttypes.h>

static const factorization *const methods[] = {[DLA_LU] = &dlai_lu,
                                               [DLA_CHOLESKY] = &dlai_cholesky,
                                               [DLA_CHOLESKY_PIVOTED] = &dlai_cholesky_pivoted,
                                               [DLA_LDLT] = &dlai_ldlt,
                                               [DLA_LDLH] = &dlai_ldlh,
                                               [DLA_QR] = &dlai_qr,
                                               [DLA_QR_PIVOTED] = &dlai_qr_pivoted,
                                               [DLA_TRIANGULAR] = &dlai_triangular};

bool dlai_check_tolerance(call *c, double tolerance) {
    if (!(tolerance >= 0))
        return REFUSE(c, "the tolerance is %g; it must be at least 0", tolerance);
    return dlai_check_scalar(c, "tolerance", tolerance, DLA_F64);
}

static bool check_method(call *c, view a, dla_method kind, const dla_factor_options *options) {
    if (!dlai_check_choice(c, "method", (int)kind, DLA_LU, DLA_TRIANGULAR))
        return false;
    dlai_call_share(c, "restore", options->restore != 0);
    dlai_call_share(c, "has_tolerance", options->has_tolerance);
    return dlai_check_choice(c, "triangle", (int)options->triangle, DLA_LOWER, DLA_UPPER) &&
           dlai_check_tolerance(c, options->tolerance) &&
           dlai_check_reserved(c, "the options", options->reserved, sizeof options->reserved) &&
           (kind == DLA_LU || method_is_qr(kind) || dlai_check_square(c, "a", a));
}

dla_factors *dlai_factors_allocate(call *c, const dla_matrix *a, dla_method kind,
                                   const dla_factor_options *options) {
    view v = a->view;
    dla_factor_options chosen = options ? *options : (dla_factor_options){0};
    chosen.triangle = chosen.triangle ? chosen.triangle : DLA_LOWER;
    chosen.has_tolerance = chosen.has_tolerance || chosen.tolerance != 0;
    if (matrix_band(a))
        return check_method(c, v, kind, &chosen) ? dlai_band_factors_allocate(c, a, kind, &chosen) : NULL;
    int64_t steps = diagonal_length(v);
    int64_t head_bytes =
        round_up((int64_t)sizeof(dla_factors) + v.cols.length * (int64_t)sizeof(int32_t), 64);
    dla_factors *f = check_method(c, v, kind, &chosen)
                         ? dlai_call_allocate(c, 1, head_bytes + steps * type_size(v.type))
                         : NULL;
    if (f) {
        *f = (dla_factors){FACTORS_TAG, kind, methods[kind], chosen, .zero_pivot = -1, .rank = steps};
        f->scalars = block_packed(v.type, (char *)f + head_bytes, steps, 1);
        dlai_matrix_share(&f->matrix, a, v);
        f->matrix.lent = true;
    }
    return f;
}

dla_status dlai_factors_deliver(call *c, dla_factors *made, bool complete, dla_factors **result) {
    if (complete) {
        made->zero_pivot = call_ok(c) ? -1 : c->failure.col;
        dlai_factors_guard(made);
    } else {
        dla_factors_destroy(made);
    }
    if (result)
        *result = complete ? made : NULL;
    return dlai_call_end(c);
}

bool dlai_factor_run(call *c, dla_matrix *overwritten, job *work) {
    if (!dlai_may_write(c, overwritten))
        return false;
    dlai_progress("factor", 0);
    job_run(work);
    bool finished = dlai_call_agree(c) || c->failure.status == DLA_ERR_SINGULAR;
    if (finished)
        dlai_progress("factor", 1);
    return finished;
}

dla_status dla_factor(dla_matrix *a, dla_method method, const dla_factor_options *options,
                      dla_factors **factors) {
    call c;
    dla_factors *made = NULL;
    if (BEGIN_WITH_BAND(&c, {"a", a}) && dlai_check_pointer(&c, "factors", factors))
        made = dlai_factors_allocate(&c, a, method, options);
    job *work;
    call checked = c;
    do
        work = made ? made->method->prepare_factor(&c, made) : NULL;
    while (dlai_agree_or_prepare_again(&c, &checked));
    bool finished = dlai_factor_run(&c, method == DLA_TRIANGULAR ? NULL : a, work);
    return dlai_factors_deliver(&c, made, finished, factors);
}

const dla_matrix *dlai_factors_operand(const dla_factors *f) {
    static const dla_matrix invalid = {0};
    return !f ? NULL : factors_are_valid(f) ? &f->matrix : &invalid;
}

bool dlai_call_begin_with_square(call *c, const char *name, const dla_factors *f) {
    if (!dlai_call_begin_with_band(c, name,
                                   (const operand[]){{"factors", dlai_factors_operand(f)}, {NULL, NULL}}))
        return false;
    dlai_call_share(c, "the factors' method", f->kind);
    return dlai_check_not_stale(c, f) && dlai_check_square(c, "the factored matrix", f->matrix.view);
}

view dlai_default_scratch(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols) {
    int procs = (int)max64(grid->procs[OVER_ROWS], grid->procs[OVER_COLS]);
    return view_scratch(c, (view){.type = type, .grid = grid},
                        grid_axis(grid, OVER_ROWS, rows, dlai_preferred_block(rows, procs), 0),
                        grid_axis(grid, OVER_COLS, cols, dlai_preferred_block(cols, procs), 0));
}

bool dlai_fail_zero_pivot(call *c, int64_t index) {
    return dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, index, index,
                        "the matrix is singular: pivot %" PRI_INDEX " is zero", index);
}

bool dlai_check_full_rank(call *c, const dla_factors *f) {
    if (f->rank < diagonal_length(f->matrix.view))
        return dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, f->rank, f->rank,
                            "the matrix is singular: its rank is %" PRId64, f->rank);
    return call_ok(c);
}

void dla_factors_destroy(dla_factors *factors) {
    if (!factors_are_valid(factors))
        return;
    dlai_watch_stop(&factors->watch);
    dlai_matrix_clear(&factors->matrix);
    factors->tag = 0;
    dlai_free(factors);
}
