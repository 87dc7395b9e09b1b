/* Each rank filters whole vectors, and all make them orthonormal together. That nearly always leaves small
 * residuals. In a tight cluster it may not, and the Rayleigh-Ritz method sorts out the vectors before they
 * are filtered again. */
#include "core/spectrum/resolvent.h"
#include "dist/handles/stages.h"
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/eigen/iterations.h"
#include "ops/eigen/solver.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/weights.h"

/* In roundoffs of the matrix's norm. What a residual may be grows by a half with each check. */
static const double FIRST_BLUR = 2, SECOND_BLUR = 16, FIRST_ALLOWANCE = 6;

enum { MOST_ROUNDS = 8 };

typedef struct inverse_iterator {
    call *c;
    resolvent matrix;
    double *values; /* scaled as the matrix */
    double roundoff, allowance;
    view columns, x, q;

} inverse_iterator;

static double row_sum(block lower, int64_t row) {
    double sum = 0;
    for (int64_t i = 0; i < lower.rows; i++)
        sum += scalar_size(dlai_block_get(lower, i, row)) +
               (i > 0 && i <= row ? scalar_size(dlai_block_get(lower, i, row - i)) : 0);
    return sum;
}

/* The values of a band wider than tridiagonal have the errors of its reduction. */
static void load(inverse_iterator *v, block lower, const double *values) {
    double norm = 0;
    for (int64_t j = 0; j < lower.cols; j++)
        norm = fmax(norm, row_sum(lower, j));
    double scale = scale_for(norm);
    for (int64_t j = 0; j < v->matrix.lower.cols; j++)
        for (int64_t i = 0; i < lower.rows; i++)
            dlai_block_set(v->matrix.lower, i, j, scale * dlai_block_get(lower, i, j));
    for (int64_t j = 0; j < v->x.cols.length; j++)
        v->values[j] = scale * values[j];
    v->roundoff = unit_roundoff(lower.type) * (norm > 0 ? scale * norm : 1);
    v->allowance = v->roundoff * (FIRST_ALLOWANCE + (lower.rows > 2 ? sqrt((double)lower.cols) : 0));
    dlai_fill_random(AS_MATRIX(v->columns), 0x5eed);
}

/* A graded matrix's small values have digits below its norm's roundoff, so the first blur is relative. The
 * later ones span the eigenvalues that a Ritz vector mixes by rounding; a narrower filter would make a
 * cluster's vectors dependent again. */
static void filter(const inverse_iterator *v, int round) {
    bool relative = round == 0 && v->matrix.lower.rows == 2;
    double blur = v->roundoff * (round == 0 ? FIRST_BLUR : SECOND_BLUR * pow(1.5, round - 1));
    enum { BETWEEN_REPORTS = 16 };
    block mine = view_local(v->columns);
    int64_t most = v->columns.cols.block;
    for (int64_t j = 0; j < most && call_runs(v->c); j++) {
        if (j % BETWEEN_REPORTS == 0 && !call_proceeds(v->c, 0.6 * (double)j / (double)most))
            return;
        if (j >= mine.cols)
            continue;
        double value = v->values[axis_global(v->columns.cols, j)];
        double size = relative && value != 0 ? fmin(1, fmax(fabs(value), 0x1p-400)) : 1;
        dlai_resolvent_filter(&v->matrix, value, blur * size, column_at(mine, j));
    }
}

/* Leaves Q's residuals in the columns. */
static bool has_converged(inverse_iterator *v) {
    view_copy(v->c, v->q, v->columns);
    if (call_prepares(v->c))
        return false;
    block mine = view_local(v->columns);
    bool fails = false;
    for (int64_t j = 0; j < mine.cols; j++) {
        dlai_resolvent_residual(&v->matrix, v->values[axis_global(v->columns.cols, j)], column_at(mine, j));
        fails = fails || !(dlai_block_nrm2(column_at(mine, j)) <= v->allowance);
    }
    v->allowance *= 1.5;
    return !holds_on_any_rank(v->c->comm, fails);
}

/* With the residuals R, Q^H A Q = Q^H R + diag(values). */
static bool take_ritz_vectors(inverse_iterator *v) {
    call *c = v->c;
    RELEASE_ON_RETURN(c);
    int64_t count = v->q.cols.length;
    view h = view_scratch_on(c, v->q.grid, v->q.type, count, count), spare = v->x;
    double *ritz_values = dlai_call_scratch(c, count, sizeof *ritz_values);
    view_copy(c, v->columns, spare);
    dlai_gemmt(c, true, 1, view_adjoint(v->q), spare, 0, h);
    dlai_shift_diagonal(c, h, 0, v->values);
    if (!dlai_inner_eigh(c, h, ritz_values))
        return false;
    dlai_gemm(c, 1, v->q, h, 0, spare);
    v->x = v->q;
    v->q = spare;
    return true;
}

static bool iterate(inverse_iterator *v) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        filter(v, round);
        view_copy(v->c, v->columns, v->x);
        dlai_orthonormalize(v->c, v->x, v->q);
        if (v->c->agreed)
            return false;
        if (has_converged(v))
            return true;
        if (!take_ritz_vectors(v))
            return false;
        if (has_converged(v) || call_prepares(v->c))
            return true;
        view_copy(v->c, v->q, v->columns);
    }
    dlai_fail(&v->c->failure, DLA_ERR_NO_CONVERGENCE, "inverse iteration did not converge");
    return dlai_call_agree(v->c);
}

bool dlai_inverse_iteration(call *c, block lower, const double *values, view vectors) {
    RELEASE_ON_RETURN(c);
    dla_type type = type_is_complex(lower.type) ? DLA_C128 : DLA_F64;
    int64_t n = lower.cols, count = vectors.cols.length;
    inverse_iterator v = {c, .values = dlai_call_scratch(c, count, sizeof(double))};
    v.columns = dlai_whole_columns(c, vectors.grid, type, n, count);
    v.x = view_scratch_on(c, vectors.grid, type, n, count);
    v.q = view_scratch_on(c, vectors.grid, type, n, count);

    int64_t held = axis_count(v.columns.cols) > 0 ? n : 0;
    v.matrix.lower = block_scratch(c, DLA_C128, lower.rows, held);
    v.matrix.work = block_scratch(c, DLA_C128, held + 1, resolvent_vectors(lower.rows - 1));
    v.matrix.pivots = dlai_call_scratch(c, held, sizeof *v.matrix.pivots);
    if (call_runs(c))
        load(&v, lower, values);
    if (!iterate(&v))
        return false;
    view_copy(c, v.q, vectors);
    return true;
}
