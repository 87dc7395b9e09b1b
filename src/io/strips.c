#include "io/strips.h"

#include "dist/move/transfer.h"

strips dlai_strips_prepare(call *c, dla_op op, const dla_matrix *matrix) {
    view a = view_op(op, matrix->view);
    int64_t rows = max64(1, min64(a.rows.length, dlai_tuning.tile_elements));
    int64_t cols = dlai_tuning.tile_elements / rows;
    dlai_transfer_prepare(c, a.type, a.type);
    void *data = dlai_call_scratch(c, c->comm.rank == 0 ? rows * cols : 0, type_size(a.type));
    strips s = {.a = a, .room = block_packed(a.type, data, rows, cols)};
    if (matrix_is_packed(matrix))
        s.unpacked = dlai_excerpt_plan(c, matrix, a.transposed ? cols : rows, a.transposed ? rows : cols);
    return s;
}

static view part_of(call *c, const strips *s, span rows, span cols) {
    if (!s->unpacked.a)
        return view_spans(s->a, rows, cols);
    bool turned = s->a.transposed;
    return view_op(turned ? DLA_TRANS : DLA_NO_TRANS,
                   dlai_excerpt_load(c, &s->unpacked, turned ? cols : rows, turned ? rows : cols));
}

bool dlai_strips_next(call *c, strips *s) {
    s->row += s->piece.rows;
    if (s->row == s->a.rows.length) {
        s->row = 0;
        s->col += s->piece.cols;
    }
    if (view_is_empty(s->a) || s->col == s->a.cols.length) {
        *s = (strips){.a = s->a, .unpacked = s->unpacked, .room = s->room};
        return false;
    }
    s->piece = block_part(s->room, 0, 0, min64(s->room.rows, s->a.rows.length - s->row),
                          min64(s->room.cols, s->a.cols.length - s->col));
    view part = part_of(c, s, (span){s->row, s->row + s->piece.rows}, (span){s->col, s->col + s->piece.cols});
    dlai_transfer(c, 1, endpoint_on_grid(part), 0, endpoint_of_array(c, s->piece, 0));
    return true;
}
