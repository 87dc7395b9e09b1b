/* QR and LQ as methods: the checks and the scaling around both algorithms, the rank and the determinant. */
#include "ops/shared/method.h"
#include "dist/move/transfer.h"
#include "ops/qr/qr.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/algebra.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/one_process.h"
#include "ops/shared/order.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"
#include <inttypes.h>

static void rescale_r(call *c, const headroom *room, const dla_factors *f, view a) {
    dlai_headroom_undo(room, region_triangle(false), a, f->kind == DLA_QR_PIVOTED ? f->pivots : NULL);
    int64_t i, j;
    if (!dlai_find_not_finite(view_local(a), &i, &j))
        return;
    bool lq = f->kind == DLA_LQ;
    int64_t place[2] = {axis_global(a.rows, i), axis_global(a.cols, j)};
    dlai_fail_at(&c->failure, DLA_ERR_RANGE, place[lq], place[!lq],
                 "%s overflows %s in %s %" PRI_INDEX "; scale the matrix down", lq ? "L" : "R",
                 type_name(a.type), lq ? "row" : "column", place[1]);
}

/* During a pause the columns stay scaled, and the pivots hold the scales' exponents. A step, whose scratch
 * lasts. */
static headroom recall_headroom(call *c, const dla_factors *f) {
    int64_t n = f->matrix.view.cols.length;
    headroom room = {.scales = dlai_call_scratch(c, n, sizeof(double))};
    for (int64_t j = 0; j < n; j++) {
        room.scales[j] = power_of_two(f->pivots[j]);
        room.needed = room.needed || f->pivots[j] != 0;
    }
    return room;
}

static void note_headroom(const headroom *room, dla_factors *f) {
    for (int64_t j = 0; j < f->matrix.view.cols.length; j++)
        f->pivots[j] = room->needed ? ilogb(room->scales[j]) : 0;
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

static void factor_columns(call *c, factoring *work, view a) {
    RELEASE_ON_RETURN(c);
    dla_factors *f = work->f;
    progress_state *so_far = &work->progress;
    block diagonal = block_scratch(c, a.type, diagonal_length(a), 1);
    headroom room = so_far->done > 0 ? recall_headroom(c, f) : dlai_make_headroom(c, a, &work->extreme);
    order_reset(f->pivots, f->matrix.view.cols.length);
    if (f->kind == DLA_QR_PIVOTED) {
        factor_pivoted(c, work, &room);
        dlai_share_factors(c, f);
    } else {
        dlai_geqrf(c, a, f->scalars, so_far);
        dlai_share_progress(c, a, so_far);
    }
    if (so_far->paused && f->kind == DLA_QR)
        note_headroom(&room, f);
    if (room.needed && !so_far->paused)
        rescale_r(c, &room, f, a);
    if (f->kind == DLA_QR_PIVOTED && call_runs(c)) {
        gather_diagonal(c, a, diagonal);
        f->rank = numerical_rank(f, diagonal);
    }
}

/* LQ works on a copy, since reflectors along rows are several times slower. */
static void factor(call *c, factoring *work) {
    RELEASE_ON_RETURN(c);
    view a = work->f->matrix.view;
    if (work->f->kind == DLA_LQ) {
        view copy = view_scratch_on(c, a.grid, a.type, a.cols.length, a.rows.length);
        view_copy(c, view_adjoint(a), copy);
        work->extreme = call_runs(c) && dlai_has_extreme_entries(region_all(), copy);
        factor_columns(c, work, copy);
        view_copy(c, view_adjoint(copy), a);
    } else if (!has_resumed_at_end(work)) {
        factor_columns(c, work, a);
    }
}

/* With LQ, A is the adjoint of what was factored, and A^T its conjugate. */
static void least_squares(call *c, const dla_factors *f, dla_op op, view b, view x) {
    RELEASE_ON_RETURN(c);
    bool conjugating = f->kind == DLA_LQ && op == DLA_TRANS;
    if (f->kind == DLA_LQ)
        op = op == DLA_NO_TRANS ? DLA_CONJ_TRANS : DLA_NO_TRANS;
    qr_solver s = dlai_qr_solver(c, f, op);
    dlai_qr_solve(c, &s, op, conjugating ? view_conjugate(b) : b, x);
    conjugate_if(c, conjugating && !c->agreed, x);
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
    gather_diagonal(c, f->matrix.view, diagonal);
    determinant d = {0, f->kind == DLA_QR_PIVOTED ? permutation_sign(f->pivots, n, order) : 1};
    for (int64_t i = 0; i < n; i++) {
        dla_scalar entry = dlai_block_get(diagonal, i, 0), tau = dlai_block_get(f->scalars, i, 0);
        d.log_magnitude += log(cabs(entry));
        d.phase *= entry == 0 ? 0 : entry / cabs(entry) * (tau == 0 ? 1 : -tau / conj(tau));
    }
    d.phase = f->kind == DLA_LQ ? conj(d.phase) : d.phase;
    return d;
}

const factorization dlai_qr = {.factor = factor,
                               .least_squares = least_squares,
                               .determinant = find_determinant,
                               .check_independent = dlai_qr_check_independent};
