/* Solving with the factors of any method. */
#include "dist/handles/operands.h"
#include "dist/move/relayout.h"
#include "dist/move/transfer.h"
#include "ops/factor/factors.h"
#include "ops/shared/scan.h"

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
    relayout x;
    job *in_place;
} square_solve;

static void solve_square(job *self) {
    const square_solve *plan = (square_solve *)self;
    view_copy(plan->c, plan->b, plan->x.working);
    job_run(plan->in_place);
    dlai_relayout_store(plan->c, &plan->x);
}

job *dlai_solve_prepare(call *c, const dla_factors *f, dla_op op, view b, view x) {
    dlai_transfer_prepare(c, b.type, b.type);
    if (f->method->prepare_least_squares)
        return f->method->prepare_least_squares(c, f, op, b, x);
    square_solve *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (square_solve){.job = {solve_square}, .c = c, .b = b, .x = dlai_relayout_plan(c, x)};
    plan->in_place = f->method->prepare_solve(c, f, op, plan->x.working);
    return &plan->job;
}

bool dlai_check_independent(call *c, const dla_factors *f) {
    if (!call_ok(c) || !f->method->check_independent || f->independent)
        return call_ok(c);
    call before = *c;
    f->method->check_independent(c, f);
    dlai_call_release_since(c, &before);
    ((dla_factors *)f)->independent = call_ok(c);
    return call_ok(c);
}

dla_status dla_solve(const dla_factors *factors, dla_op op, const dla_matrix *b, dla_matrix *x) {
    call c;
    bool valid =
        BEGIN_WITH_BAND(&c, {"factors", dlai_factors_operand(factors)}, {"b", b}, {"x", x}) &&
        dlai_check_op(&c, "op", op) && dlai_check_solvable(&c, factors) &&
        dlai_check_right_hand_sides(&c, "the factors", view_op(op, factors->matrix.view), b->view, x->view) &&
        check_finite(&c, "b", b->view);
    job *work;
    call checked = c;
    do
        work = valid ? dlai_solve_prepare(&c, factors, op, b->view, x->view) : NULL;
    while (dlai_agree_or_prepare_again(&c, &checked));
    if (dlai_check_independent(&c, factors) && dlai_may_write(&c, x)) {
        job_run(work);
        dlai_agree_on_range(&c, "the solution", region_all(), x->view);
    }
    return dlai_call_end(&c);
}
