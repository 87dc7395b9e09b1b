/* The Hessenberg-triangular form, after Steel and Vandebril (Electron. J. Linear Algebra 38, 2022). If Z^H
 * B^-1 A Z is Hessenberg and B Z = Q R, then Q^H A Z is Hessenberg too, but for errors that grow with B's
 * condition. A pass over that result reduces them again. All transformations are unitary, and entries are
 * dropped only once they are seen to be rounding errors, so the condition decides only how many passes it
 * takes.
 *
 * B's null space is split off first, as infinite eigenvalues. What the passes cannot finish is left to
 * rotations, in windows that go up the diagonal. */
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/qr/qr.h"
#include "ops/qr/reflectors.h"
#include "ops/schur/windows.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"

typedef struct reducer {
    schur_form *f;
    view spare;
    block tau;
    double *squares;
    int32_t *order;
    int64_t done;  /* columns of A */
    stretch stage; /* stands still, but for a report before each pass */
    double passes; /* so far, counted by their cost */
} reducer;

static view trailing(view a, int64_t first) {
    return view_spans(a, (span){first, a.rows.length}, (span){first, a.cols.length});
}

static view columns_from(view a, int64_t first) {
    return a.grid ? view_cols(a, first, a.cols.length) : a;
}

/* A step: M = M Q, where M may be absent. */
static void reflect_on_right(call *c, view v, block tau, view m) {
    if (m.grid)
        dlai_reflect(c, DLA_TRANS, v, tau, view_transpose(m));
}

/* A step. Takes the QR factors of some columns of A or B, from row `first` down, and applies Q to those rows
 * of `others`. */
static void triangularize(const reducer *r, int64_t first, view columns, int count, const view *others) {
    call *c = r->f->c;
    block tau = block_rows(r->tau, 0, columns.cols.length);
    dlai_geqrf(c, columns, tau, &(progress_state){0});
    for (int i = 0; i < count; i++)
        dlai_reflect(c, DLA_CONJ_TRANS, columns, tau, others[i]);
    reflect_on_right(c, columns, tau, columns_from(r->f->q, first));
    view_fill(c, region_strict(true), columns, 0);
}

/* A step, for B from row `first` on. */
static void triangularize_b(const reducer *r, int64_t first) {
    view a = r->f->a;
    triangularize(r, first, trailing(r->f->b, first), 1,
                  (view[]){view_spans(a, (span){first, a.rows.length}, (span){r->done, a.cols.length})});
}

/* A step: the columns from `first` on, of A, B and Z, are multiplied by the reflectors. */
static void transform_columns(const reducer *r, int64_t first, view v, block tau) {
    const schur_form *f = r->f;
    view targets[] = {f->a, f->b, f->z};
    for (int i = 0; i < 3; i++)
        reflect_on_right(f->c, v, tau, columns_from(targets[i], first));
}

/* From the triangle of B's QR factors, or a trailing part of it. */
static bool may_be_singular(const schur_form *f, view r, block room) {
    block diagonal = block_rows(room, 0, r.rows.length);
    gather_diagonal(f->c, r, diagonal);
    for (int64_t i = 0; i < diagonal.rows; i++)
        if (scalar_size(dlai_block_get(diagonal, i, 0)) <= sqrt(unit_roundoff(room.type)) * f->norms[1])
            return true;
    return false;
}

bool dlai_b_may_be_singular(const schur_form *f) {
    call *c = f->c;
    RELEASE_ON_RETURN(c);
    view factors = view_scratch(c, f->b, f->b.rows, f->b.cols);
    block tau = block_scratch(c, f->b.type, f->n, 1);
    view_copy(c, f->b, factors);
    dlai_geqrf(c, factors, tau, &(progress_state){0});
    return call_runs(c) && may_be_singular(f, factors, tau);
}

/* From B^H P = Q R, whose last rows are negligible: B Q then ends in so many columns of zeros. */
static int64_t find_nullity(const reducer *r) {
    call *c = r->f->c;
    view factors = trailing(r->spare, r->done);
    int64_t m = factors.rows.length, rank = m;
    while (dlai_next_pass(c)) {
        view_copy(c, view_adjoint(trailing(r->f->b, r->done)), factors);
        headroom room = {0};
        dlai_geqp3(c, factors, block_rows(r->tau, 0, m), r->order, &room, NULL);
        if (call_prepares(c))
            continue;
        dlai_tell_idle_ranks(c, factors.grid, block_rows(r->tau, 0, m));
        dlai_column_squares(c, region_triangle(true), view_transpose(factors), 1, r->squares);
        for (double sum = 0; rank > 0 && sqrt(sum += r->squares[rank - 1]) <= 2 * negligible_in_b(r->f);)
            rank--;
    }
    return m - rank;
}

/* A step. If they are rounding errors too, their Q would be arbitrary, and might swallow the rest of the
 * pencil. So it is made from random columns, and this returns true. */
static bool replace_if_null(const reducer *r, view columns) {
    double norm = dlai_norm(r->f->c, DLA_NORM_FROBENIUS, GENERAL, columns);
    if (call_prepares(r->f->c) || norm > 8 * unit_roundoff(columns.type) * r->f->norms[0])
        return false;
    dlai_fill_random(&(dla_matrix){.view = columns}, 1);
    return true;
}

/* Moves those columns first, and makes A's triangular. */
static void split_off_null_space(reducer *r, int64_t nullity) {
    schur_form *f = r->f;
    call *c = f->c;
    int64_t first = r->done, m = f->n - first;
    for (int64_t i = 0; i < m; i++)
        r->order[i] = (int32_t)((i + m - nullity) % m);
    r->done += nullity;
    while (dlai_next_pass(c)) {
        transform_columns(r, first, trailing(r->spare, first), block_rows(r->tau, 0, m - nullity));
        view targets[] = {f->a, f->b, f->z};
        for (int i = 0; i < 3 && targets[i].grid; i++)
            dlai_permute_rows(c, r->order, false, view_transpose(columns_from(targets[i], first)));
        view a = trailing(f->a, first), b = trailing(f->b, first);
        view_fill(c, region_all(), view_cols(b, 0, nullity), 0);
        bool is_shared = replace_if_null(r, view_cols(a, 0, nullity));
        triangularize(r, first, view_cols(a, 0, nullity), 2,
                      (view[]){columns_from(a, nullity), columns_from(b, nullity)});
        if (is_shared)
            view_fill(c, region_all(), view_cols(a, 0, nullity), 0);
        triangularize_b(r, r->done);
    }
}

/* Returns whether another pass may be made, and counts it. */
static bool takes_pass(reducer *r) {
    dlai_thaw_stage(r->stage);
    report_stage(1 - exp2(-r->passes - 0.2));
    dlai_freeze_stage();
    r->passes += (double)(r->f->n - r->done) / (double)r->f->n;
    return call_ok(r->f->c) && r->done < r->f->n && r->passes <= (double)dlai_tuning.triangular_passes;
}

/* Moves past the columns that are Hessenberg to within so many rounding errors. */
static void accept_columns(reducer *r, double errors) {
    schur_form *f = r->f;
    view a = trailing(f->a, r->done);
    double limit = errors * unit_roundoff(a.type) * f->norms[0] / sqrt((double)f->n);
    int64_t count = 0;
    dlai_column_squares(f->c, below_hessenberg(), a, 1, r->squares);
    while (count < a.cols.length && sqrt(r->squares[count]) <= limit)
        count++;
    dlai_region_fill(below_hessenberg(), view_cols(a, 0, count), 0);
    r->done += count;
}

/* A step. The first row of B^-1 A does not matter. Returns false if the rest is out of range. */
static bool make_pass(const reducer *r) {
    schur_form *f = r->f;
    call *c = f->c;
    int64_t next = r->done + 1, m = f->n - r->done;
    view x = trailing(r->spare, r->done), below = view_rows(x, 1, m);
    view_copy(c, trailing(f->a, r->done), x);
    dlai_trsm(c, UPPER, trailing(f->b, next), below);
    if (call_runs(c) && !(dlai_largest_part(c, region_all(), below) < sqrt(type_largest(x.type))))
        return false;
    block tau = block_rows(r->tau, 0, m - 1);
    if (!dlai_hessenberg(c, x, (span){0, m}, tau))
        return false;
    transform_columns(r, next, below, tau);
    triangularize_b(r, next);
    return true;
}

static int64_t clear_kernel(const windows *all, const window *w, local_pencil p, eigenvalue *values) {
    (void)all, (void)w, (void)values;
    dlai_block_clear_column(p);
    return 0;
}

/* A step. */
static void rotate(const reducer *r) {
    schur_form *f = r->f;
    RELEASE_ON_RETURN(f->c);
    int64_t order = min64(f->n, min64(f->a.rows.block, dlai_tuning.smallest_block + 2));
    windows all = dlai_windows_plan(f, order);
    for (all.full_from = r->done; call_runs(f->c) && all.full_from < f->n - 2 && call_proceeds(f->c, 0);
         all.full_from++)
        for (int64_t end = f->n; end > all.full_from + 2; end -= order - 1)
            run_window(&all, (window){{max64(all.full_from + 1, end - order), end}, .kernel = clear_kernel});
    dlai_windows_end(&all);
}

bool dlai_hessenberg_triangular(schur_form *f) {
    call *c = f->c;
    RELEASE_ON_RETURN(c);
    reducer r = {f, view_scratch(c, f->a, f->a.rows, f->a.cols), .tau = block_scratch(c, f->a.type, f->n, 1)};
    r.squares = dlai_call_scratch(c, f->n, sizeof *r.squares);
    r.order = dlai_call_scratch(c, f->n, sizeof *r.order);
    r.stage = dlai_freeze_stage();
    while (dlai_next_pass(c))
        triangularize_b(&r, 0);
    for (int64_t nullity = 1;
         nullity > 0 && call_ok(c) && may_be_singular(f, trailing(f->b, r.done), r.tau) && takes_pass(&r);) {
        nullity = find_nullity(&r);
        if (nullity > 0)
            split_off_null_space(&r, nullity);
    }
    bool in_range = true;
    for (int errors = 4; call_ok(c) && in_range; errors = (int)min64(2 * (int64_t)errors, 64)) {
        accept_columns(&r, errors);
        if (!takes_pass(&r))
            break;
        while (dlai_next_pass(c))
            in_range = make_pass(&r);
    }
    while (r.done < f->n && dlai_next_pass(c))
        rotate(&r);
    dlai_thaw_stage(r.stage);
    return call_ok(c);
}
