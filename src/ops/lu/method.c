/* LU as a method. */
#include "ops/shared/method.h"
#include "dist/handles/device.h"
#include "dist/move/factor_model.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/lu/lu.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/one_process.h"
#include "ops/shared/order.h"
#include "ops/shared/scan.h"
#include "ops/triangular/triangular.h"

/* Fails at this process's first entry that is not finite, in a part of `a`. */
static void check_range(call *c, view a, span rows, span cols) {
    view part = view_spans(a, rows, cols);
    int64_t i, j;
    if (!dlai_find_not_finite(view_local(part), &i, &j))
        return;
    int64_t row = rows.start + axis_global(part.rows, i), col = cols.start + axis_global(part.cols, j);
    dlai_fail_at(&c->failure, DLA_ERR_RANGE, row, col,
                 "the factors overflow %s at (%" PRI_INDEX ", %" PRI_INDEX "); scale the matrix down",
                 type_name(a.type), row, col);
}

/* An overflow spreads to the diagonal, unless it lies in the rows or columns beyond it, or a pivot is zero.
 */
static void inspect(call *c, view a) {
    int64_t zero = -1, m = a.rows.length, n = a.cols.length;
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(a, &run, &entries);) {
        for (int64_t i = run.start; i < run.end; i++) {
            dla_scalar pivot = dlai_block_get(entries, i - run.start, 0);
            zero = zero < 0 && pivot == 0 ? i : zero;
            if (!scalar_is_finite(pivot))
                check_range(c, a, (span){i, i + 1}, (span){i, i + 1});
        }
    }
    if (holds_on_any_rank(c->comm, zero >= 0)) {
        check_range(c, a, (span){0, m}, (span){0, n});
        if (dlai_call_agree(c) && zero >= 0)
            dlai_fail_zero_pivot(c, zero);
    } else {
        check_range(c, a, (span){m > n ? n : 0, m}, (span){m > n ? 0 : m, n});
    }
}

static void by_lapack(call *c, view a, int32_t *pivots, progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    USE_DEVICE(c, dlai_factor_flops(a, WORKLOAD_LU), &a);
    prepare_solver(c, (solver_job){SOLVER_GETRF, .a = view_local(a)});
    if (call_runs(c) && a.rows.me >= 0) {
        dlai_block_getrf(view_local(a), pivots);
        count_from_zero(pivots, so_far->done = diagonal_length(a));
    }
}

static void factor(call *c, factoring *work) {
    dla_factors *f = work->f;
    view a = f->matrix.view;
    if (!lapack_serves(c, a, (demands){&work->progress, .extreme = work->extreme}))
        dlai_lu_blocked(c, a, f->options.tournament, f->pivots, &work->progress);
    else
        by_lapack(c, a, f->pivots, &work->progress);
    dlai_share_factors(c, f);
    dlai_share_progress(c, a, &work->progress);
    if (call_runs(c) && !work->progress.paused)
        inspect(c, a);
}

/* X = P X, or P^T X if `back`. */
static void swap_rows(call *c, const dla_factors *f, bool back, view x) {
    RELEASE_ON_RETURN(c);
    int64_t n = x.rows.length;
    int32_t *order = dlai_call_scratch(c, n, sizeof *order);
    if (call_runs(c))
        order_after_swaps(true, n, n, f->pivots, order);
    dlai_permute_rows(c, order, back, x);
}

/* The pivots from 1, if LAPACK can take the factors, and else NULL. It multiplies by the reciprocals of U's
 * diagonal. A step. */
static int32_t *pivots_for_lapack(call *c, const dla_factors *f, view a, demands needs) {
    block diagonal = block_stored(block_diagonal(view_local(a)));
    double least = type_smallest(a.type);
    needs.extreme = call_runs(c) && dlai_block_find_outlier(diagonal, 0, least, 0.25 / least) < diagonal.cols;
    int32_t *pivots = lapack_serves(c, a, needs) ? dlai_call_scratch(c, a.rows.length, sizeof *pivots) : NULL;
    for (int64_t i = 0; pivots && i < a.rows.length; i++)
        pivots[i] = f->pivots[i] + 1;
    return pivots;
}

/* X = U^-1 L^-1 P X, or P^T op(L)^-1 op(U)^-1 X. */
static void solve(call *c, const dla_factors *f, dla_op op, view x) {
    RELEASE_ON_RETURN(c);
    bool transposed = op != DLA_NO_TRANS;
    view a = f->matrix.view;
    USE_DEVICE(c, product_flops(x, a.rows.length), &a, &x);
    view t = view_op(op, a);
    const int32_t *pivots =
        views_on_one_process(a, x)
            ? pivots_for_lapack(c, f, a,
                                (demands){.indexed = max64(a.ld, x.ld) * max64(a.cols.length, x.cols.length)})
            : NULL;
    if (views_on_one_process(a, x))
        prepare_solver(c, (solver_job){SOLVER_GETRS, view_local(a), .b = view_local(x)});
    if (pivots) {
        dlai_block_getrs(op, view_local(a), pivots, view_local(x));
        return;
    }
    if (!transposed)
        swap_rows(c, f, false, x);
    dlai_trsm(c, transposed ? LOWER : UNIT_LOWER, t, x);
    dlai_trsm(c, transposed ? UNIT_UPPER : UPPER, t, x);
    if (transposed)
        swap_rows(c, f, true, x);
}

/* A^-1 = U^-1 L^-1 P, with every step in place. */
static void invert(call *c, const dla_factors *f, const dla_matrix *result) {
    RELEASE_ON_RETURN(c);
    view x = result->view;
    view_copy(c, f->matrix.view, x);
    const int32_t *pivots = pivots_for_lapack(
        c, f, x,
        (demands){.own_rule = DEVICE_SUITS(c->group, elimination_flops(x.rows.length, x.rows.length) / 2, &x),
                  .indexed = workspace_for(LAPACK_GETRI, x)});
    block work = is_on_one_process(x) ? workspace_scratch(c, LAPACK_GETRI, x) : (block){0};
    if (pivots) {
        dlai_block_getri(view_local(x), pivots, work);
        return;
    }
    dlai_trtri(c, x, true);
    dlai_trtri(c, view_transpose(x), false);
    dlai_upper_times_lower(c, x);
    swap_rows(c, f, true, view_transpose(x));
}

const factorization dlai_lu = {
    .factor = factor, .solve = solve, .determinant = dlai_diagonal_determinant, .invert = invert};
