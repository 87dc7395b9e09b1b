/* Copying between a matrix and a whole array of the caller's. */
#include "core/block/watch.h"
#include "dist/handles/operands.h"
#include "dist/move/transfer.h"

static endpoint prepare_array(call *c, const dla_matrix *a, int root, const void *data, int64_t ld) {
    view v = a->view;
    dlai_call_share(c, "root", root);
    if (root != DLA_ALL_RANKS)
        dlai_check_index(c, "root", root, c->comm.size);
    block whole = {
        .type = v.type, .data = (char *)data, .rows = v.rows.length, .cols = v.cols.length, .ld = ld};
    endpoint array = endpoint_of_array(c, whole, root);
    block mine = view_local(array.mine);
    /* A matrix that wraps the whole array is copied onto itself, which does no harm. */
    if (dlai_check_array(c, data, mine.rows, mine.cols, ld) &&
        !(data == v.data && ld == v.ld && grid_positions(v.grid) == 1))
        dlai_check_apart(c, "the matrix", view_local(v), "the array", mine);
    dlai_transfer_prepare(c, v.type, v.type);
    return array;
}

dla_status dla_matrix_scatter(dla_matrix *a, int root, const void *data, int64_t ld) {
    call c;
    endpoint array = BEGIN_WITH(&c, {"a", a}) ? prepare_array(&c, a, root, data, ld) : (endpoint){0};
    if (dlai_agree_to_write(&c, a))
        dlai_transfer(&c, 1, array, 0, endpoint_on_grid(a->view));
    return dlai_call_end(&c);
}

dla_status dla_matrix_gather(const dla_matrix *a, int root, void *data, int64_t ld) {
    call c;
    endpoint array = BEGIN_WITH(&c, {"a", a}) ? prepare_array(&c, a, root, data, ld) : (endpoint){0};
    if (dlai_call_agree(&c)) {
        if (data != a->view.data)
            dlai_note_write(view_local(array.mine));
        dlai_transfer(&c, 1, endpoint_on_grid(a->view), 0, array);
    }
    return dlai_call_end(&c);
}
