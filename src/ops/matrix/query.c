/* Local questions about a matrix. */
#include "dist/handles/operands.h"
#include "dist/handles/residence.h"

int64_t dla_matrix_rows(const dla_matrix *a) {
    return matrix_is_valid(a) ? a->view.rows.length : -1;
}

int64_t dla_matrix_cols(const dla_matrix *a) {
    return matrix_is_valid(a) ? a->view.cols.length : -1;
}

dla_type dla_matrix_type(const dla_matrix *a) {
    return matrix_is_valid(a) ? a->view.type : DLA_DEFAULT_TYPE;
}

dla_grid *dla_matrix_grid(const dla_matrix *a) {
    return matrix_is_valid(a) ? a->view.grid : NULL;
}

dla_status dla_matrix_layout(const dla_matrix *a, dla_layout *layout) {
    call c;
    dlai_call_begin_local(&c, __func__);
    if (dlai_check_matrix(&c, "a", a) && dlai_check_pointer(&c, "layout", layout)) {
        view v = a->view;
        *layout = (dla_layout){v.rows.block, v.cols.block, axis_owner(v.rows, 0), axis_owner(v.cols, 0),
                               .memory = v.on_device ? DLA_MEMORY_DEVICE : DLA_MEMORY_HOST};
    }
    return dlai_call_end(&c);
}

dla_status dla_matrix_local(const dla_matrix *a, dla_local *local) {
    call c;
    dlai_call_begin_local(&c, __func__);
    if (dlai_check_matrix(&c, "a", a) && dlai_check_pointer(&c, "local", local)) {
        block mine = dlai_lent_block(a);
        *local = (dla_local){mine.data, mine.rows, mine.cols, mine.ld, {0}};
    }
    return dlai_call_end(&c);
}

static int64_t to_global(axis x, int64_t local) {
    return local >= 0 && local < axis_count(x) ? axis_global(x, local) : -1;
}

static int64_t to_local(axis x, int64_t index) {
    return index >= 0 && index < x.length && axis_owns(x, index) ? axis_local(x, index) : -1;
}

int64_t dla_matrix_global_row(const dla_matrix *a, int64_t local_row) {
    return matrix_is_dense(a) ? to_global(a->view.rows, local_row) : -1;
}

int64_t dla_matrix_global_col(const dla_matrix *a, int64_t local_col) {
    return matrix_is_dense(a) ? to_global(a->view.cols, local_col) : -1;
}

int64_t dla_matrix_local_row(const dla_matrix *a, int64_t row) {
    return matrix_is_dense(a) ? to_local(a->view.rows, row) : -1;
}

int64_t dla_matrix_local_col(const dla_matrix *a, int64_t col) {
    return matrix_is_dense(a) ? to_local(a->view.cols, col) : -1;
}

int dla_matrix_owner(const dla_matrix *a, int64_t row, int64_t col) {
    bool exists = row >= 0 && row < dla_matrix_rows(a) && col >= 0 && col < dla_matrix_cols(a);
    return exists ? matrix_owner(a, row, col) : -1;
}
