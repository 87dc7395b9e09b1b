/* Copying between a matrix and a whole array of the caller's. */
#include "core/block/watch.h"
#include "dist/handles/operands.h"
#include "dist/move/transfer.h"
#include <inttypes.h>

/* A matrix that wraps the whole array is copied onto itself, which does no harm. */
static bool wraps(view v, endpoint array) {
    return array.mine.data == v.data && array.mine.ld == v.ld && !array.mine.transposed &&
           grid_positions(v.grid) == 1;
}

static endpoint begin(call *c, const char *name, const dla_matrix *a, int root, const void *data, int64_t ld,
                      bool row_major) {
    if (!BEGIN_AS(c, name, {"a", a}))
        return (endpoint){0};
    view v = a->view;
    int64_t rows = v.rows.length, cols = v.cols.length;
    if (row_major && rows > 0 && cols > 0 && ld < cols && (root == DLA_ALL_RANKS || root == c->comm.rank))
        REFUSE(c, "ld is %" PRId64 " for an array with rows of %" PRId64 " entries", ld, cols);
    endpoint array =
        dlai_checked_array(c, (block){v.type, (char *)data, rows, cols, ld, .transposed = row_major}, root);
    if (call_ok(c) && !wraps(v, array))
        dlai_check_apart(c, "the matrix", view_local(v), "the array", view_local(array.mine));
    return array;
}

static dla_status scatter(const char *name, dla_matrix *a, int root, const void *data, int64_t ld,
                          bool row_major) {
    call c;
    endpoint array = begin(&c, name, a, root, data, ld, row_major);
    while (next_pass_writing(&c, a))
        dlai_transfer(&c, 1, array, 0, endpoint_on_grid(a->view));
    return dlai_call_end(&c);
}

static dla_status gather(const char *name, const dla_matrix *a, int root, void *data, int64_t ld,
                         bool row_major) {
    call c;
    endpoint array = begin(&c, name, a, root, data, ld, row_major);
    while (dlai_next_pass(&c)) {
        if (call_runs(&c) && !wraps(a->view, array))
            dlai_note_write(block_stored(view_local(array.mine)));
        dlai_transfer(&c, 1, endpoint_on_grid(a->view), 0, array);
    }
    return dlai_call_end(&c);
}

dla_status dla_matrix_scatter(dla_matrix *a, int root, const void *data, int64_t ld) {
    return scatter(__func__, a, root, data, ld, false);
}

dla_status dla_matrix_scatter_row_major(dla_matrix *a, int root, const void *data, int64_t ld) {
    return scatter(__func__, a, root, data, ld, true);
}

dla_status dla_matrix_gather(const dla_matrix *a, int root, void *data, int64_t ld) {
    return gather(__func__, a, root, data, ld, false);
}

dla_status dla_matrix_gather_row_major(const dla_matrix *a, int root, void *data, int64_t ld) {
    return gather(__func__, a, root, data, ld, true);
}
