/* Copying between a matrix and a whole array of the caller's. */
#include "core/block/watch.h"
#include "dist/handles/operands.h"
#include "dist/move/transfer.h"

/* A matrix that wraps the whole array is copied onto itself, which does no harm. */
static endpoint check_array(call *c, view v, int root, const void *data, int64_t ld) {
    endpoint array =
        dlai_checked_array(c, (block){v.type, (char *)data, v.rows.length, v.cols.length, .ld = ld}, root);
    if (call_ok(c) && !(data == v.data && ld == v.ld && grid_positions(v.grid) == 1))
        dlai_check_apart(c, "the matrix", view_local(v), "the array", view_local(array.mine));
    return array;
}

dla_status dla_matrix_scatter(dla_matrix *a, int root, const void *data, int64_t ld) {
    call c;
    endpoint array = BEGIN_WITH(&c, {"a", a}) ? check_array(&c, a->view, root, data, ld) : (endpoint){0};
    while (next_pass_writing(&c, a))
        dlai_transfer(&c, 1, array, 0, endpoint_on_grid(a->view));
    return dlai_call_end(&c);
}

dla_status dla_matrix_gather(const dla_matrix *a, int root, void *data, int64_t ld) {
    call c;
    endpoint array = BEGIN_WITH(&c, {"a", a}) ? check_array(&c, a->view, root, data, ld) : (endpoint){0};
    while (dlai_next_pass(&c)) {
        if (call_runs(&c) && data != a->view.data)
            dlai_note_write(view_local(array.mine));
        dlai_transfer(&c, 1, endpoint_on_grid(a->view), 0, array);
    }
    return dlai_call_end(&c);
}
