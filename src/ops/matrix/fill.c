/* Setting a matrix's entries, and reading one. */
#include "dist/handles/operands.h"
#include "ops/band/band.h"
#include "ops/shared/diagonal.h"
#include <inttypes.h>

static void fill_block(call *c, block part, int64_t row, int64_t col, dla_fill_fn fill, void *context) {
    int result = call_ok(c) ? fill(context, row, col, part.rows, part.cols, part.data, part.ld) : 0;
    if (result != 0)
        dlai_fail_at(&c->failure, DLA_ERR_CALLBACK, row, col,
                     "the callback returned %d for the block at (%" PRI_INDEX ", %" PRI_INDEX ")", result,
                     row, col);
}

static void fill_band_columns(call *c, const band *b, dla_fill_fn fill, void *context) {
    for (span cols = band_cols(b), rows; cols.start < cols.end; cols.start++) {
        block column = band_column(b, cols.start, &rows);
        fill_block(c, column, rows.start, cols.start, fill, context);
    }
}

static void fill_blocks(call *c, const dla_matrix *a, dla_fill_fn fill, void *context) {
    if (matrix_band(a)) {
        fill_band_columns(c, matrix_band(a), fill, context);
        return;
    }
    view v = a->view;
    for (span cols = axis_next_run(v.cols, 0); cols.start < cols.end; cols = axis_next_run(v.cols, cols.end))
        for (span rows = axis_next_run(v.rows, 0); rows.start < rows.end;
             rows = axis_next_run(v.rows, rows.end))
            fill_block(c, view_local(view_spans(v, rows, cols)), rows.start, cols.start, fill, context);
}

typedef struct filling {
    call *c;
    const dla_matrix *a;
    dla_fill_fn fill;
    void *context;
} filling;

static void run_filling(void *state) {
    const filling *f = state;
    fill_blocks(f->c, f->a, f->fill, f->context);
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
    if (dlai_agree_to_write(&c, a)) {
        if (matrix_band(a))
            dlai_band_fill(matrix_band(a), value, value);
        else
            dlai_block_fill(view_local(a->view), value);
    }
    return dlai_call_end(&c);
}

dla_status dla_matrix_fill_identity(dla_matrix *a) {
    call c;
    BEGIN_WITH_BAND(&c, {"a", a});
    if (dlai_agree_to_write(&c, a) && matrix_band(a)) {
        dlai_band_fill(matrix_band(a), 0, 1);
    } else if (call_ok(&c)) {
        dlai_block_fill(view_local(a->view), 0);
        block entries;
        for (span run = {0}; dlai_next_diagonal_run(a->view, &run, &entries);)
            dlai_block_fill(entries, 1);
    }
    return dlai_call_end(&c);
}

typedef struct generator {
    dla_type type;
    uint64_t seed;
} generator;

static int generate(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *data,
                    int64_t ld) {
    const generator *g = context;
    block part = {.type = g->type, .data = data, .rows = rows, .cols = cols, .ld = ld};
    dlai_block_fill_random(part, row, col, g->seed);
    return 0;
}

dla_status dla_matrix_fill_random(dla_matrix *a, uint64_t seed) {
    call c;
    BEGIN_WITH_BAND(&c, {"a", a});
    dlai_call_share_digest(&c, "seed", seed);
    if (dlai_agree_to_write(&c, a))
        fill_blocks(&c, a, generate, &(generator){a->view.type, seed});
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
        dlai_comm_broadcast(c.comm, matrix_owner(a, row, col), value, sizeof *value);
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
