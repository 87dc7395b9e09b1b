/* A triangular matrix as its own factor, and its inverse in place. */
#include "ops/shared/method.h"
#include "dist/handles/operands.h"
#include "ops/blas/blas.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/storage.h"
#include "ops/triangular/triangular.h"

static void factor(call *c, factoring *work) {
    if (call_runs(c))
        dlai_check_diagonal_nonzero(c, "the matrix", &work->f->matrix);
}

static void solve(call *c, const dla_factors *f, dla_op op, view x) {
    dlai_trsm_halves(c, false, halves_op(op, factors_halves(f)), x);
}

static void invert(call *c, const dla_factors *f, const dla_matrix *x) {
    halves result = matrix_halves(x, f->options.triangle == DLA_LOWER);
    copy_triangle(c, factors_halves(f), result);
    if (matrix_is_dense(x))
        view_fill(c, region_strict(!result.lower), x->view, 0);
    dlai_trtri_halves(c, result, false);
}

const factorization dlai_triangular = {
    .factor = factor, .solve = solve, .determinant = dlai_diagonal_determinant, .invert = invert};

dla_status dla_trtri(dla_triangle used_triangle, dla_diagonal diagonal, dla_matrix *a) {
    call c;
    bool lower = used_triangle == DLA_LOWER;
    region used = diagonal == DLA_UNIT ? region_strict(lower) : region_triangle(lower);
    if (BEGIN_WITH_PACKED(&c, __func__, 1, {"a", a}) &&
        dlai_check_choice(&c, "triangle", (int)used_triangle, DLA_LOWER, DLA_UPPER) &&
        dlai_check_choice(&c, "diagonal", (int)diagonal, DLA_NON_UNIT, DLA_UNIT) &&
        dlai_check_square(&c, "a", a->view) && dlai_check_stored_triangle(&c, "a", a, used_triangle) &&
        storage_of(a)->check_finite(&c, "a", used, a) && diagonal != DLA_UNIT)
        dlai_check_diagonal_nonzero(&c, "a", a);
    while (next_pass_writing(&c, a)) {
        halves t = matrix_halves(a, lower);
        dlai_trtri_halves(&c, t, diagonal == DLA_UNIT);
        for (int which = 0; which < 2 - is_undivided(t); which++)
            dlai_agree_on_range(&c, "the inverse", used, t.part[which]);
    }
    return dlai_call_end(&c);
}
