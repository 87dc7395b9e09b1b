/* Cholesky as a method. */
#include "ops/shared/method.h"
#include "dist/handles/device.h"
#include "dist/move/factor_model.h"
#include "ops/blas/blas.h"
#include "ops/cholesky/cholesky.h"
#include "ops/shared/one_process.h"
#include "ops/triangular/triangular.h"

static int64_t by_lapack(call *c, view a, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    USE_DEVICE(c, dlai_factor_flops(a, WORKLOAD_CHOLESKY), &a);
    prepare_solver(c, (solver_job){SOLVER_POTRF, block_stored(view_local(a)), .lower = !a.transposed});
    if (call_prepares(c))
        return -1;
    so_far->done = a.cols.length;
    return dlai_block_potrf(view_local(a));
}

void dlai_cholesky_columns(call *c, view a, int64_t first, progress_state *so_far) {
    int64_t failed = lapack_serves(c, a, (demands){.progress = so_far}) ? by_lapack(c, a, so_far)
                                                                        : dlai_cholesky_blocked(c, a, so_far);
    if (failed >= 0)
        dlai_fail_not_definite(c, first + failed);
}

void dlai_potrf(call *c, view a, progress_state *so_far) {
    dlai_cholesky_columns(c, a, 0, so_far);
    dlai_share_progress(c, a, so_far);
}

/* Returns whether the work goes on. */
static bool factor_half(call *c, halves l, int which, const char *task) {
    progress_state so_far = {.task = task};
    dlai_cholesky_columns(c, halves_corner(l, which), halves_start(l, which), &so_far);
    so_far.done += halves_start(l, which);
    view whole = l.part[0];
    whole.cols.length = whole.rows.length;
    dlai_share_progress(c, whole, &so_far);
    return dlai_call_agree(c);
}

/* The four steps take 1, 3, 3 and 1 eighths of the work. A copy of a large half would undo the saving. */
static void factor_halves(call *c, halves l, const char *task) {
    enum { SMALL_SHARE = 1 << 18 };
    view l21 = halves_side(l);
    FRUGAL_UNTIL_RETURN(c, l21.rows.length * l21.cols.length / grid_positions(l21.grid) > SMALL_SHARE);
    dlai_stages_begin(task);
    dlai_next_stage(0.125);
    if (factor_half(c, l, 0, task)) {
        dlai_next_stage(3.0 / 7);
        dlai_trsm(c, LOWER, view_conjugate(halves_corner(l, 0)), view_transpose(l21));
        dlai_next_stage(0.75);
        dlai_rank_update(c, &(product){-1, 1, l21, l21, l.part[1]}, HERMITIAN_LOWER, false);
        dlai_next_stage(1);
        factor_half(c, l, 1, task);
    }
    dlai_stages_begin(NULL);
}

static void factor(call *c, factoring *work) {
    halves l = factor_as_lower(work->f);
    if (is_undivided(l))
        dlai_potrf(c, l.part[0], &work->progress);
    else
        factor_halves(c, l, work->progress.task);
}

/* X = L^-H L^-1 X. The transpose of a Hermitian matrix is its conjugate. */
static void solve(call *c, const dla_factors *f, dla_op op, view x) {
    RELEASE_ON_RETURN(c);
    halves l = halves_as_lower(DLA_CONJ_TRANS, factors_halves(f));
    if (is_undivided(l))
        USE_DEVICE(c, product_flops(x, x.rows.length), &l.part[0], &x);
    conjugate_if(c, op == DLA_TRANS, x);
    dlai_trsm_halves(c, false, l, x);
    dlai_trsm_halves(c, false, halves_op(DLA_CONJ_TRANS, l), x);
    conjugate_if(c, op == DLA_TRANS, x);
}

/* A^-1 = L^-H L^-1. */
void dlai_cholesky_invert_triangle(call *c, const dla_factors *f, const dla_matrix *x) {
    halves result = matrix_halves(x, f->options.triangle == DLA_LOWER);
    copy_triangle(c, factors_halves(f), result);
    dlai_trtri_halves(c, result, false);
    dlai_lauum_halves(c, result);
}

static void invert(call *c, const dla_factors *f, const dla_matrix *x) {
    dlai_cholesky_invert_triangle(c, f, x);
    if (matrix_is_dense(x))
        dlai_mirror(c, (structure){STRUCTURE_HERMITIAN, {.lower = f->options.triangle == DLA_LOWER}},
                    x->view);
}

const factorization dlai_cholesky = {
    .factor = factor, .solve = solve, .determinant = dlai_diagonal_determinant, .invert = invert};
