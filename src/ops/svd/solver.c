/* QR if the matrix is far from square, and reduction to bidiagonal form; then bisection for values alone, or
 * divide and conquer and the transformations back. */
#include "ops/svd/solver.h"

#include "dist/handles/operands.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/condensed/reduction.h"
#include "ops/condensed/spectrum.h"
#include "ops/condensed/working.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/one_process.h"
#include <string.h>

/* A step that returns whether LAPACK has done the work. It has no divide and conquer for one side alone. */
static bool try_lapack(call *c, view tall, const svd_outputs *outputs, svd *s, int *exponent) {
    RELEASE_ON_RETURN(c);
    bool vectors = s->u.grid != NULL;
    lapack_routine routine = vectors ? LAPACK_GESDD_VECTORS : LAPACK_GESDD;
    demands needs = {.own_rule = vectors != (s->v.grid != NULL),
                     .indexed = workspace_for(routine, tall),
                     .copies = vectors};
    if (!lapack_serves(c, tall, needs))
        return false;
    view a = padded_scratch(c, tall.type, tall.grid, tall.rows, tall.cols);

    block work = workspace_scratch(c, routine, a), none = block_rows(work, 0, 0);
    if (!dlai_copy_scaled(c, false, tall, a, exponent) || call_prepares(c))
        return !call_ok(c);
    /* Values that are far from overflow cannot fail the call any more. */
    outputs = *exponent < 0 ? outputs : NULL;
    view u = vectors && outputs ? outputs->u->view : s->u, vh = vectors && outputs ? outputs->vh->view : s->v;
    if (vectors && outputs && dlai_may_write(c, outputs->u))
        dlai_may_write(c, outputs->vh);
    int32_t converged = a.rows.me >= 0 && !dlai_has_small_line(false, view_local(a)) &&
                        dlai_block_gesdd(view_local(a), s->values, vectors ? view_local(u) : none,
                                         vectors ? view_local(vh) : none, work);
    dlai_tell_idle_ranks(c, a.grid, RECORD(converged));
    dlai_tell_idle_ranks(c, a.grid, block_of_doubles(s->values, s->count));
    if (converged && vectors)
        *s = (svd){u, view_adjoint(vh), s->values, s->count};
    return converged;
}

/* A step. With a zero diagonal and d and e alternating beside it, a tridiagonal matrix's lower eigenvalues
 * are the singular values negated. Every other pivot is then e^2 over the value, so e is best about 1. */
static void bisect(call *c, const condensation *reduced, double *values) {
    RELEASE_ON_RETURN(c);
    condensed b = reduced->result, doubled = condensed_scratch(c, 2 * b.n);
    int exponent = working_exponent(reduced->a.type);
    if (call_prepares(c))
        return;
    for (int64_t i = 0; i < b.n; i++) {
        doubled.e[2 * i] = ldexp(b.d[i], -exponent);
        doubled.e[2 * i + 1] = ldexp(b.e[i], -exponent);
    }
    bisect_in_shares(c, doubled, (span){0, b.n}, values);
    for (int64_t i = 0; i < b.n; i++)
        values[i] = ldexp(fabs(values[i]), exponent);
}

/* Where the bidiagonal matrix's vectors go: into the corner of real ones. */
static view real_corner(call *c, view model, view vectors, int64_t n) {
    dla_type type = real_type_of(model.type);
    return vectors.grid && vectors.type == type ? view_part(vectors, 0, 0, n, n)
                                                : view_scratch_on(c, model.grid, type, n, n);
}

/* A step: U = Q [U_B 0; 0 I] and V = P V_B, for the bidiagonal matrix's vectors. */
static void find_vectors(call *c, const condensation *reduced, const svd *s) {
    RELEASE_ON_RETURN(c);
    view a = reduced->a, model = s->u.grid ? s->u : s->v;
    int64_t n = s->count, m = a.rows.length;
    view right = real_corner(c, model, s->v, n), left = s->u.grid ? real_corner(c, model, s->u, n) : s->u;
    if (s->u.grid)
        dlai_set_identity(c, s->u);
    dlai_divide_and_conquer(c, &(division){reduced->result, true, {0, n}, right, left});
    if (s->u.grid) {
        view_copy(c, left, view_part(s->u, 0, 0, n, n));
        dlai_reflect(c, DLA_NO_TRANS, a, column_at(reduced->tau, 0),
                     view_part(s->u, 0, 0, m, min64(m, s->u.cols.length)));
    }
    if (s->v.grid) {
        view_copy(c, right, s->v);
        dlai_reflect(c, DLA_NO_TRANS, view_rows(view_adjoint(a), 1, n),
                     block_part(reduced->tau, 0, 1, n - 1, 1), view_rows(s->v, 1, n));
    }
}

static void decompose(call *c, view tall, const svd *s, int *exponent) {
    RELEASE_ON_RETURN(c);
    int64_t m = tall.rows.length, n = s->count;
    bool qr_first = 2 * m >= 3 * n, vectors = s->u.grid || s->v.grid;
    condensation reduced = dlai_condensation_plan(c, tall.grid, tall.type, qr_first ? n : m, n, true);
    view copy = qr_first ? view_scratch_on(c, tall.grid, tall.type, m, n) : reduced.a;
    block tau = block_scratch(c, tall.type, n, 1);
    if (!dlai_copy_scaled(c, false, tall, copy, exponent))
        return;
    if (qr_first) {
        dlai_geqrf(c, copy, tau, &(progress_state){0});
        view_fill(c, region_all(), reduced.a, 0);
        dlai_add(c, region_triangle(false), 1, view_rows(copy, 0, n), 0, reduced.a);
    }
    dlai_bidiagonalize(c, &reduced);
    bool bisecting = !vectors || call_prepares(c) || is_graded(reduced.result);
    if (bisecting)
        bisect(c, &reduced, s->values);
    if (vectors)
        find_vectors(c, &reduced, s);
    if (!bisecting)
        memcpy(s->values, reduced.result.d, (size_t)n * sizeof *s->values);
    if (qr_first && s->u.grid)
        dlai_reflect(c, DLA_NO_TRANS, copy, tau, s->u);
}

/* A wide matrix is decomposed through its adjoint. */
bool dlai_svd(call *c, view a, int64_t u_cols, int64_t v_cols, const svd_outputs *outputs, svd *result) {
    svd s = {.count = diagonal_length(a)};
    s.values = shared_out_scratch(c, s.count, sizeof *s.values);
    if (u_cols >= 0)
        s.u = view_scratch_on(c, a.grid, a.type, a.rows.length, u_cols);
    if (v_cols >= 0)
        s.v = view_scratch_on(c, a.grid, a.type, a.cols.length, v_cols);
    bool wide = a.rows.length < a.cols.length;
    if (wide) {
        a = view_adjoint(a);
        s = (svd){s.v, s.u, s.values, s.count};
    }
    int exponent = 0;
    if (s.count == 0 && s.u.grid)
        dlai_set_identity(c, s.u);
    if (s.count > 0 && !try_lapack(c, a, wide ? NULL : outputs, &s, &exponent))
        decompose(c, a, &s, &exponent);
    for (int64_t i = 0; i < s.count && call_runs(c); i++)
        s.values[i] = fabs(s.values[i]); /* LAPACK may give -0 */
    if (call_runs(c))
        dlai_unscale(c, exponent, s.count, s.values);
    *result = wide ? (svd){s.v, s.u, s.values, s.count} : s;
    return dlai_call_agree(c);
}
