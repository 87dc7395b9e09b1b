/* Copying between a band matrix and the caller's arrays. */
#include "dist/move/slab.h"
#include "ops/band/band.h"
#include <inttypes.h>

/* Both ends have a row for each column of the matrix, or for each entry of a diagonal. */
typedef struct exchange {
    slab slab;
    block mine;
    endpoint array;
} exchange;

static exchange begin_whole(call *c, const char *name, const dla_matrix *a, int root, const void *data,
                            int64_t ld) {
    if (!dlai_band_begin(c, name, a, NULL, NULL))
        return (exchange){0};
    const band *b = matrix_band(a);
    block whole = {b->stored.type, (char *)data, b->stored.rows, b->n, .ld = ld};
    return (exchange){dlai_slab_plan(c, b, band_col_cut(b)), block_transpose(b->stored),
                      dlai_checked_array(c, block_transpose(whole), root)};
}

static exchange begin_diagonal(call *c, const char *name, const dla_matrix *a, int64_t offset, int root,
                               const void *data) {
    if (!dlai_band_begin(c, name, a, NULL, NULL))
        return (exchange){0};
    const band *b = matrix_band(a);
    dlai_call_share(c, "offset", offset);
    if (!band_includes(b, 0, offset)) {
        REFUSE(c, "offset is %" PRId64 "; the band's diagonals are those from %" PRId64 " to %" PRId64,
               offset, -b->lower, b->upper);
        return (exchange){0};
    }
    cut at = band_diagonal_cut(b, offset);
    return (exchange){dlai_slab_plan(c, b, at), band_own_diagonal(b, offset),
                      dlai_checked_array(c, block_packed(b->stored.type, (void *)data, at.length, 1), root)};
}

static void clear_other_rows(const band *b) {
    span cols = band_cols(b);
    for (int64_t col = cols.start; col < cols.end; col++) {
        span rows;
        if (band_column(b, col, &rows).rows == b->stored.rows)
            continue;
        block column = column_at(b->stored, col - cols.start);
        dlai_block_fill(block_rows(column, 0, b->upper + rows.start - col), 0);
        dlai_block_fill(block_rows(column, b->upper + rows.end - col, column.rows), 0);
    }
}

dla_status dla_band_scatter(dla_matrix *a, int root, const void *data, int64_t ld) {
    call c;
    exchange e = begin_whole(&c, __func__, a, root, data, ld);
    if (dlai_call_agree(&c)) {
        dlai_slab_load(&e.slab, e.array, e.mine);
        clear_other_rows(matrix_band(a));
    }
    return dlai_call_end(&c);
}

dla_status dla_band_scatter_diagonal(dla_matrix *a, int64_t offset, int root, const void *data) {
    call c;
    exchange e = begin_diagonal(&c, __func__, a, offset, root, data);
    if (dlai_call_agree(&c))
        dlai_slab_load(&e.slab, e.array, e.mine);
    return dlai_call_end(&c);
}

static dla_status gather(call *c, exchange e) {
    if (dlai_call_agree(c)) {
        dlai_note_write(view_local(e.array.mine));
        dlai_slab_store(&e.slab, 1, e.mine, 0, e.array);
    }
    return dlai_call_end(c);
}

dla_status dla_band_gather(const dla_matrix *a, int root, void *data, int64_t ld) {
    call c;
    return gather(&c, begin_whole(&c, __func__, a, root, data, ld));
}

dla_status dla_band_gather_diagonal(const dla_matrix *a, int64_t offset, int root, void *data) {
    call c;
    return gather(&c, begin_diagonal(&c, __func__, a, offset, root, data));
}
