#include "tiles.h"

#include "report.h"
#include <stdlib.h>

enum { TILE_ENTRIES = 1 << 17 };

bool share_outcome(invocation *in, array_file *f) {
    if (succeeded(in, dla_grid_broadcast(in->grid, DLA_SCOPE_ALL, 0, DLA_BYTE, f->fault, sizeof f->fault)) &&
        *f->fault)
        give_up(in, EXIT_USAGE, "%s", f->fault);
    return in->exit_status == 0 && succeeded(in, dla_grid_broadcast(in->grid, DLA_SCOPE_ALL, 0, DLA_BYTE,
                                                                    &f->array, sizeof f->array));
}

static int64_t at_most(int64_t count, int64_t limit) {
    return count < limit ? count : limit;
}

static int64_t whole_chunks(int64_t count, int64_t chunk) {
    chunk = chunk ? chunk : 1;
    return count < chunk ? chunk : count - count % chunk;
}

/* Whole rows or columns, or a piece of a long one. A compressed chunk is never cut, or it would be inflated
 * for each piece. */
static tile largest_tile(const array *a) {
    int64_t length = a->by_rows ? a->cols : a->rows, lines = a->by_rows ? a->rows : a->cols;
    int64_t along = a->by_rows ? a->chunk_cols : a->chunk_rows,
            across = a->by_rows ? a->chunk_rows : a->chunk_cols;
    length = at_most(length, whole_chunks(TILE_ENTRIES / (across ? across : 1), along));
    lines = at_most(lines, whole_chunks(TILE_ENTRIES / length, across));
    return (tile){.rows = a->by_rows ? lines : length, .cols = a->by_rows ? length : lines};
}

static bool move_tile(invocation *in, array_file *f, const codec *c, dla_matrix *a, tile t, bool writes) {
    dla_matrix *part = NULL;
    bool by_rows = f->array.by_rows, has_room = t.data || !touches_files(in);
    int64_t ld = by_rows ? t.cols : t.rows;
    if (has_memory(in, dla_matrix_view(a, t.row, t.col, t.rows, t.cols, &part) == DLA_OK && has_room,
                   "a file's buffer")) {
        if (!writes && touches_files(in))
            c->read(f, t);
        if (writes &&
            succeeded(in, (by_rows ? dla_matrix_gather_row_major : dla_matrix_gather)(part, 0, t.data, ld)) &&
            touches_files(in))
            c->write(f, t);
        if (share_outcome(in, f) && !writes)
            succeeded(in, (by_rows ? dla_matrix_scatter_row_major : dla_matrix_scatter)(part, 0, t.data, ld));
    }
    dla_matrix_destroy(part);
    return in->exit_status == 0;
}

bool move_tiles(invocation *in, array_file *f, const codec *c, dla_matrix *a, bool writes) {
    const array shape = f->array;
    if (shape.rows == 0 || shape.cols == 0)
        return true;
    tile most = largest_tile(&shape);
    most.data =
        touches_files(in) ? calloc((size_t)(most.rows * most.cols), (size_t)dla_type_size(shape.type)) : NULL;
    int64_t down = (shape.rows + most.rows - 1) / most.rows,
            across = (shape.cols + most.cols - 1) / most.cols;
    for (int64_t k = 0; k < down * across; k++) {
        int64_t row = most.rows * (shape.by_rows ? k / across : k % down);
        int64_t col = most.cols * (shape.by_rows ? k % across : k / down);
        tile t = {row, col, at_most(most.rows, shape.rows - row), at_most(most.cols, shape.cols - col),
                  most.data};
        if (!move_tile(in, f, c, a, t, writes))
            break;
        tell_progress(in, writes ? "write" : "read", (double)(k + 1) / (double)(down * across));
    }
    free(most.data);
    return in->exit_status == 0;
}
