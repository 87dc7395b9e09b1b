/* Making and destroying matrices. */
#include "core/block/entries.h"
#include "dist/handles/operands.h"
#include "dist/handles/residence.h"
#include "ops/shared/scan.h"
#include "ops/shared/storage.h"

dla_status dla_matrix_create(dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                             const dla_layout *layout, dla_matrix **a) {
    call c;
    view shape;
    dla_matrix *made = NULL;
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_pointer(&c, "a", a) &&
        dlai_matrix_describe(&c, grid, type, rows, cols, layout, &shape)) {
        made = dlai_call_allocate(&c, 1, sizeof *made);
        dlai_matrix_allocate(&c, made, shape);
    }
    return dlai_matrix_deliver_zeros(&c, made, a);
}

dla_status dla_matrix_create_like(const dla_matrix *model, dla_type type, dla_matrix **a) {
    call c;
    dla_matrix *made = NULL;
    if (BEGIN_WITH(&c, {"model", model}) && dlai_check_pointer(&c, "a", a)) {
        made = dlai_call_allocate(&c, 1, sizeof *made);
        dlai_matrix_allocate_like(&c, made, model->view, type);
    }
    return dlai_matrix_deliver_zeros(&c, made, a);
}

dla_status dla_matrix_clone(const dla_matrix *a, dla_type type, dla_matrix **copy) {
    call c;
    dla_matrix *made = NULL;
    if (BEGIN_WITH_ANY(&c, {"a", a}) && dlai_check_pointer(&c, "copy", copy)) {
        type = type == DLA_DEFAULT_TYPE ? a->view.type : type;
        made = dlai_call_allocate(&c, 1, sizeof *made);
        storage_of(a)->allocate_like(&c, made, a, type);
    }
    /* The agreement refuses a copy that would exceed the memory, before its pages are touched. */
    if (dlai_call_agree(&c))
        dlai_move_to_device(&c, made, true);
    if (call_ok(&c) && dlai_check_convertible(&c, "a", a, type))
        dlai_block_convert(matrix_stored(a), matrix_stored(made));
    return dlai_matrix_deliver(&c, made, copy);
}

dla_status dla_matrix_wrap(dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                           const dla_layout *layout, void *data, int64_t ld, dla_matrix **a) {
    call c;
    dlai_call_begin(&c, __func__, grid);
    return dlai_matrix_wrap(&c, grid, type, rows, cols, layout, data, ld, a);
}

dla_status dla_matrix_view(dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols,
                           dla_matrix **new_view) {
    call c;
    dlai_call_begin_local(&c, __func__);
    dla_matrix *made = NULL;
    if (dlai_check_matrix(&c, "a", a) && dlai_check_pointer(&c, "view", new_view) &&
        dlai_check_part(&c, a->view, row, col, rows, cols))
        made = dlai_call_allocate(&c, 1, sizeof *made);
    if (made)
        matrix_share_part(made, a, row, col, rows, cols);
    return dlai_matrix_deliver(&c, made, new_view);
}

void dla_matrix_destroy(dla_matrix *a) {
    if (!matrix_is_valid(a) || a->lent)
        return;
    dlai_matrix_clear(a);
    dlai_free(a);
}
