/* Vector handles. */
#include "dist/handles/operands.h"
#include "dist/handles/residence.h"

static dla_vector *allocate_handle(call *c, const char *name, dla_vector **result, bool is_row) {
    dlai_check_pointer(c, name, result);
    dla_vector *x = dlai_call_allocate(c, 1, sizeof *x);
    if (x)
        *x = (dla_vector){.tag = VECTOR_TAG, .is_row = is_row, .matrix.lent = true};
    return x;
}

static dla_status deliver(call *c, dla_vector *made, dla_vector **result) {
    if (dlai_call_agree(c) && c->group)
        dlai_move_to_device(c, &made->matrix, true);
    if (!call_settle(c)) {
        dla_vector_destroy(made);
        made = NULL;
    }
    if (result)
        *result = made;
    return dlai_call_end(c);
}

dla_status dla_vector_create(dla_grid *grid, dla_type type, int64_t length, const dla_layout *layout,
                             dla_vector **x) {
    call c;
    view shape;
    dlai_call_begin(&c, __func__, grid);
    dla_vector *made = allocate_handle(&c, "x", x, false);
    if (made && dlai_matrix_describe(&c, grid, type, length, 1, layout, &shape))
        dlai_matrix_allocate(&c, &made->matrix, shape);
    return deliver(&c, made, x);
}

dla_status dla_vector_create_like(const dla_vector *model, dla_type type, dla_vector **x) {
    call c;
    dla_vector *made = NULL;
    if (BEGIN_WITH(&c, {"model", dlai_vector_operand(model)}))
        made = allocate_handle(&c, "x", x, model->is_row);
    if (made)
        dlai_matrix_allocate_like(&c, &made->matrix, model->matrix.view, type);
    return deliver(&c, made, x);
}

/* `length` entries from `start` on, in one row or column of a checked matrix. */
static dla_status view_line(call *c, const dla_matrix *a, bool is_row, int64_t line, int64_t start,
                            int64_t length, dla_vector **result) {
    dla_vector *made = allocate_handle(c, "view", result, is_row);
    if (made) {
        view columns = is_row ? view_transpose(a->view) : a->view;
        if (dlai_check_position(c, is_row ? "row" : "col", line, columns.cols.length) &&
            dlai_check_part(c, columns, start, line, length, 1)) {
            if (is_row)
                matrix_share_part(&made->matrix, a, line, start, 1, length);
            else
                matrix_share_part(&made->matrix, a, start, line, length, 1);
        }
    }
    return deliver(c, made, result);
}

dla_status dla_vector_view(dla_vector *x, int64_t start, int64_t length, dla_vector **new_view) {
    call c;
    dlai_call_begin_local(&c, __func__);
    bool is_row = dlai_check_matrix(&c, "x", dlai_vector_operand(x)) && x->is_row;
    return view_line(&c, dlai_vector_operand(x), is_row, 0, start, length, new_view);
}

dla_status dla_matrix_view_row(dla_matrix *a, int64_t row, dla_vector **new_view) {
    call c;
    dlai_call_begin_local(&c, __func__);
    dlai_check_matrix(&c, "a", a);
    return view_line(&c, a, true, row, 0, dla_matrix_cols(a), new_view);
}

dla_status dla_matrix_view_col(dla_matrix *a, int64_t col, dla_vector **new_view) {
    call c;
    dlai_call_begin_local(&c, __func__);
    dlai_check_matrix(&c, "a", a);
    return view_line(&c, a, false, col, 0, dla_matrix_rows(a), new_view);
}

void dla_vector_destroy(dla_vector *x) {
    if (!x || x->tag != VECTOR_TAG)
        return;
    dlai_matrix_clear(&x->matrix);
    x->tag = 0;
    dlai_free(x);
}

int64_t dla_vector_length(const dla_vector *x) {
    return matrix_is_valid(dlai_vector_operand(x)) ? vector_column(x).rows.length : -1;
}

dla_matrix *dla_vector_matrix(const dla_vector *x) {
    return matrix_is_valid(dlai_vector_operand(x)) ? (dla_matrix *)&x->matrix : NULL;
}
