/* The inverse from factors. */
#include "dist/handles/operands.h"
#include "dist/move/transfer.h"
#include "ops/cholesky/cholesky.h"
#include "ops/factor/fronts.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/storage.h"

static void solve_for_identity(call *c, const dla_factors *f, const dla_matrix *result) {
    RELEASE_ON_RETURN(c);
    view x = result->view;
    view solution = views_identical(f->matrix.view, x) ? view_scratch(c, x, x.rows, x.cols) : x;
    dlai_set_identity(c, solution);
    dlai_solve(c, f, DLA_NO_TRANS, solution, solution);
    view_copy(c, solution, x);
}

static bool check_invertible(call *c, const dla_factors *f, view x) {
    view a = f->matrix.view;
    return dlai_check_solvable(c, f) && dlai_check_square(c, "the factored matrix", a) &&
           dlai_check_full_rank(c, f) && dlai_check_size(c, "x", x, a.rows.length, a.cols.length) &&
           (views_identical(a, x) || dlai_check_apart(c, "the factors", view_local(a), "x", view_local(x)));
}

static bool check_packed_result(call *c, const dla_factors *f, const dla_matrix *x) {
    bool suits = f->kind == DLA_CHOLESKY ? is_hermitian_in(x->view.type, x->form)
                                         : f->kind == DLA_TRIANGULAR && !is_mirrored(x->form);
    if (matrix_is_packed(x) && !suits)
        return REFUSE(c, "a packed x must be Hermitian for DLA_CHOLESKY, or triangular for DLA_TRIANGULAR");
    return dlai_check_stored_triangle(c, "x", x, f->options.triangle);
}

static dla_status invert(const char *name, const dla_factors *f, dla_matrix *x, bool half) {
    call c;
    if (BEGIN_WITH_PACKED(&c, name, 3, {"factors", dlai_factors_operand(f)}, {"x", x}) &&
        check_invertible(&c, f, x->view) && check_packed_result(&c, f, x) && half && f->kind != DLA_CHOLESKY)
        REFUSE(&c, "it takes DLA_CHOLESKY's factors; dla_inverse() takes any");
    while (dlai_next_pass(&c)) {
        if (!dlai_check_independent(&c, f) || !dlai_may_write(&c, x))
            continue;
        (half                   ? dlai_cholesky_invert_triangle
         : method_of(f)->invert ? method_of(f)->invert
                                : solve_for_identity)(&c, f, x);
        dlai_agree_on_range(&c, "the inverse",
                            entries_region(x, f->kind == DLA_CHOLESKY ? factors_region(f) : region_all()),
                            matrix_entries(x));
    }
    return dlai_call_end(&c);
}

dla_status dla_inverse(const dla_factors *factors, dla_matrix *x) {
    return invert(__func__, factors, x, false);
}

dla_status dla_inverse_triangle(const dla_factors *factors, dla_matrix *x) {
    return invert(__func__, factors, x, true);
}
