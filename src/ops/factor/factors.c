/* The fronts that all factorizations share. */
#include "ops/factor/factors.h"

#include "core/runtime.h"
#include "dist/operands.h"
#include "dist/relay.h"
#include "dist/transfer.h"
#include "ops/matrix/diagonal.h"
#include <inttypes.h>

static const factorization *const methods[] = {[DLA_LU] = &dlai_lu,
                                               [DLA_CHOLESKY] = &dlai_cholesky,
                                               [DLA_CHOLESKY_PIVOTED] = &dlai_cholesky_pivoted,
                                               [DLA_LDLT] = &dlai_ldlt,
                                               [DLA_LDLH] = &dlai_ldlh,
                                               [DLA_QR] = &dlai_qr,
                                               [DLA_QR_PIVOTED] = &dlai_qr_pivoted};

static bool check_method(call *c, view a, dla_method kind, const dla_factor_options *options) {
    if (!dlai_check_choice(c, "method", (int)kind, DLA_LU, DLA_QR_PIVOTED))
        return false;
    if (!methods[kind]->prepare_factor)
        return dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED, "this version does not provide the method");
    dlai_call_share(c, "restore", options->restore != 0);
    dlai_call_share(c, "has_tolerance", options->has_tolerance);
    if (!(options->tolerance >= 0))
        return REFUSE(c, "the tolerance is %g; it must be at least 0", options->tolerance);
    return dlai_check_choice(c, "triangle", (int)options->triangle, DLA_LOWER, DLA_UPPER) &&
           dlai_check_scalar(c, "tolerance", options->tolerance, DLA_F64) &&
           dlai_check_reserved(c, "the options", options->reserved, sizeof options->reserved) &&
           (kind == DLA_LU || kind >= DLA_QR || dlai_check_square(c, "a", a));
}

dla_factors *dlai_factors_allocate(call *c, const dla_matrix *a, dla_method kind,
                                   const dla_factor_options *options) {
    view v = a->view;
    dla_factor_options chosen = options ? *options : (dla_factor_options){0};
    chosen.triangle = chosen.triangle ? chosen.triangle : DLA_LOWER;
    chosen.has_tolerance = chosen.has_tolerance || chosen.tolerance != 0;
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
    }
    return f;
}

dla_status dla_factor(dla_matrix *a, dla_method method, const dla_factor_options *options,
                      dla_factors **factors) {
    call c;
    dla_factors *made = NULL;
    if (BEGIN_WITH(&c, {"a", a}) && dlai_check_pointer(&c, "factors", factors))
        made = dlai_factors_allocate(&c, a, method, options);
    job *work = made ? made->method->prepare_factor(&c, made) : NULL;
    bool finished = false;
    if (dlai_agree_to_write(&c, a)) {
        dlai_progress("factor", 0);
        job_run(work);
        finished = dlai_call_agree(&c) || c.failure.status == DLA_ERR_SINGULAR;
    }
    if (finished) {
        made->zero_pivot = call_ok(&c) ? -1 : c.failure.col;
        dlai_watch_start(&made->watch, view_local(a->view));
        dlai_progress("factor", 1);
    } else {
        dla_factors_destroy(made);
    }
    if (factors)
        *factors = finished ? made : NULL;
    return dlai_call_end(&c);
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

static bool check_usable(call *c, const dla_factors *f) {
    dlai_call_share(c, "the factors' method", f->kind);
    if (dlai_check_not_stale(c, f) && f->zero_pivot >= 0)
        return dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, f->zero_pivot, f->zero_pivot,
                            "the matrix is singular: pivot %" PRId64 " is zero", f->zero_pivot);
    return f->method->prepare_least_squares ? call_ok(c)
                                            : dlai_check_square(c, "the factored matrix", f->matrix.view);
}

static bool check_right_hand_sides(call *c, view a, view b, view x) {
    return dlai_check_size(c, "b", b, a.rows.length, b.cols.length) &&
           dlai_check_size(c, "x", x, a.cols.length, b.cols.length) &&
           dlai_check_apart(c, "the factors", view_local(a), "x", view_local(x)) &&
           (views_identical(b, x) || dlai_check_apart(c, "b", view_local(b), "x", view_local(x)));
}

dla_status dla_solve(const dla_factors *factors, dla_op op, const dla_matrix *b, dla_matrix *x) {
    call c;
    job *work = NULL;
    relaid solution = {0};
    bool in_place = false;
    if (BEGIN_WITH(&c, {"factors", dlai_factors_operand(factors)}, {"b", b}, {"x", x}) &&
        dlai_check_op(&c, "op", op) && check_usable(&c, factors) &&
        check_right_hand_sides(&c, view_op(op, factors->matrix.view), b->view, x->view)) {
        const factorization *method = factors->method;
        in_place = !method->prepare_least_squares;
        dlai_transfer_prepare(&c, b->view.type, b->view.type);
        if (in_place)
            solution = dlai_relay_prepare(&c, x->view);
        work = in_place ? method->prepare_solve(&c, factors, op, solution.working)
                        : method->prepare_least_squares(&c, factors, op, b->view, x->view);
    }
    if (dlai_agree_to_write(&c, x)) {
        if (in_place)
            view_copy(&c, b->view, solution.working);
        job_run(work);
        dlai_relay_store(&c, &solution);
    }
    return dlai_call_end(&c);
}

dla_status dla_factors_pivots(const dla_factors *factors, int64_t *pivots) {
    call c;
    dlai_call_begin_local(&c, __func__);
    int64_t count = dlai_check_matrix(&c, "factors", dlai_factors_operand(factors))
                        ? diagonal_length(factors->matrix.view)
                        : 0;
    if (count > 0 && dlai_check_pointer(&c, "pivots", pivots))
        for (int64_t i = 0; i < count; i++)
            pivots[i] = factors->pivots[i];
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
