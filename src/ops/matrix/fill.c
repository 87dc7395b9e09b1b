/* Setting a matrix's entries, and reading one. */
#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "ops/shared/storage.h"
#include "ops/shared/weights.h"
#include <inttypes.h>

typedef struct filling {
    call *c;
    const dla_matrix *a;
    dla_fill_fn fill;
    void *context;
} filling;

static void run_filling(void *state) {
    const filling *f = state;
    for (local_part p = {0}; call_ok(f->c) && matrix_next_part(f->a, &p);) {
        int result = f->fill(f->context, p.rows.start, p.cols.start, p.entries.rows, p.entries.cols,
                             block_at(p.entries, 0, 0), p.entries.ld);
        if (result != 0)
            dlai_fail_at(&f->c->failure, DLA_ERR_CALLBACK, p.rows.start, p.cols.start,
                         "the callback returned %d for the block at (%" PRI_INDEX ", %" PRI_INDEX ")", result,
                         p.rows.start, p.cols.start);
    }
}

dla_status dla_matrix_fill(dla_matrix *a, dla_fill_fn fill, void *context) {
    call c;
    if (BEGIN_WITH_BAND(&c, {"a", a}) && !fill)
        REFUSE(&c, "fill is NULL");
    if (dlai_agree_to_write(&c, a)) {
        dlai_call_back(&c, run_filling, &(filling){&c, a, fill, context});
        dlai_call_agree(&c);
    }
    return dlai_call_end(&c);
}

dla_status dla_matrix_fill_constant(dla_matrix *a, dla_scalar value) {
    call c;
    if (BEGIN_WITH_BAND(&c, {"a", a}))
        dlai_check_scalar(&c, "value", value, a->view.type);
    if (dlai_agree_to_write(&c, a))
        storage_of(a)->fill(a, value, value);
    return dlai_call_end(&c);
}

dla_status dla_matrix_fill_identity(dla_matrix *a) {
    call c;
    BEGIN_WITH_BAND(&c, {"a", a});
    if (dlai_agree_to_write(&c, a))
        storage_of(a)->fill(a, 0, 1);
    return dlai_call_end(&c);
}

dla_status dla_matrix_fill_random(dla_matrix *a, uint64_t seed) {
    call c;
    BEGIN_WITH_BAND(&c, {"a", a});
    dlai_call_share_digest(&c, "seed", seed);
    if (dlai_agree_to_write(&c, a))
        dlai_fill_random(a, seed);
    return dlai_call_end(&c);
}

static bool check_position(call *c, view v, int64_t row, int64_t col) {
    dlai_call_share_position(c, "row", row);
    dlai_call_share_position(c, "col", col);
    return dlai_check_position(c, "row", row, v.rows.length) &&
           dlai_check_position(c, "col", col, v.cols.length);
}

dla_status dla_matrix_get(const dla_matrix *a, int64_t row, int64_t col, dla_scalar *value) {
    call c;
    if (BEGIN_WITH_BAND(&c, {"a", a}) && check_position(&c, a->view, row, col))
        dlai_check_pointer(&c, "value", value);
    if (dlai_call_agree(&c)) {
        block entry;
        *value = 0; /* outside a band */
        if (matrix_holds(a, row, col, &entry))
            *value = dlai_block_get(entry, 0, 0);
        replicate(c.comm, matrix_owner(a, row, col), RECORD(*value));
    }
    return dlai_call_end(&c);
}

dla_status dla_matrix_set(dla_matrix *a, int64_t row, int64_t col, dla_scalar value) {
    call c;
    block entry;
    bool mine = BEGIN_WITH_BAND(&c, {"a", a}) && check_position(&c, a->view, row, col) &&
                dlai_check_in_band(&c, a, row, col, value) && matrix_holds(a, row, col, &entry) &&
                dlai_check_fit(&c, "value", value, a->view.type);
    if (dlai_call_agree(&c) && mine) {
        dlai_note_write(entry);
        dlai_block_set(entry, 0, 0, value);
    }
    return dlai_call_end(&c);
}
