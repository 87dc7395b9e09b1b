#include "support/operands.h"

dla_vector *place_vector(dla_type type, dense column) {
    dla_vector *x;
    if (draw(0, 1))
        OK(dla_matrix_view_col(place(NULL, type, column), 0, &x));
    else
        OK(dla_matrix_view_row(place(NULL, type, dense_op(DLA_TRANS, column)), 0, &x));
    return keep_vector(x);
}

dense column_of_vector(const dla_vector *x) {
    return (dense){dla_vector_length(x), 1, values_of(dla_vector_matrix(x)).entries};
}

dense random_unless_ignored(dla_scalar factor, dla_type type, int64_t rows, int64_t cols) {
    return factor == 0 ? dense_constant(rows, cols, NAN) : dense_random(type, rows, cols);
}

dense merge_triangles(dla_triangle part, dense inside, dense outside) {
    dense a = dense_constant(inside.rows, inside.cols, 0);
    EACH (a, i, j)
        AT(a, i, j) = (part == DLA_LOWER ? i >= j : i <= j) ? AT(inside, i, j) : AT(outside, i, j);
    return a;
}

dense mirrored(dla_triangle part, dla_op mirror, dense a) {
    dense whole = merge_triangles(part, a, dense_op(mirror, a));
    for (int64_t i = 0; i < a.rows && mirror == DLA_CONJ_TRANS; i++)
        AT(whole, i, i) = creal(AT(a, i, i));
    return whole;
}

dense with_diagonal(dense a, dla_scalar value) {
    dense b = dense_op(DLA_NO_TRANS, a);
    for (int64_t i = 0; i < min64(a.rows, a.cols); i++)
        AT(b, i, i) = value;
    return b;
}

dla_matrix *with_any_broadcasts(dla_matrix *a) {
    for (int scope = DLA_SCOPE_ROW; scope <= DLA_SCOPE_COL; scope++)
        OK(dla_grid_set_broadcast(dla_matrix_grid(a), (dla_scope)scope,
                                  (dla_broadcast)draw(DLA_BROADCAST_NATIVE, DLA_BROADCAST_AUTO)));
    return a;
}
