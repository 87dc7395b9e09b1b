#include "support/packed.h"

#include "core/block/entries.h"
#include "support/operands.h"

dla_structure draw_structure(void) {
    return (dla_structure)draw(DLA_STRUCTURE_SYMMETRIC, DLA_STRUCTURE_TRIANGULAR);
}

dense whole_of(dla_structure kind, dla_triangle part, dense values) {
    return kind == DLA_STRUCTURE_TRIANGULAR
               ? dense_triangle(values, part, 0)
               : mirrored(part, kind == DLA_STRUCTURE_HERMITIAN ? DLA_CONJ_TRANS : DLA_TRANS, values);
}

int fill_from_source(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *entries,
                     int64_t ld) {
    source *s = context;
    CHECK(rows > 0 && cols > 0 && ld >= rows);
    CHECK(s->part != DLA_LOWER || row >= col + cols - 1);
    CHECK(s->part != DLA_UPPER || col >= row + rows - 1);
    block shown = {s->type, entries, rows, cols, .ld = ld};
    EACH (shown, i, j)
        dlai_block_set(shown, i, j, AT(s->values, row + i, col + j));
    s->shown += rows * cols;
    return 0;
}

dla_matrix *place_packed(dla_type type, dla_structure kind, dla_triangle part, dense values) {
    dla_grid *grid = draw_grid();
    dla_layout layout = draw_layout(grid);
    dla_matrix *a;
    OK(dla_matrix_create_packed(grid, type, values.rows, kind, part, draw(0, 3) ? &layout : NULL, &a));
    OK(dla_matrix_fill(keep(a), fill_from_source, &(source){values, type, part, 0}));
    return a;
}

dense values_of_any(const dla_matrix *a) {
    if (!dla_packed_structure(a))
        return values_of(a);
    dla_matrix *whole = lay(dla_world(), dla_matrix_type(a), NULL,
                            dense_constant(dla_matrix_rows(a), dla_matrix_rows(a), NAN));
    OK(dla_packed_to_dense(a, whole));
    return values_of(whole);
}
