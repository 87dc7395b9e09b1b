/* The fronts that all factorizations share. */
#include "ops/factor/factors.h"

#include "core/runtime.h"
#include "core/settings.h"
#include "dist/operands.h"
#include "dist/relay.h"
#include "dist/transfer.h"
#include "ops/band/band.h"
#include "ops/matrix/diagonal.h"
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
        dlai_watch_start(&made->watch, view_local(made->matrix.view));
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

bool dlai_check_not_stale(call *c, const dla_factors *f) {
    if (f->watch.overwritten)
        return dlai_fail(&c->failure, DLA_ERR_STALE,
                         "the factors' matrix has been written to since dla_factor()");
    return call_ok(c);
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

bool dlai_check_solvable(call *c, const dla_factors *f) {
    dlai_call_share(c, "the factors' method", f->kind);
    if (dlai_check_not_stale(c, f) && f->zero_pivot >= 0)
        return dlai_fail_zero_pivot(c, f->zero_pivot);
    return f->method->prepare_least_squares ? call_ok(c)
                                            : dlai_check_square(c, "the factored matrix", f->matrix.view);
}

bool dlai_check_right_hand_sides(call *c, const char *name, view a, view b, view x) {
    return dlai_check_size(c, "b", b, a.rows.length, b.cols.length) &&
           dlai_check_size(c, "x", x, a.cols.length, b.cols.length) &&
           dlai_check_apart(c, name, view_local(a), "x", view_local(x)) &&
           (views_identical(b, x) || dlai_check_apart(c, "b", view_local(b), "x", view_local(x)));
}

typedef struct square_solve {
    job job;
    call *c;
    view b;
    relaid x;
    job *in_place;
} square_solve;

static void solve_square(job *self) {
    const square_solve *plan = (square_solve *)self;
    view_copy(plan->c, plan->b, plan->x.working);
    job_run(plan->in_place);
    dlai_relay_store(plan->c, &plan->x);
}

job *dlai_solve_prepare(call *c, const dla_factors *f, dla_op op, view b, view x) {
    dlai_transfer_prepare(c, b.type, b.type);
    if (f->method->prepare_least_squares)
        return f->method->prepare_least_squares(c, f, op, b, x);
    square_solve *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (square_solve){.job = {solve_square}, .c = c, .b = b, .x = dlai_relay_prepare(c, x)};
    plan->in_place = f->method->prepare_solve(c, f, op, plan->x.working);
    return &plan->job;
}

dla_status dla_solve(const dla_factors *factors, dla_op op, const dla_matrix *b, dla_matrix *x) {
    call c;
    bool valid =
        BEGIN_WITH_BAND(&c, {"factors", dlai_factors_operand(factors)}, {"b", b}, {"x", x}) &&
        dlai_check_op(&c, "op", op) && dlai_check_solvable(&c, factors) &&
        dlai_check_right_hand_sides(&c, "the factors", view_op(op, factors->matrix.view), b->view, x->view);
    job *work;
    call checked = c;
    do
        work = valid ? dlai_solve_prepare(&c, factors, op, b->view, x->view) : NULL;
    while (dlai_agree_or_prepare_again(&c, &checked));
    if (dlai_may_write(&c, x))
        job_run(work);
    return dlai_call_end(&c);
}

void dla_factors_destroy(dla_factors *factors) {
    if (!factors_are_valid(factors))
        return;
    dlai_watch_stop(&factors->watch);
    dlai_matrix_clear(&factors->matrix);
    factors->tag = 0;
    dlai_free(factors);
}
