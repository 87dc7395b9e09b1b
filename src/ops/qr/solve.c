/* Least squares and least norm with A P = Q R, of which the first `rank` rows of R count. If those are wider
 * than tall, a second QR of their adjoint, Z U, completes the orthogonal decomposition. */
#include "ops/blas/blas.h"
#include "ops/qr/qr.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/weights.h"

view dlai_shape_beside(view a, int64_t rows, int64_t cols) {
    int64_t size = dlai_preferred_block(cols, (int)max64(a.rows.procs, a.cols.procs));
    a.transposed = false;
    return view_packed(a, axis_part(a.rows, 0, rows), grid_axis(a.grid, a.cols.over, cols, size, 0),
                       (block){0});
}

view dlai_scratch_beside(call *c, view a, int64_t rows, int64_t cols) {
    view shape = dlai_shape_beside(a, rows, cols);
    return view_scratch(c, shape, shape.rows, shape.cols);
}

qr_solver dlai_qr_solver(call *c, const dla_factors *f, dla_op op) {
    qr_solver s = {.f = f};
    view r = view_rows(factors_as_qr(f), 0, f->rank);
    if (f->rank < r.cols.length) {
        s.z = dlai_row_factors(c, f, op);
        if (call_runs(c) && call_ok(c))
            dlai_check_diagonal_nonzero(c, "the triangular factor of the matrix's rows",
                                        AS_MATRIX(s.z.packed));
        dlai_call_agree(c);
    } else if (call_prepares(c)) {
        dlai_check_diagonal_nonzero(c, f->kind == DLA_LQ ? "L" : "R", AS_MATRIX(r));
    }
    return s;
}

/* Y = op(R)^+ Y, where Y has R's columns as its rows. U stands for U S^-1. */
static void divide_by_r(call *c, const qr_solver *s, dla_op op, view y) {
    const row_factors *z = &s->z;
    view top = view_rows(y, 0, s->f->rank),
         u = view_rows(z->packed.grid ? z->packed : factors_as_qr(s->f), 0, s->f->rank);
    if (!z->packed.grid) {
        dlai_trsm(c, op == DLA_NO_TRANS ? UPPER : LOWER, view_op(op, u), top);
    } else if (op == DLA_NO_TRANS) { /* Z U^-H Y */
        if (z->room.needed)
            dlai_weigh(top, (weighting){z->room.scales, NULL}, false, top);
        dlai_trsm(c, LOWER, view_adjoint(u), top);
        view_fill(c, region_all(), view_rows(y, s->f->rank, y.rows.length), 0);
        dlai_reflect(c, DLA_NO_TRANS, z->packed, z->tau, y);
    } else { /* U^-1 Z^H Y */
        dlai_reflect(c, DLA_CONJ_TRANS, z->packed, z->tau, y);
        dlai_trsm(c, UPPER, u, top);
        if (z->room.needed)
            dlai_weigh(top, (weighting){z->room.scales, NULL}, false, top);
    }
}

/* Goes from b to x, and is as tall as the taller. */
static view working_space(call *c, view a, view x) {
    int64_t rows = max64(a.rows.length, a.cols.length);
    bool x_will_do = x.rows.length == rows && x.grid == a.grid && !x.transposed &&
                     axis_aligned(x.rows, axis_part(a.rows, 0, rows));
    return x_will_do ? x : dlai_scratch_beside(c, a, rows, x.cols.length);
}

/* X = P R^+ Q^H B, or op(Q)^-1 op(R)^+ P^T B. */
void dlai_qr_solve(call *c, const qr_solver *s, dla_op op, view b, view x) {
    RELEASE_ON_RETURN(c);
    if (c->agreed)
        return;
    const dla_factors *f = s->f;
    view a = factors_as_qr(f), y = working_space(c, a, x);
    view by_row = view_rows(y, 0, a.rows.length), by_col = view_rows(y, 0, a.cols.length);
    view given = op == DLA_NO_TRANS ? by_row : by_col, found = op == DLA_NO_TRANS ? by_col : by_row;
    block tau = block_rows(f->scalars, 0, f->rank);
    view_copy(c, b, given);
    headroom room = dlai_make_headroom(c, given, NULL);
    if (op == DLA_NO_TRANS)
        dlai_reflect(c, DLA_CONJ_TRANS, a, tau, by_row);
    else if (f->kind == DLA_QR_PIVOTED)
        dlai_permute_rows(c, f->pivots, false, by_col);
    divide_by_r(c, s, op, by_col);
    if (op != DLA_NO_TRANS) {
        view_fill(c, region_all(), view_rows(by_row, f->rank, a.rows.length), 0);
        dlai_reflect(c, DLA_NO_TRANS, op == DLA_TRANS ? view_conjugate(a) : a,
                     op == DLA_TRANS ? block_conjugate(tau) : tau, by_row);
    } else if (f->kind == DLA_QR_PIVOTED) {
        dlai_permute_rows(c, f->pivots, true, by_col);
    }
    dlai_headroom_undo(&room, region_all(), found, NULL);
    view_copy(c, found, x);
}
