/* Copying between a matrix's diagonal and a vector. */
#include "ops/shared/diagonal.h"
#include "core/block/watch.h"
#include "dist/handles/operands.h"
#include "dist/move/transfer.h"

/* Every rank gets room for the whole diagonal, which is no larger than a panel. */
static block prepare_copy(call *c, const char *name, const dla_matrix *a, const dla_vector *diagonal) {
    const dla_matrix *vector = dlai_vector_operand(diagonal);
    if (!BEGIN_WITH_PACKED(c, name, 1, {"a", a}, {"diagonal", vector}))
        return (block){0};
    int64_t length = diagonal_length(a->view);
    dlai_check_size(c, "the diagonal", vector_column(diagonal), length, 1);
    dlai_transfer_prepare(c, a->view.type, a->view.type);
    return block_scratch(c, a->view.type, length, 1);
}

dla_status dla_matrix_get_diagonal(const dla_matrix *a, dla_vector *diagonal) {
    call c;
    block whole = prepare_copy(&c, __func__, a, diagonal);
    if (dlai_agree_to_write(&c, dlai_vector_operand(diagonal))) {
        dlai_matrix_gather_diagonal(&c, a, whole);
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
        for (span run = {0}; dlai_matrix_next_diagonal_run(a, &run, &entries);) {
            dlai_note_write(entries);
            block_copy(block_rows(whole, run.start, run.end), entries);
        }
        dlai_packed_keep_hermitian(a);
    }
    return dlai_call_end(&c);
}
