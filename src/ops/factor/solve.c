/* Solving with the factors of any method. */
#include "dist/handles/operands.h"
#include "dist/move/relayout.h"
#include "dist/move/slab.h"
#include "ops/factor/fronts.h"
#include "ops/shared/scan.h"
#include "ops/shared/storage.h"

bool dlai_check_solvable(call *c, const dla_factors *f) {
    dlai_call_share(c, "the factors' method", f->kind);
    dlai_call_share(c, "the factors' rank", f->rank);
    dlai_call_share(c, "whether the factors have been solved with", f->rows != NULL);
    if (dlai_check_not_stale(c, f) && f->zero_pivot >= 0)
        return dlai_fail_zero_pivot(c, f->zero_pivot);
    return method_of(f)->least_squares ? call_ok(c)
                                       : dlai_check_square(c, "the factored matrix", f->matrix.view);
}

bool dlai_check_right_hand_sides(call *c, const char *name, view a, view b, view x) {
    return dlai_check_size(c, "b", b, a.rows.length, b.cols.length) &&
           dlai_check_size(c, "x", x, a.cols.length, b.cols.length) &&
           dlai_check_apart(c, name, view_local(a), "x", view_local(x)) &&
           (views_identical(b, x) || dlai_check_apart(c, "b", view_local(b), "x", view_local(x)));
}

void dlai_solve(call *c, const dla_factors *f, dla_op op, view b, view x) {
    RELEASE_ON_RETURN(c);
    if (method_of(f)->least_squares) {
        method_of(f)->least_squares(c, f, op, b, x);
        return;
    }
    if (view_is_slab(x)) {
        method_of(f)->solve(c, f, op, x);
        return;
    }
    relayout layout = dlai_relayout_plan(c, x);
    view_copy(c, b, layout.working);
    method_of(f)->solve(c, f, op, layout.working);
    dlai_relayout_store(c, layout);
}

bool dlai_check_independent(call *c, const dla_factors *f) {
    if (method_of(f)->check_independent && !f->independent)
        method_of(f)->check_independent(c, f);
    if (call_runs(c) && call_ok(c))
        ((dla_factors *)f)->independent = true;
    return call_ok(c);
}

dla_status dla_solve(const dla_factors *factors, dla_op op, const dla_matrix *b, dla_matrix *x) {
    call c;
    if (BEGIN_WITH_ANY(&c, {"factors", dlai_factors_operand(factors)}, {"b", b}, {"x", x}) &&
        dlai_check_op(&c, "op", op) && dlai_check_solvable(&c, factors) &&
        dlai_check_right_hand_sides(&c, "the factors", view_op(op, factors->matrix.view), b->view, x->view))
        check_finite(&c, "b", b->view);
    while (dlai_next_pass(&c)) {
        if (dlai_check_independent(&c, factors) && dlai_may_write(&c, x)) {
            dlai_solve(&c, factors, op, b->view, x->view);
            dlai_agree_on_range(&c, "the solution", region_all(), x->view);
        }
    }
    return dlai_call_end(&c);
}
