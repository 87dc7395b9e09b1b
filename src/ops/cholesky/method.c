/* Cholesky as a method. */
#include "ops/shared/method.h"
#include "ops/blas/blas.h"
#include "ops/cholesky/cholesky.h"
#include "ops/shared/one_process.h"
#include "ops/triangular/triangular.h"

void dlai_potrf(call *c, view a, progress_state *so_far) {
    int64_t failed = -1;
    if (!lapack_serves(c, a, (demands){.progress = so_far})) {
        failed = dlai_cholesky_blocked(c, a, so_far);
    } else if (call_runs(c)) {
        failed = dlai_block_potrf(view_local(a));
        so_far->done = a.rows.length;
    }
    if (failed >= 0)
        dlai_fail_not_definite(c, failed);
    dlai_share_progress(c, a, so_far);
}

static void factor(call *c, factoring *work) {
    dlai_potrf(c, view_as_lower(work->f->matrix.view, work->f->options.triangle), &work->progress);
}

/* X = L^-H L^-1 X. The transpose of a Hermitian matrix is its conjugate. */
static void solve(call *c, const dla_factors *f, dla_op op, view x) {
    view l = hermitian_as_lower(f->matrix.view, f->options.triangle);
    conjugate_if(c, op == DLA_TRANS, x);
    dlai_trsm(c, LOWER, l, x);
    dlai_trsm(c, UPPER, view_adjoint(l), x);
    conjugate_if(c, op == DLA_TRANS, x);
}

/* A^-1 = L^-H L^-1. */
void dlai_cholesky_invert_triangle(call *c, const dla_factors *f, view x) {
    dlai_add(c, factors_region(f), 1, f->matrix.view, 0, x);
    dlai_trtri(c, view_as_lower(x, f->options.triangle), false);
    dlai_lauum(c, view_as_lower(x, f->options.triangle));
}

static void invert(call *c, const dla_factors *f, view x) {
    dlai_cholesky_invert_triangle(c, f, x);
    dlai_mirror(c, (structure){STRUCTURE_HERMITIAN, {.lower = f->options.triangle == DLA_LOWER}}, x);
}

const factorization dlai_cholesky = {
    .factor = factor, .solve = solve, .determinant = dlai_diagonal_determinant, .invert = invert};
