#include "ops/shared/diagonal.h"

#include "core/block/watch.h"
#include "dist/handles/operands.h"
#include "dist/move/transfer.h"
#include <inttypes.h>

bool dlai_next_diagonal_run(view a, span *run, block *entries) {
    for (int64_t start = run->end; start < diagonal_length(a);) {
        int64_t next = max64(axis_next_owned(a.rows, start), axis_next_owned(a.cols, start));
        if (next == start) {
            *run = (span){start, min64(axis_run_end(a.rows, start), axis_run_end(a.cols, start))};
            *entries = view_local(view_spans(a, *run, *run));
            entries->cols = 1;
            entries->ld++;
            entries->transposed = true;
            return true;
        }
        start = next;
    }
    return false;
}

void dlai_gather_diagonal(call *c, view a, block diagonal) {
    dlai_block_fill(diagonal, 0);
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(a, &run, &entries);)
        block_copy(entries, block_rows(diagonal, run.start, run.end));
    dlai_comm_allreduce(c->comm, REDUCE_OR, DLA_BYTE, diagonal.data, block_bytes(diagonal));
}

bool dlai_check_diagonal_nonzero(call *c, const char *name, view a) {
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(a, &run, &entries);)
        for (int64_t i = run.start; i < run.end; i++)
            if (dlai_block_get(entries, i - run.start, 0) == 0)
                return dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, i, i,
                                    "%s is singular: diagonal entry %" PRI_INDEX " is zero", name, i);
    return call_ok(c);
}

/* Every rank gets room for the whole diagonal, which is no larger than a panel. */
static block prepare_copy(call *c, const char *name, const dla_matrix *a, const dla_vector *diagonal) {
    const dla_matrix *vector = dlai_vector_operand(diagonal);
    if (!dlai_call_begin_with(c, name, (const operand[]){{"a", a}, {"diagonal", vector}, {NULL, NULL}}))
        return (block){0};
    int64_t length = diagonal_length(a->view);
    dlai_check_size(c, "the diagonal", vector_column(diagonal), length, 1);
    dlai_transfer_prepare(c, a->view.type, a->view.type);
    return block_packed(a->view.type, dlai_call_zeros(c, length, type_size(a->view.type)), length, 1);
}

dla_status dla_matrix_get_diagonal(const dla_matrix *a, dla_vector *diagonal) {
    call c;
    block whole = prepare_copy(&c, __func__, a, diagonal);
    if (dlai_agree_to_write(&c, dlai_vector_operand(diagonal))) {
        block entries;
        for (span run = {0}; dlai_next_diagonal_run(a->view, &run, &entries);)
            block_copy(entries, block_rows(whole, run.start, run.end));
        dlai_comm_allreduce(c.comm, REDUCE_OR, DLA_BYTE, whole.data, block_bytes(whole));
        dlai_transfer(&c, 1, endpoint_of_array(&c, whole, DLA_ALL_RANKS), 0,
                      endpoint_on_grid(vector_column(diagonal)));
    }
    return dlai_call_end(&c);
}

dla_status dla_matrix_set_diagonal(dla_matrix *a, const dla_vector *diagonal) {
    call c;
    block whole = prepare_copy(&c, __func__, a, diagonal);
    if (dlai_call_agree(&c)) {
        dlai_transfer(&c, 1, endpoint_on_grid(vector_column(diagonal)), 0,
                      endpoint_of_array(&c, whole, DLA_ALL_RANKS));
        block entries;
        for (span run = {0}; dlai_next_diagonal_run(a->view, &run, &entries);) {
            dlai_note_write(entries);
            block_copy(block_rows(whole, run.start, run.end), entries);
        }
    }
    return dlai_call_end(&c);
}
