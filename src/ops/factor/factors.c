/* The fronts that all factorizations share. */
#include "ops/factor/factors.h"

#include "core/runtime.h"
#include "dist/operands.h"
#include "dist/relay.h"
#include "dist/transfer.h"
#include "ops/matrix/diagonal.h"
#include <inttypes.h>

static bool factors_are_valid(const dla_factors *f) {
    return f && f->tag == FACTORS_TAG;
}

static bool check_method(call *c, dla_method method, const dla_factor_options *options) {
    if (dlai_check_choice(c, "method", (int)method, DLA_LU, DLA_QR_PIVOTED) && method != DLA_LU)
        return dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED, "this version provides only DLA_LU");
    return options ? dlai_check_reserved(c, "the options", options->reserved, sizeof options->reserved)
                   : call_ok(c);
}

static dla_factors *allocate_factors(call *c, dla_matrix *a, const factorization *method) {
    int64_t pivot_bytes = diagonal_length(a->view) * (int64_t)sizeof(int32_t);
    dla_factors *f = dlai_call_allocate(c, 1, (int64_t)sizeof *f + pivot_bytes);
    if (f) {
        f->tag = FACTORS_TAG;
        f->method = method;
        dlai_matrix_share(&f->matrix, a, a->view);
    }
    return f;
}

dla_status dla_factor(dla_matrix *a, dla_method method, const dla_factor_options *options,
                      dla_factors **factors) {
    call c;
    dla_factors *made = NULL;
    if (BEGIN_WITH(&c, {"a", a}) && check_method(&c, method, options) &&
        dlai_check_pointer(&c, "factors", factors))
        made = allocate_factors(&c, a, &dlai_lu);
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

static const dla_matrix *factors_operand(const dla_factors *f) {
    static const dla_matrix invalid = {0};
    return !f ? NULL : factors_are_valid(f) ? &f->matrix : &invalid;
}

static bool check_usable(call *c, const dla_factors *f) {
    if (f->watch.overwritten)
        return dlai_fail(&c->failure, DLA_ERR_STALE,
                         "the factors' matrix has been written to since dla_factor()");
    if (dlai_check_square(c, "the factored matrix", f->matrix.view) && f->zero_pivot >= 0)
        return dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, f->zero_pivot, f->zero_pivot,
                            "the matrix is singular: pivot %" PRId64 " is zero", f->zero_pivot);
    return call_ok(c);
}

static bool check_right_hand_sides(call *c, view a, view b, view x) {
    return dlai_check_size(c, "b", b, a.rows.length, b.cols.length) &&
           dlai_check_size(c, "x", x, a.rows.length, b.cols.length) &&
           dlai_check_apart(c, "the factors", view_local(a), "x", view_local(x)) &&
           (views_identical(b, x) || dlai_check_apart(c, "b", view_local(b), "x", view_local(x)));
}

dla_status dla_solve(const dla_factors *factors, dla_op op, const dla_matrix *b, dla_matrix *x) {
    call c;
    job *work = NULL;
    relaid solution = {0};
    if (BEGIN_WITH(&c, {"factors", factors_operand(factors)}, {"b", b}, {"x", x}) &&
        dlai_check_op(&c, "op", op) && check_usable(&c, factors) &&
        check_right_hand_sides(&c, factors->matrix.view, b->view, x->view)) {
        dlai_transfer_prepare(&c, b->view.type, b->view.type);
        solution = dlai_relay_prepare(&c, x->view);
        work = factors->method->prepare_solve(&c, factors, op, solution.working);
    }
    if (dlai_agree_to_write(&c, x)) {
        view_copy(&c, b->view, solution.working);
        job_run(work);
        dlai_relay_store(&c, &solution);
    }
    return dlai_call_end(&c);
}

dla_status dla_factors_pivots(const dla_factors *factors, int64_t *pivots) {
    call c;
    dlai_call_begin_local(&c, __func__);
    int64_t count = dlai_check_matrix(&c, "factors", factors_operand(factors))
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
