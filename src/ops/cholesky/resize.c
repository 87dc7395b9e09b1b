/* Appending rows and columns to Cholesky factors, and removing some. Dense factors keep to the top left of a
 * square that may be larger, and move only when they outgrow it. */
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/cholesky/cholesky.h"
#include "ops/cholesky/update.h"
#include "ops/shared/scan.h"
#include <inttypes.h>

/* Where the factors go. */
typedef struct target {
    int64_t order;
    view room;
    dla_matrix matrix;
    bool moves;
    char *lists;
} target;

/* The blocks stay as they are, unless the matrix has outgrown them. */
static axis resized(axis x, int64_t length, int procs) {
    int64_t preferred = dlai_preferred_block(length, procs);
    if (2 * x.block < preferred)
        return (axis){length, preferred, 0, x.procs, x.me, x.over};
    return axis_part(x, 0, length);
}

/* Spare room makes a move rare: it costs O(n^2) once in n / 16 appended columns. */
static void plan_target(call *c, const dla_factors *f, int64_t order, target *t) {
    view a = f->matrix.view;
    bool packed = matrix_is_packed(&f->matrix);
    *t = (target){order, f->room.grid ? f->room : a, .moves = false};
    if (order >= MAX_DIMENSION)
        dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED, "the order would reach the limit of %d", MAX_DIMENSION);
    t->lists = dlai_call_allocate(c, order, type_size(a.type) + (int64_t)sizeof(int32_t));
    t->moves = packed || order > t->room.rows.length;
    if (!t->moves) {
        dlai_matrix_share(&t->matrix, &f->matrix, view_part(t->room, 0, 0, order, order));
        t->matrix.origin = f->matrix.origin;
        return;
    }
    int64_t size = packed ? order : min64(MAX_DIMENSION, order + order / 16 + 16);
    int procs = (int)max64(a.rows.procs, a.cols.procs);
    view shape = {a.type, a.grid, resized(a.rows, size, procs), .cols = resized(a.cols, size, procs)};
    matrix_allocate_as(c, &t->matrix, shape, f->matrix.form);
    t->room = t->matrix.view;
    if (call_ok(c) && !packed)
        t->matrix.view = view_part(t->room, 0, 0, order, order);
}

static halves target_as_lower(const dla_factors *f, const target *t) {
    return halves_as_lower(DLA_TRANS, matrix_halves(&t->matrix, f->options.triangle == DLA_LOWER));
}

/* Ends the call, and gives the factors their new place if it has succeeded. */
static dla_status settle(call *c, dla_factors *f, target *t) {
    if (call_ok(c)) {
        dla_matrix old = f->matrix;
        char *old_lists = f->grown_lists;
        dlai_watch_stop(&f->watch);
        f->matrix = t->matrix;
        f->matrix.lent = true;
        f->room = t->room;
        f->rank = t->order;
        f->grown_lists = t->lists;
        f->scalars = block_packed(f->scalars.type, t->lists, t->order, 1);
        f->pivots = (int32_t *)(void *)(t->lists + block_bytes(f->scalars));
        dlai_factors_guard(f);
        t->matrix = old;
        t->lists = old_lists;
    }
    dlai_matrix_clear(&t->matrix);
    dlai_free(t->lists);
    return dlai_call_end(c);
}

/* A step. With the new columns [B; C], the new rows of L are [W^H M], where W = L^-1 B and M M^H = C - W^H W.
 */
static void append(call *c, const dla_factors *f, view columns, const target *t) {
    RELEASE_ON_RETURN(c);
    halves l = factor_as_lower(f), grown = target_as_lower(f, t);
    int64_t count = columns.cols.length, n = t->order - count;
    view w = view_scratch_on(c, f->matrix.view.grid, columns.type, n, count);
    view m = view_scratch_on(c, w.grid, columns.type, count, count);
    view_copy(c, operand_as_lower(f, view_rows(columns, 0, n)), w);
    view_fill(c, region_all(), m, 0);
    dlai_add(c, region_triangle(true), 1, view_as_lower(view_rows(columns, n, t->order), f->options.triangle),
             0, m);
    dlai_trsm_halves(c, false, l, w);
    dlai_rank_update(c, &(product){-1, 1, view_adjoint(w), .c = m}, HERMITIAN_LOWER, false);
    dlai_cholesky_columns(c, m, n, &(progress_state){0});
    if (!dlai_call_agree(c))
        return;
    dlai_may_write(c, &t->matrix);
    if (t->moves)
        dlai_copy_halves(c, region_triangle(true), n, n, (spot){.h = l}, (spot){.h = grown});
    dlai_copy_halves(c, region_all(), count, n, (spot){.h = halves_of_view(view_adjoint(w), true)},
                     (spot){grown, n, 0});
    dlai_copy_halves(c, region_triangle(true), count, count, (spot){.h = halves_of_view(m, true)},
                     (spot){grown, n, n});
}

dla_status dla_cholesky_append(dla_factors *factors, const dla_matrix *columns) {
    call c;
    target t = {0};
    if (dlai_begin_changing(&c, __func__, factors, (operand){"columns", columns})) {
        view v = columns->view;
        int64_t n = factors->matrix.view.rows.length;
        region read =
            factors->options.triangle == DLA_LOWER ? (region){REGION_LOWER, n} : (region){REGION_UPPER, n};
        if (dlai_check_size(&c, "columns", v, n + v.cols.length, v.cols.length) &&
            check_finite(&c, "columns", view_rows(v, 0, n)) && dlai_check_finite_in(&c, "columns", read, v))
            plan_target(&c, factors, v.rows.length, &t);
        if (call_ok(&c))
            dlai_check_apart(&c, "columns", view_local(v), "the factors' matrix", view_local(t.matrix.view));
    }
    while (dlai_next_pass(&c))
        append(&c, factors, columns->view, &t);
    return settle(&c, factors, &t);
}

/* The triangle from an index on. */
static halves trailing(halves l, int64_t start) {
    int64_t n = l.part[0].rows.length, half = halves_start(l, 1);
    if (start >= half)
        return halves_of_view(view_part(l.part[1], start - half, start - half, n - start, n - start), true);
    l.part[0] = view_spans(l.part[0], (span){start, n}, (span){start, half});
    return l;
}

/* A step that moves the rows and columns after some over them, by strips from the left. */
static void close_gap(call *c, view l, span gone) {
    RELEASE_ON_RETURN(c);
    int64_t count = span_length(gone), n = l.rows.length - count, width = dlai_tuning.reduction_panel;
    block room = block_scratch(c, l.type, axis_count(l.rows), width);
    dlai_transfer_prepare(c, l.type, l.type);
    for (span cols = {0, 0}; cols.end < n && gone.start < n && call_runs(c);) {
        bool before = cols.end < gone.start;
        cols = (span){cols.end, min64(before ? gone.start : n, cols.end + width)};
        span rows = {max64(gone.start, cols.start), n};
        view to = view_spans(l, rows, cols), copy = view_packed(to, to.rows, to.cols, room);
        view_copy(c,
                  view_part(l, rows.start + count, cols.start + (before ? 0 : count), to.rows.length,
                            to.cols.length),
                  copy);
        region_add(region_from(region_triangle(true), rows.start, cols.start), 1, view_local(copy), 0, to);
    }
}

/* A step. Without the middle of [L11; L21 L22; L31 L32 L33], L33 must make up for L32. */
static void remove_span(call *c, const dla_factors *f, span gone, const target *t) {
    halves l = factor_as_lower(f), shrunk = target_as_lower(f, t);
    int64_t n = l.part[0].rows.length, after = n - gone.end;
    for (int which = 0; which < 2 && after > 0; which++) {
        int64_t start = halves_start(l, which);
        span cols = {max64(0, gone.start - start), min64(l.part[which].cols.length, gone.end - start)};
        if (span_length(cols) > 0)
            dlai_cholesky_add(c, trailing(l, gone.end),
                              view_spans(l.part[which], (span){gone.end - start, n - start}, cols));
    }
    if (!t->moves) {
        close_gap(c, l.part[0], gone);
        return;
    }
    dlai_copy_halves(c, region_triangle(true), gone.start, gone.start, (spot){.h = l}, (spot){.h = shrunk});
    dlai_copy_halves(c, region_all(), after, gone.start, (spot){l, gone.end, 0},
                     (spot){shrunk, gone.start, 0});
    dlai_copy_halves(c, region_triangle(true), after, after, (spot){l, gone.end, gone.end},
                     (spot){shrunk, gone.start, gone.start});
}

dla_status dla_cholesky_remove(dla_factors *factors, int64_t first, int64_t count) {
    call c;
    target t = {0};
    if (dlai_begin_changing(&c, __func__, factors, (operand){NULL, NULL})) {
        int64_t n = factors->matrix.view.rows.length;
        dlai_call_share_position(&c, "first", first);
        dlai_call_share(&c, "count", count);
        if (first < 0 || count < 0 || count > n - first)
            REFUSE(&c, "%" PRId64 " rows from row %" PRI_INDEX " on are not among the matrix's %" PRId64,
                   count, first, n);
        else
            plan_target(&c, factors, n - count, &t);
    }
    while (next_pass_writing(&c, dlai_factors_operand(factors)))
        remove_span(&c, factors, (span){first, first + count}, &t);
    return settle(&c, factors, &t);
}
