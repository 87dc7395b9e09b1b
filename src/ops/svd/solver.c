/* QR if the matrix is far from square, and reduction to bidiagonal form; then bisection for values alone, or
 * divide and conquer and the transformations back. */
#include "ops/svd/solver.h"

#include "dist/move/transfer.h"
#include "ops/algorithms.h"
#include "ops/eigen/spectrum.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"

static job *prepare_reflection(call *c, view v, block tau, view target) {
    return dlai_reflect_prepare(c, &(reflection){v, tau, DLA_LEFT, DLA_NO_TRANS, target, false});
}

static void prepare_reduction(svd_solver *s, view tall) {
    call *c = s->c;
    int64_t m = tall.rows.length;
    int64_t n = s->count;
    bool qr_first = 2 * m >= 3 * n;
    dlai_team_choose(&s->team, tall.grid, n, true);
    view a = dlai_team_matrix(c, &s->team, tall.type, qr_first ? n : m, n);
    s->reduced = (condensation){&s->team, a, condensed_scratch(c, n), block_scratch(c, a.type, n, 2)};
    s->reduce = dlai_bidiagonalize_prepare(c, &s->reduced);
    view copy = qr_first ? dlai_working_matrix(c, tall.grid, a.type, m, n) : a;
    dlai_scaled_copy_prepare(c, &s->copy, false, tall, copy);
    if (!qr_first)
        return;
    block tau = block_scratch(c, a.type, n, 1);
    job *qr = dlai_qr_prepare(c, copy, tau, NULL);
    s->triangularize = dlai_sequence_prepare(
        c, qr, dlai_add_prepare(c, region_triangle(false), 1, view_rows(copy, 0, n), 0, a));
    if (s->left.grid)
        s->expand_left = prepare_reflection(c, copy, tau, s->left);
}

/* Where the bidiagonal matrix's vectors go: into the corner of real ones. */
static view real_corner(const svd_solver *s, dla_grid *grid, view vectors) {
    dla_type type = real_type_of(s->reduced.a.type);
    if (vectors.grid && vectors.type == type)
        return view_part(vectors, 0, 0, s->count, s->count);
    return dlai_working_matrix(s->c, grid, type, s->count, s->count);
}

static void prepare_vectors(svd_solver *s, dla_grid *grid) {
    call *c = s->c;
    int64_t n = s->count;
    view a = s->reduced.a;
    s->real_right = real_corner(s, grid, s->right);
    if (s->left.grid) {
        s->real_left = real_corner(s, grid, s->left);
        view target = s->triangularize ? view_part(s->left, 0, 0, n, n) : s->left;
        s->reflect_left = prepare_reflection(c, a, column_at(s->reduced.tau, 0), target);
    }
    if (s->right.grid)
        s->reflect_right =
            prepare_reflection(c, view_rows(view_op(DLA_CONJ_TRANS, a), 1, n),
                               block_part(s->reduced.tau, 0, 1, n - 1, 1), view_rows(s->right, 1, n));
    dlai_transfer_prepare(c, s->real_right.type, a.type);
    s->divide =
        dlai_divide_prepare(c, &(division){s->reduced.result, true, {0, n}, s->real_right, s->real_left});
}

void dlai_svd_prepare(call *c, svd_solver *s, view a, int64_t u_cols, int64_t v_cols) {
    bool wide = a.rows.length < a.cols.length;
    *s = (svd_solver){.c = c, .count = min64(a.rows.length, a.cols.length)};
    check_finite(c, "a", a);
    if (u_cols >= 0)
        s->u = dlai_working_matrix(c, a.grid, a.type, a.rows.length, u_cols);
    if (v_cols >= 0)
        s->v = dlai_working_matrix(c, a.grid, a.type, a.cols.length, v_cols);
    s->left = wide ? s->v : s->u;
    s->right = wide ? s->u : s->v;
    dlai_transfer_prepare(c, a.type, a.type);
    if (s->count > 0 && call_ok(c))
        prepare_reduction(s, wide ? view_op(DLA_CONJ_TRANS, a) : a);
    if (s->count == 0 || !call_ok(c))
        return;
    if (s->u.grid || s->v.grid)
        prepare_vectors(s, a.grid);
    s->doubled = condensed_scratch(c, 2 * s->count);
    s->values = shared_out_scratch(c, s->count, sizeof *s->values);
}

/* With a zero diagonal and d and e alternating beside it, a tridiagonal matrix's lower eigenvalues are the
 * singular values negated. Every other pivot is then e^2 over the value, so e is best about 1. */
static void find_values(const svd_solver *s) {
    int exponent = working_exponent(s->reduced.a.type);
    for (int64_t i = 0; i < s->count; i++) {
        s->doubled.e[2 * i] = ldexp(s->reduced.result.d[i], -exponent);
        s->doubled.e[2 * i + 1] = ldexp(s->reduced.result.e[i], -exponent);
    }
    bisect_in_shares(s->c, s->doubled, (span){0, s->count}, s->values);
    for (int64_t i = 0; i < s->count; i++)
        s->values[i] = ldexp(fabs(s->values[i]), exponent);
}

static void find_vectors(const svd_solver *s) {
    job_run(s->divide);
    if (s->left.grid) {
        view_copy(s->c, s->real_left, view_part(s->left, 0, 0, s->count, s->count));
        job_run(s->reflect_left);
        if (s->expand_left)
            job_run(s->expand_left);
    }
    if (s->right.grid) {
        view_copy(s->c, s->real_right, s->right);
        job_run(s->reflect_right);
    }
}

bool dlai_svd_run(svd_solver *s) {
    if (s->left.grid) {
        dlai_block_fill(view_local(s->left), 0);
        block ones;
        for (span run = {0}; dlai_next_diagonal_run(s->left, &run, &ones);)
            dlai_block_fill(ones, 1);
    }
    if (s->count > 0 && dlai_scaled_copy_run(s->c, &s->copy)) {
        if (s->triangularize) {
            dlai_block_fill(view_local(s->reduced.a), 0);
            job_run(s->triangularize);
        }
        job_run(s->reduce);
        if (!s->divide || is_graded(s->reduced.result))
            find_values(s);
        else
            s->values = s->reduced.result.d;
        if (s->divide)
            find_vectors(s);
        dlai_unscale(s->c, &s->copy, s->count, s->values);
    }
    return dlai_call_agree(s->c);
}
