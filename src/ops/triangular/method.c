/* A triangular matrix as its own factor, and its inverse in place. */
#include "ops/shared/method.h"
#include "dist/handles/operands.h"
#include "ops/blas/blas.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/triangular/triangular.h"

static void factor(call *c, factoring *work) {
    if (call_runs(c))
        dlai_check_diagonal_nonzero(c, "the matrix", work->f->matrix.view);
}

static void solve(call *c, const dla_factors *f, dla_op op, view x) {
    bool lower = (f->options.triangle == DLA_LOWER) == (op == DLA_NO_TRANS);
    dlai_trsm(c, lower ? LOWER : UPPER, view_op(op, f->matrix.view), x);
}

static void invert(call *c, const dla_factors *f, view x) {
    dlai_add(c, factors_region(f), 1, f->matrix.view, 0, x);
    view_fill(c, region_strict(f->options.triangle != DLA_LOWER), x, 0);
    dlai_trtri(c, view_as_lower(x, f->options.triangle), false);
}

const factorization dlai_triangular = {
    .factor = factor, .solve = solve, .determinant = dlai_diagonal_determinant, .invert = invert};

dla_status dla_trtri(dla_triangle used_triangle, dla_diagonal diagonal, dla_matrix *a) {
    call c;
    bool lower = used_triangle == DLA_LOWER;
    region used = diagonal == DLA_UNIT ? region_strict(lower) : region_triangle(lower);
    if (BEGIN_WITH(&c, {"a", a}) &&
        dlai_check_choice(&c, "triangle", (int)used_triangle, DLA_LOWER, DLA_UPPER) &&
        dlai_check_choice(&c, "diagonal", (int)diagonal, DLA_NON_UNIT, DLA_UNIT) &&
        dlai_check_square(&c, "a", a->view) && dlai_check_finite_in(&c, "a", used, a->view) &&
        diagonal != DLA_UNIT)
        dlai_check_diagonal_nonzero(&c, "a", a->view);
    while (next_pass_writing(&c, a)) {
        dlai_trtri(&c, view_as_lower(a->view, used_triangle), diagonal == DLA_UNIT);
        dlai_agree_on_range(&c, "the inverse", used, a->view);
    }
    return dlai_call_end(&c);
}
