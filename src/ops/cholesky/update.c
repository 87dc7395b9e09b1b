/* Updates and downdates by plane rotations, a batch of columns at a time.
 *
 * A downdate goes as in LINPACK (Stewart, J. Inst. Maths Applics 23, 1979). With P = L^-1 X and
 * S^H S = I - P^H P, which exists if the result is definite, the rotations that move P's rows into S take
 * [L 0] to [L' X]. */
#include "ops/cholesky/update.h"

#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/cholesky/rotate.h"
#include "ops/shared/scan.h"

bool dlai_begin_changing(call *c, const char *name, const dla_factors *f, operand other) {
    if (!BEGIN_WITH_PACKED(c, name, 1, {"factors", dlai_factors_operand(f)}, other))
        return false;
    if (f->kind != DLA_CHOLESKY)
        return REFUSE(c, "the factors are not those of DLA_CHOLESKY");
    dlai_call_share(c, "the factors' triangle", f->options.triangle);
    return dlai_check_not_stale(c, f) && (f->zero_pivot < 0 || dlai_fail_zero_pivot(c, f->zero_pivot)) &&
           (!other.name || dlai_check_apart(c, other.name, view_local(other.matrix->view),
                                            "the factors' matrix", view_local(f->matrix.view)));
}

void dlai_guard_again(dla_factors *f) {
    dlai_watch_stop(&f->watch);
    dlai_factors_guard(f);
}

/* A step, whose scratch lasts: a copy of the batch that begins at a column. */
static view batch_of(call *c, halves l, view x, int64_t first) {
    view columns = view_cols(x, first, min64(x.cols.length, first + dlai_tuning.reduction_panel));
    view copy = view_scratch_on(c, l.part[0].grid, x.type, x.rows.length, columns.cols.length);
    view_copy(c, columns, copy);
    return copy;
}

static view rows_of_part(halves l, int which, view x) {
    return view_rows(x, halves_start(l, which), x.rows.length);
}

void dlai_cholesky_add(call *c, halves l, view x) {
    for (int64_t first = 0; first < x.cols.length; first += dlai_tuning.reduction_panel) {
        RELEASE_ON_RETURN(c);
        view batch = batch_of(c, l, x, first);
        for (int which = 0; which < 2; which++)
            dlai_absorb(c, l.part[which], rows_of_part(l, which, batch));
    }
}

/* From P^T, which it spoils. Returns whether S exists. */
static bool find_rotations(block p, block s, rotations g) {
    dlai_block_fill(s, 0);
    dlai_block_fill(block_diagonal(s), 1);
    dlai_block_rank_update(true, true, -1, p, NULL, 1, s);
    if (dlai_find_not_finite(s, &(int64_t){0}, &(int64_t){0}) || dlai_block_potrf(s) >= 0)
        return false;
    for (int64_t j = p.cols - 1; j >= 0; j--) {
        rotations row = rotations_rows(g, j, j + 1);
        dlai_block_absorb(s, column_at(p, j),
                          (rotations){block_transpose(row.cosines), block_transpose(row.sines)});
    }
    dlai_block_scale(-1, g.sines);
    return true;
}

/* A step, which agrees before it writes. */
static void subtract_batch(call *c, const dla_factors *f, view x, int64_t first) {
    RELEASE_ON_RETURN(c);
    halves l = factor_as_lower(f);
    view p = batch_of(c, l, x, first);
    int64_t n = p.rows.length, count = p.cols.length;
    block whole = block_scratch(c, x.type, c->comm.rank == 0 ? count : 0, n);
    block s = block_scratch(c, x.type, count, count), table = block_scratch(c, x.type, n, 2 * count);
    whole = block_reshape(whole, count, n);
    dlai_trsm_halves(c, false, l, p);
    dlai_transfer(c, 1, endpoint_on_grid(p), 0, endpoint_of_array(c, block_transpose(whole), 0));
    rotations g = {table, table};
    if (call_runs(c))
        g = (rotations){block_cols(table, 0, count), block_cols(table, count, 2 * count)};
    if (call_runs(c) && c->comm.rank == 0 && !find_rotations(whole, s, g))
        dlai_fail(&c->failure, DLA_ERR_NOT_DEFINITE,
                  "the downdate would leave a matrix that is not positive definite");
    if (!dlai_call_agree(c))
        return;
    dlai_may_write(c, &f->matrix);
    if (call_runs(c))
        replicate(c->comm, 0, table);
    view_fill(c, region_all(), p, 0);
    for (int which = 1; which >= 0; which--)
        dlai_rotate_backwards(c, call_runs(c) ? rotations_rows(g, halves_start(l, which), n) : g,
                              l.part[which], rows_of_part(l, which, p));
}

/* A step. A later batch may fail after the earlier ones have been taken out. */
static void subtract(call *c, const dla_factors *f, view x) {
    RELEASE_ON_RETURN(c);
    view stored = matrix_entries(&f->matrix);
    region used = entries_region(&f->matrix, factors_region(f));
    bool several = x.cols.length > dlai_tuning.reduction_panel;
    view saved = several ? view_scratch(c, stored, stored.rows, stored.cols) : stored;
    dlai_add(c, used, 1, stored, 0, saved);
    for (int64_t first = 0; first < x.cols.length && x.rows.length > 0 && !c->agreed;
         first += dlai_tuning.reduction_panel)
        subtract_batch(c, f, x, first);
    if (c->agreed)
        dlai_add(c, used, 1, saved, 0, stored);
}

static bool begin(call *c, const char *name, const dla_factors *f, const dla_matrix *x) {
    return dlai_begin_changing(c, name, f, (operand){"x", x}) &&
           dlai_check_size(c, "x", x->view, f->matrix.view.rows.length, x->view.cols.length) &&
           check_finite(c, "x", x->view);
}

dla_status dla_cholesky_update(dla_factors *factors, const dla_matrix *x) {
    call c;
    if (begin(&c, __func__, factors, x) &&
        has_outlier(region_all(), x->view, 0, sqrt(type_largest(x->view.type))))
        dlai_fail(&c.failure, DLA_ERR_RANGE, "x x^H overflows %s", type_name(x->view.type));
    while (next_pass_writing(&c, dlai_factors_operand(factors))) {
        dlai_cholesky_add(&c, factor_as_lower(factors), operand_as_lower(factors, x->view));
        if (call_runs(&c))
            dlai_guard_again(factors);
    }
    return dlai_call_end(&c);
}

dla_status dla_cholesky_downdate(dla_factors *factors, const dla_matrix *x) {
    call c;
    begin(&c, __func__, factors, x);
    while (dlai_next_pass(&c)) {
        subtract(&c, factors, operand_as_lower(factors, x->view));
        if (call_runs(&c))
            dlai_guard_again(factors);
    }
    return dlai_call_end(&c);
}
