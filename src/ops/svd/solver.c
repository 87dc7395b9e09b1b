/* QR if the matrix is far from square, and reduction to bidiagonal form; then bisection for values, and for
 * vectors inverse iteration or divide and conquer, and the transformations back. */
#include "ops/svd/solver.h"

#include "dist/handles/device.h"
#include "dist/handles/operands.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/condensed/reduction.h"
#include "ops/condensed/spectrum.h"
#include "ops/condensed/working.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/one_process.h"

/* A step that returns whether LAPACK has done the work. It has no divide and conquer for one side alone. */
static bool try_lapack(call *c, view tall, const svd_outputs *outputs, svd *s, int *exponent) {
    RELEASE_ON_RETURN(c);
    bool vectors = s->u.grid != NULL;
    lapack_routine routine = vectors ? LAPACK_GESDD_VECTORS : LAPACK_GESDD;
    demands needs = {.own_rule = vectors != (s->v.grid != NULL) || s->count < tall.cols.length,
                     .indexed = workspace_for(routine, tall),
                     .copies = vectors};
    if (!lapack_serves_stage(c, tall, needs))
        return false;
    view a = padded_scratch(c, tall.type, tall.grid, tall.rows, tall.cols);

    block work = workspace_scratch(c, routine, a), none = block_rows(work, 0, 0);
    if (!dlai_copy_scaled(c, false, tall, a, exponent))
        return true;
    /* Values that are far from overflow cannot fail the call any more. */
    outputs = call_runs(c) && *exponent < 0 ? outputs : NULL;
    view u = vectors && outputs ? outputs->u->view : s->u, vh = vectors && outputs ? outputs->vh->view : s->v;
    view placed[] = {u, vh};
    USE_DEVICE(c, (vectors ? 14 : 4) * elimination_flops(a.rows.length, a.cols.length), &a,
               vectors ? placed : NULL, placed + 1);
    bool is_taken =
        prepare_solver(c, (solver_job){SOLVER_GESVD, view_local(a), vectors ? view_local(u) : none,
                                       vectors ? view_local(vh) : none, .vectors = vectors});
    if (call_prepares(c))
        return false;
    if (vectors && outputs && dlai_may_write(c, outputs->u))
        dlai_may_write(c, outputs->vh);
    int32_t converged = is_taken && a.rows.me >= 0 && !dlai_has_small_line(false, view_local(a)) &&
                        dlai_block_gesdd(view_local(a), s->values, vectors ? view_local(u) : none,
                                         vectors ? view_local(vh) : none, work);
    dlai_tell_idle_ranks(c, a.grid, RECORD(converged));
    dlai_tell_idle_ranks(c, a.grid, block_of_doubles(s->values, s->count));
    if (converged && vectors)
        *s = (svd){u, view_adjoint(vh), s->values, s->count};
    return converged;
}

/* A step, whose scratch lasts. With a zero diagonal and d and e alternating beside it, a tridiagonal matrix's
 * lower eigenvalues are the singular values negated. Every other pivot of a bisection is then e^2 over the
 * value, so e is best about 1. */
static condensed golub_kahan(call *c, const condensation *reduced) {
    condensed b = reduced->result, doubled = condensed_scratch(c, 2 * b.n);
    for (int64_t i = 0; i < b.n && call_runs(c); i++) {
        doubled.e[2 * i] = ldexp(b.d[i], -working_exponent(reduced->a.type));
        doubled.e[2 * i + 1] = ldexp(b.e[i], -working_exponent(reduced->a.type));
    }
    return doubled;
}

/* A step. Its eigenvectors have the entries of v and -u in turn. For values lost in rounding, any orthonormal
 * ones will do. */
static bool find_few_vectors(call *c, dla_grid *grid, condensed doubled, const double *values,
                             const view sides[2], int64_t count) {
    RELEASE_ON_RETURN(c);
    int64_t n = doubled.n / 2;
    view both = dlai_whole_columns(c, grid, DLA_F64, 2 * n, count),
         spread = view_scratch_on(c, grid, DLA_F64, 2 * n, count);
    if (!dlai_inverse_iteration(c, condensed_as_band(doubled), values, spread))
        return false;
    view_copy(c, spread, both);
    view half = dlai_whole_columns(c, grid, DLA_F64, n, count);
    view x = view_scratch_on(c, grid, DLA_F64, n, count), q = view_rows(spread, 0, n);
    for (side which = LEFT_SIDE; which <= RIGHT_SIDE; which++) {
        block entries = block_flat(view_local(half)),
              pairs = block_transpose(block_reshape(view_local(both), 2, entries.rows));
        if (!sides[which].grid)
            continue;
        if (call_runs(c))
            dlai_block_add(which == LEFT_SIDE ? -sqrt(2) : sqrt(2), column_at(pairs, which == LEFT_SIDE), 0,
                           entries);
        view_copy(c, half, x);
        dlai_orthonormalize(c, x, q);
        view_copy(c, q, sides[which]);
    }
    return true;
}

/* A step: the bidiagonal matrix's values, and its vectors in the corners of U and V. */
static bool solve_bidiagonal(call *c, const condensation *reduced, const svd *s) {
    RELEASE_ON_RETURN(c);
    int64_t n = reduced->result.n;
    bool vectors = s->u.grid || s->v.grid, few = are_few(s->count, n);
    if (!call_begins_stage(c, vectors ? 0.3 : 1))
        return false;
    condensed doubled = golub_kahan(c, reduced);
    bool bisecting = call_runs(c) && (!vectors || few || is_graded(reduced->result));
    if (bisecting)
        bisect_in_shares(c, doubled, (span){0, s->count}, s->values);
    if (s->u.grid)
        dlai_set_identity(c, s->u);
    view sides[] = {s->u.grid ? view_part(s->u, 0, 0, n, s->count) : s->u, s->v};
    if (vectors && !c->agreed && few)
        find_few_vectors(c, reduced->grid, doubled, s->values, sides, s->count);
    else if (vectors && !c->agreed)
        dlai_divide_and_conquer(
            c, reduced->grid,
            &(division){reduced->result, true, {0, s->count}, sides[RIGHT_SIDE], sides[LEFT_SIDE]});
    for (int64_t i = 0; i < s->count && call_runs(c); i++)
        s->values[i] =
            bisecting ? ldexp(fabs(s->values[i]), working_exponent(reduced->a.type)) : reduced->result.d[i];
    return !c->agreed;
}

/* U = Q [U_B 0; 0 I] and V = P V_B, for the bidiagonal matrix's vectors. */
static void decompose(call *c, view tall, const svd *s, int *exponent) {
    RELEASE_ON_RETURN(c);
    int64_t m = tall.rows.length, n = tall.cols.length;
    bool qr_first = 2 * m >= 3 * n, sides[] = {s->u.grid, s->v.grid};
    reduction_shape shape = {tall.type,
                             qr_first ? n : m,
                             n,
                             true,
                             s->u.grid || s->v.grid ? s->count : 0,
                             !dlai_call_permits_copy(c)};
    condensation reduced = dlai_condensation_plan(c, tall.grid, shape, sides);
    view copy = qr_first ? view_scratch_on(c, tall.grid, tall.type, m, n) : reduced.a;
    block tau = block_scratch(c, tall.type, n, 1);
    /* In units of the QR factorization's time. */
    double square = 4 * (double)n / (double)m,
           last = qr_first && s->u.grid ? 2 * (double)s->count / (double)n : 0;
    if (!dlai_copy_scaled(c, false, tall, copy, exponent))
        return;
    if (qr_first && call_begins_stage(c, 1 / (1 + square + last))) {
        progress_state so_far = stage_progress();
        dlai_geqrf(c, copy, tau, &so_far);
        view_fill(c, region_all(), reduced.a, 0);
        dlai_add(c, region_triangle(false), 1, view_rows(copy, 0, n), 0, reduced.a);
    }
    double share = square / (square + last);
    reduced.share *= share;
    if (!dlai_condense(c, &reduced) || !solve_bidiagonal(c, &reduced, s))
        return;
    if (s->v.grid)
        dlai_transform_back(c, &reduced, RIGHT_SIDE, s->v, s->u.grid ? share / 2 : 1);
    if (s->u.grid)
        dlai_transform_back(c, &reduced, LEFT_SIDE,
                            view_part(s->u, 0, 0, shape.rows, min64(shape.rows, s->u.cols.length)), share);
    if (qr_first && s->u.grid && call_begins_stage(c, 1))
        dlai_reflect(c, DLA_NO_TRANS, copy, tau, s->u);
}

/* A wide matrix is decomposed through its adjoint. */
bool dlai_svd(call *c, view a, svd_request wanted, svd *result) {
    svd s = {.count = wanted.count};
    s.values = shared_out_scratch(c, s.count, sizeof *s.values);
    if (wanted.u_cols >= 0)
        s.u = view_scratch_on(c, a.grid, a.type, a.rows.length, wanted.u_cols);
    if (wanted.v_cols >= 0)
        s.v = view_scratch_on(c, a.grid, a.type, a.cols.length, wanted.v_cols);
    if (!call_begins_stage(c, 0))
        return false;
    bool wide = a.rows.length < a.cols.length;
    if (wide) {
        a = view_adjoint(a);
        s = (svd){s.v, s.u, s.values, s.count};
    }
    int exponent = 0;
    if (s.count == 0 && s.u.grid)
        dlai_set_identity(c, s.u);
    if (s.count > 0 && !try_lapack(c, a, wide ? NULL : wanted.outputs, &s, &exponent))
        decompose(c, a, &s, &exponent);
    for (int64_t i = 0; i < s.count && call_runs(c); i++)
        s.values[i] = fabs(s.values[i]); /* LAPACK may give -0 */
    if (call_runs(c) && !c->agreed)
        dlai_unscale(c, exponent, s.count, s.values);
    *result = wide ? (svd){s.v, s.u, s.values, s.count} : s;
    return dlai_call_agree(c);
}
