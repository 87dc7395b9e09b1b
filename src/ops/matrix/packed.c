/* Making packed matrices, and converting them. */
#include "dist/handles/operands.h"
#include "ops/blas/blas.h"

dla_status dla_matrix_create_packed(dla_grid *grid, dla_type type, int64_t n, dla_structure kind,
                                    dla_triangle part, const dla_layout *layout, dla_matrix **a) {
    call c;
    view shape;
    structure form;
    dla_matrix *made = NULL;
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_pointer(&c, "a", a) &&
        dlai_check_structure(&c, kind, part, &form) &&
        dlai_matrix_describe(&c, grid, type, n, n, layout, &shape)) {
        made = dlai_call_allocate(&c, 1, sizeof *made);
        dlai_packed_allocate(&c, made, shape, form);
    }
    return dlai_matrix_deliver(&c, made, a);
}

dla_structure dla_packed_structure(const dla_matrix *a) {
    return matrix_is_packed(a) ? DLA_STRUCTURE_SYMMETRIC + (a->form.kind - STRUCTURE_SYMMETRIC) : 0;
}

dla_triangle dla_packed_triangle(const dla_matrix *a) {
    return !matrix_is_packed(a) ? 0 : a->form.shape.lower ? DLA_LOWER : DLA_UPPER;
}

dla_status dla_packed_from_dense(const dla_matrix *dense, dla_structure kind, dla_triangle part,
                                 dla_matrix **a) {
    call c;
    view shape;
    structure form = GENERAL;
    dla_matrix *made = NULL;
    if (BEGIN_WITH(&c, {"dense", dense}) && dlai_check_pointer(&c, "a", a) &&
        dlai_check_structure(&c, kind, part, &form) && dlai_check_square(&c, "dense", dense->view) &&
        dlai_matrix_describe(&c, dense->view.grid, dense->view.type, dense->view.rows.length,
                             dense->view.rows.length, NULL, &shape)) {
        made = dlai_call_allocate(&c, 1, sizeof *made);
        dlai_packed_allocate(&c, made, shape, form);
    }
    while (dlai_next_pass(&c))
        copy_triangle(&c, matrix_halves(dense, form.shape.lower), dlai_packed_halves(made));
    if (call_ok(&c))
        dlai_packed_keep_hermitian(made);
    return dlai_matrix_deliver(&c, made, a);
}

dla_status dla_packed_to_dense(const dla_matrix *a, dla_matrix *dense) {
    call c;
    if (BEGIN_WITH_PACKED(&c, __func__, 1, {"a", a}, {"dense", dense}) &&
        (matrix_is_packed(a) || REFUSE(&c, "a is not a packed matrix")))
        dlai_check_size(&c, "dense", dense->view, a->view.rows.length, a->view.rows.length);
    while (next_pass_writing(&c, dense)) {
        copy_triangle(&c, dlai_packed_halves(a), matrix_halves(dense, a->form.shape.lower));
        if (is_mirrored(a->form))
            dlai_mirror(&c, a->form, dense->view);
        else
            view_fill(&c, region_strict(!a->form.shape.lower), dense->view, 0);
    }
    return dlai_call_end(&c);
}
