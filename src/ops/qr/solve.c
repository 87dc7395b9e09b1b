/* Least squares and least norm with A P = Q R, of which the first `rank` rows of R count. If those are wider
 * than tall, a second QR of their adjoint, Z U, completes the orthogonal decomposition. */
#include "core/settings.h"
#include "dist/move/transfer.h"
#include "ops/algorithms.h"
#include "ops/qr/qr.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"

typedef struct qr_solve {
    job job;
    call *c;
    const dla_factors *f;
    bool transposed;
    int64_t rank;
    view b, x;
    view y;        /* goes from b to x, and is as tall as the taller */
    headroom room; /* of y */
    row_factors z; /* its job is NULL once it has run, or if there is no need */
    job *by_p, *by_q, *by_z, *by_triangle;
} qr_solve;

view dlai_scratch_beside(call *c, view a, int64_t rows, int64_t cols) {
    int64_t size = dlai_preferred_block(cols, (int)max64(a.rows.procs, a.cols.procs));
    return view_scratch(c, a, axis_part(a.rows, 0, rows), grid_axis(a.grid, a.cols.over, cols, size, 0));
}

row_factors dlai_row_factors_prepare(call *c, view rows) {
    int64_t count = rows.cols.length;
    row_factors z = {
        rows, dlai_scratch_beside(c, rows.transposed ? view_transpose(rows) : rows, rows.rows.length, count),
        block_scratch(c, rows.type, count, 1), .room = dlai_headroom_prepare(c, count)};
    z.factor = dlai_qr_prepare(c, z.packed, z.tau, NULL);
    dlai_transfer_prepare(c, rows.type, rows.type);
    return z;
}

void dlai_row_factors_run(call *c, row_factors *z) {
    view_copy(c, z->rows, z->packed);
    dlai_region_fill(region_strict(false), z->packed, 0);
    dlai_headroom_make(&z->room, z->packed, dlai_has_extreme_entries(region_all(), z->packed));
    job_run(z->factor);
}

static bool complete_decomposition(qr_solve *s) {
    dlai_row_factors_run(s->c, &s->z);
    s->z.factor = NULL;
    dlai_check_diagonal_nonzero(s->c, "the triangular factor of the matrix's rows", s->z.packed);
    return dlai_call_agree(s->c);
}

/* U stands for U S^-1. */
static void divide_by_triangle(const qr_solve *s) {
    view top = view_rows(s->y, 0, s->rank);
    weighting scales = {s->z.room.scales, NULL};
    if (s->z.room.needed && !s->transposed)
        dlai_weigh(top, scales, false, top);
    job_run(s->by_triangle);
    if (s->z.room.needed && s->transposed)
        dlai_weigh(top, scales, false, top);
}

static void run_if_any(job *step) {
    if (step)
        job_run(step);
}

static void run(job *self) {
    qr_solve *s = (qr_solve *)self;
    if (s->z.factor && !complete_decomposition(s))
        return;
    view given = view_rows(s->y, 0, s->b.rows.length);
    view found = view_rows(s->y, 0, s->x.rows.length);
    view_copy(s->c, s->b, given);
    dlai_headroom_make(&s->room, given, dlai_has_extreme_entries(region_all(), given));
    if (s->transposed)
        run_if_any(s->by_p);
    run_if_any(s->transposed ? s->by_z : s->by_q);
    divide_by_triangle(s);
    dlai_block_fill(view_local(view_rows(found, s->rank, found.rows.length)), 0);
    run_if_any(s->transposed ? s->by_q : s->by_z);
    if (!s->transposed)
        run_if_any(s->by_p);
    dlai_headroom_undo(&s->room, region_all(), found, NULL);
    view_copy(s->c, found, s->x);
}

static view working_space(call *c, view a, view x) {
    int64_t rows = max64(a.rows.length, a.cols.length);
    bool x_will_do = x.rows.length == rows && x.grid == a.grid && !x.transposed &&
                     axis_aligned(x.rows, axis_part(a.rows, 0, rows));
    return x_will_do ? x : dlai_scratch_beside(c, a, rows, x.cols.length);
}

static void prepare_triangle(qr_solve *s, dla_op op) {
    call *c = s->c;
    view r = view_rows(s->f->matrix.view, 0, s->rank);
    int64_t n = r.cols.length;
    view t = view_op(op, r);
    if (s->rank < n) {
        s->z = dlai_row_factors_prepare(c, s->transposed ? t : view_op(DLA_CONJ_TRANS, r));
        s->by_z = dlai_reflect_prepare(c, &(reflection){s->z.packed, s->z.tau, DLA_LEFT,
                                                        s->transposed ? DLA_CONJ_TRANS : DLA_NO_TRANS,
                                                        view_rows(s->y, 0, n), false});
        t = view_op(s->transposed ? DLA_NO_TRANS : DLA_CONJ_TRANS, view_rows(s->z.packed, 0, s->rank));
    } else {
        dlai_check_diagonal_nonzero(c, "R", r);
    }
    s->by_triangle = dlai_trsm_prepare(
        c, &(triangular_system){1, {.lower = t.transposed}, t, view_rows(s->y, 0, s->rank)});
}

static job *prepare(call *c, const dla_factors *f, int64_t rank, dla_op op, view b, view x) {
    qr_solve *s = dlai_call_scratch(c, 1, sizeof *s);
    if (!s)
        return NULL;
    view a = f->matrix.view;
    *s = (qr_solve){{run},
                    c,
                    f,
                    op != DLA_NO_TRANS,
                    rank,
                    b,
                    x,
                    working_space(c, a, x),
                    .room = dlai_headroom_prepare(c, x.cols.length)};
    dlai_call_share(c, "the factors' rank", rank);
    dlai_transfer_prepare(c, a.type, a.type);
    if (f->kind == DLA_QR_PIVOTED)
        s->by_p = dlai_permute_rows_prepare(c, f->pivots, !s->transposed, view_rows(s->y, 0, a.cols.length));
    reflection q = {a,
                    block_rows(f->scalars, 0, rank),
                    DLA_LEFT,
                    s->transposed ? DLA_NO_TRANS : DLA_CONJ_TRANS,
                    view_rows(s->y, 0, a.rows.length),
                    false};
    q.v.conjugated = q.tau.conjugated = op == DLA_TRANS && type_is_complex(a.type);
    s->by_q = dlai_reflect_prepare(c, &q);
    prepare_triangle(s, op);
    return &s->job;
}

job *dlai_qr_prepare_least_squares(call *c, const dla_factors *f, dla_op op, view b, view x) {
    return prepare(c, f, f->rank, op, b, x);
}

job *dlai_qr_prepare_solve(call *c, const dla_factors *f, dla_op op, view x) {
    return prepare(c, f, x.rows.length, op, x, x);
}
