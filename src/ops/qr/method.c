/* QR as a method: the checks and the scaling around both algorithms, the rank and the determinant. */
#include "ops/shared/method.h"
#include "ops/qr/qr.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/one_process.h"
#include "ops/shared/order.h"
#include "ops/shared/scan.h"
#include <inttypes.h>

static void rescale_r(call *c, const headroom *room, const dla_factors *f) {
    view a = f->matrix.view;
    dlai_headroom_undo(room, region_triangle(false), a, f->pivots);
    int64_t i, j;
    if (dlai_find_not_finite(view_local(a), &i, &j))
        dlai_fail_at(&c->failure, DLA_ERR_RANGE, axis_global(a.rows, i), axis_global(a.cols, j),
                     "R overflows %s in column %" PRI_INDEX "; scale the matrix down", type_name(a.type),
                     axis_global(a.cols, j));
}

/* The diagonal is real, so all ranks compare exactly the same numbers. */
static int64_t numerical_rank(const dla_factors *f, block diagonal) {
    view a = f->matrix.view;
    double tolerance = f->options.has_tolerance
                           ? f->options.tolerance
                           : 2 * unit_roundoff(a.type) * (double)max64(a.rows.length, a.cols.length);
    int64_t rank = 0;
    while (rank < diagonal.rows && scalar_size(dlai_block_get(diagonal, rank, 0)) >
                                       tolerance * scalar_size(dlai_block_get(diagonal, 0, 0)))
        rank++;
    return rank;
}

/* LAPACK would choose its pivots by the scaled columns. */
static void factor_pivoted(call *c, factoring *work, const headroom *room) {
    RELEASE_ON_RETURN(c);
    dla_factors *f = work->f;
    view a = f->matrix.view;
    demands needs = {&work->progress, work->extreme, work->rule != NULL,
                     .indexed = workspace_for(LAPACK_GEQP3, a)};
    if (!lapack_serves(c, a, needs)) {
        dlai_geqp3(c, a, f->scalars, f->pivots, room, work->rule);
        return;
    }
    block scratch = workspace_scratch(c, LAPACK_GEQP3, a);
    if (call_runs(c) && a.rows.me >= 0) {
        dlai_block_geqp3(view_local(a), f->pivots, f->scalars, scratch);
        count_from_zero(f->pivots, a.cols.length);
    }
}

static void factor(call *c, factoring *work) {
    RELEASE_ON_RETURN(c);
    dla_factors *f = work->f;
    view a = f->matrix.view;
    block diagonal = block_scratch(c, a.type, diagonal_length(a), 1);
    headroom room = dlai_make_headroom(c, a, &work->extreme);
    order_reset(f->pivots, a.cols.length);
    if (f->kind == DLA_QR) {
        dlai_geqrf(c, a, f->scalars, &work->progress);
        dlai_share_progress(c, a, &work->progress);
    } else {
        factor_pivoted(c, work, &room);
        dlai_share_factors(c, f);
    }
    if (room.needed && !work->progress.paused)
        rescale_r(c, &room, f);
    if (f->kind == DLA_QR_PIVOTED && call_runs(c)) {
        dlai_gather_diagonal(c, a, diagonal);
        f->rank = numerical_rank(f, diagonal);
    }
}

static void least_squares(call *c, const dla_factors *f, dla_op op, view b, view x) {
    RELEASE_ON_RETURN(c);
    qr_solver s = dlai_qr_solver(c, f, op);
    dlai_qr_solve(c, &s, op, b, x);
}

static double permutation_sign(const int32_t *permutation, int64_t n, int32_t *order) {
    double sign = 1;
    for (int64_t i = 0; i < n; i++)
        order[i] = permutation[i];
    for (int64_t i = 0; i < n; i++) {
        for (; order[i] != i; sign = -sign)
            order_swap(order, i, order[i]);
    }
    return sign;
}

/* A reflector's determinant is -tau / conj(tau), unless it is the identity. */
static determinant find_determinant(call *c, const dla_factors *f) {
    RELEASE_ON_RETURN(c);
    int64_t n = f->scalars.rows;
    block diagonal = block_scratch(c, f->scalars.type, n, 1);
    int32_t *order = dlai_call_scratch(c, n, sizeof *order);
    if (call_prepares(c))
        return (determinant){0};
    dlai_gather_diagonal(c, f->matrix.view, diagonal);
    determinant d = {0, f->kind == DLA_QR_PIVOTED ? permutation_sign(f->pivots, n, order) : 1};
    for (int64_t i = 0; i < n; i++) {
        dla_scalar entry = dlai_block_get(diagonal, i, 0), tau = dlai_block_get(f->scalars, i, 0);
        d.log_magnitude += log(cabs(entry));
        d.phase *= entry == 0 ? 0 : entry / cabs(entry) * (tau == 0 ? 1 : -tau / conj(tau));
    }
    return d;
}

const factorization dlai_qr = {.factor = factor,
                               .least_squares = least_squares,
                               .determinant = find_determinant,
                               .check_independent = dlai_qr_check_independent};
