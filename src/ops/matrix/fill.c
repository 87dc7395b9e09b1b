/* Setting a matrix's entries, and reading one. */
#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "ops/shared/storage.h"
#include "ops/shared/weights.h"
#include <inttypes.h>

typedef struct filling {
    call *c;
    const dla_matrix *a;
    region wanted;
    dla_fill_fn fill;
    void *context;
} filling;

static void fill_within(const filling *f, local_part p, span rows, span cols) {
    rows = span_overlap(rows, p.rows);
    if (!call_ok(f->c) || span_length(rows) <= 0)
        return;
    int result =
        f->fill(f->context, rows.start, cols.start, span_length(rows), span_length(cols),
                block_at(p.entries, rows.start - p.rows.start, cols.start - p.cols.start), p.entries.ld);
    if (result != 0)
        dlai_fail_at(&f->c->failure, DLA_ERR_CALLBACK, rows.start, cols.start,
                     "the callback returned %d for the block at (%" PRI_INDEX ", %" PRI_INDEX ")", result,
                     rows.start, cols.start);
}

/* The rows that all of a part's columns have in the region go as one block, and the others by columns. */
static void run_filling(void *state) {
    const filling *f = state;
    block_fetch(matrix_stored(f->a), TO_UPDATE);
    bool lower = f->wanted.kind == REGION_LOWER;
    int64_t m = f->a->view.rows.length;
    for (local_part p = {0}; call_ok(f->c) && matrix_next_part(f->a, &p);) {
        int64_t last = lower ? p.cols.end - 1 : p.cols.start;
        span all = region_rows(f->wanted, m, (span){last, last + 1});
        fill_within(f, p, all, p.cols);
        for (int64_t j = p.cols.start; j < p.cols.end && f->wanted.kind != REGION_ALL; j++) {
            span own = region_rows(f->wanted, m, (span){j, j + 1});
            fill_within(f, p, lower ? (span){own.start, all.start} : (span){all.end, own.end},
                        (span){j, j + 1});
        }
    }
}

/* The rest of a call that has begun. */
static dla_status fill_region(call *c, region wanted, dla_matrix *a, dla_fill_fn fill, void *context) {
    if (!fill)
        REFUSE(c, "fill is NULL");
    if (dlai_agree_to_write(c, a)) {
        dlai_call_back(c, run_filling, &(filling){c, a, wanted, fill, context});
        dlai_packed_keep_hermitian(a);
        dlai_call_agree(c);
    }
    return dlai_call_end(c);
}

dla_status dla_matrix_fill(dla_matrix *a, dla_fill_fn fill, void *context) {
    call c;
    BEGIN_WITH_ANY(&c, {"a", a});
    return fill_region(&c, region_all(), a, fill, context);
}

dla_status dla_matrix_fill_triangle(dla_triangle part, dla_matrix *a, dla_fill_fn fill, void *context) {
    call c;
    if (BEGIN_WITH_ANY(&c, {"a", a}) && dlai_check_choice(&c, "triangle", (int)part, DLA_LOWER, DLA_UPPER))
        dlai_check_stored_triangle(&c, "a", a, part);
    return fill_region(&c, matrix_is_packed(a) ? region_all() : region_triangle(part == DLA_LOWER), a, fill,
                       context);
}

/* Between an entry and what is stored for it. */
static dla_scalar as_stored(const dla_matrix *a, int64_t row, int64_t col, dla_scalar value) {
    if (a->form.kind != STRUCTURE_HERMITIAN)
        return value;
    return row == col ? creal(value) : is_across_diagonal(a, row, col) ? conj(value) : value;
}

dla_status dla_matrix_fill_constant(dla_matrix *a, dla_scalar value) {
    call c;
    if (BEGIN_WITH_ANY(&c, {"a", a}))
        dlai_check_scalar(&c, "value", value, a->view.type);
    if (dlai_agree_to_write(&c, a))
        storage_of(a)->fill(a, value, as_stored(a, 0, 0, value));
    return dlai_call_end(&c);
}

dla_status dla_matrix_fill_identity(dla_matrix *a) {
    call c;
    BEGIN_WITH_ANY(&c, {"a", a});
    if (dlai_agree_to_write(&c, a))
        storage_of(a)->fill(a, 0, 1);
    return dlai_call_end(&c);
}

dla_status dla_matrix_fill_random(dla_matrix *a, uint64_t seed) {
    call c;
    BEGIN_WITH_ANY(&c, {"a", a});
    dlai_call_share_digest(&c, "seed", seed);
    if (dlai_agree_to_write(&c, a)) {
        dlai_fill_random(a, seed);
        dlai_packed_keep_hermitian(a);
    }
    return dlai_call_end(&c);
}

static bool check_position(call *c, view v, int64_t row, int64_t col) {
    dlai_call_share_position(c, "row", row);
    dlai_call_share_position(c, "col", col);
    return dlai_check_position(c, "row", row, v.rows.length) &&
           dlai_check_position(c, "col", col, v.cols.length);
}

/* As matrix_holds(), where an entry's mirror image may stand for it. */
static bool holds_either(const dla_matrix *a, int64_t row, int64_t col, block *entry) {
    bool mirrored = is_mirrored(a->form) && is_across_diagonal(a, row, col);
    return matrix_holds(a, mirrored ? col : row, mirrored ? row : col, entry);
}

dla_status dla_matrix_get(const dla_matrix *a, int64_t row, int64_t col, dla_scalar *value) {
    call c;
    if (BEGIN_WITH_ANY(&c, {"a", a}) && check_position(&c, a->view, row, col))
        dlai_check_pointer(&c, "value", value);
    if (dlai_call_agree(&c)) {
        block entry;
        *value = 0; /* outside a band or a triangle */
        if (holds_either(a, row, col, &entry))
            *value = as_stored(a, row, col, dlai_block_get(entry, 0, 0));
        replicate(c.comm, matrix_owner(a, row, col), RECORD(*value));
    }
    return dlai_call_end(&c);
}

static bool check_in_triangle(call *c, const dla_matrix *a, int64_t row, int64_t col, dla_scalar value) {
    if (value != 0 && !is_mirrored(a->form) && is_across_diagonal(a, row, col) &&
        matrix_owner(a, row, col) == c->comm.rank)
        return dlai_fail_at(
            &c->failure, DLA_ERR_ARGUMENT, row, col,
            "entry (%" PRI_INDEX ", %" PRI_INDEX ") is outside the triangle, so it must be zero", row, col);
    return true;
}

dla_status dla_matrix_set(dla_matrix *a, int64_t row, int64_t col, dla_scalar value) {
    call c;
    block entry;
    bool mine = BEGIN_WITH_ANY(&c, {"a", a}) && check_position(&c, a->view, row, col) &&
                dlai_check_in_band(&c, a, row, col, value) && check_in_triangle(&c, a, row, col, value) &&
                holds_either(a, row, col, &entry) && dlai_check_fit(&c, "value", value, a->view.type);
    if (dlai_call_agree(&c) && mine) {
        dlai_note_write(entry);
        dlai_block_set(entry, 0, 0, as_stored(a, row, col, value));
    }
    return dlai_call_end(&c);
}
