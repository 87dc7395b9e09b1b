#include "io/strips.h"

#include "dist/move/transfer.h"

strips dlai_strips_prepare(call *c, view a) {
    int64_t rows = max64(1, min64(a.rows.length, dlai_tuning.tile_elements));
    int64_t cols = dlai_tuning.tile_elements / rows;
    dlai_transfer_prepare(c, a.type, a.type);
    void *data = dlai_call_scratch(c, c->comm.rank == 0 ? rows * cols : 0, type_size(a.type));
    return (strips){.a = a, .room = block_packed(a.type, data, rows, cols)};
}

bool dlai_strips_next(call *c, strips *s) {
    s->row += s->piece.rows;
    if (s->row == s->a.rows.length) {
        s->row = 0;
        s->col += s->piece.cols;
    }
    if (view_is_empty(s->a) || s->col == s->a.cols.length) {
        *s = (strips){.a = s->a, .room = s->room};
        return false;
    }
    s->piece = block_part(s->room, 0, 0, min64(s->room.rows, s->a.rows.length - s->row),
                          min64(s->room.cols, s->a.cols.length - s->col));
    view part = view_part(s->a, s->row, s->col, s->piece.rows, s->piece.cols);
    dlai_transfer(c, 1, endpoint_on_grid(part), 0, endpoint_of_array(c, s->piece, 0));
    return true;
}
