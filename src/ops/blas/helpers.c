/* The public helpers for triangles, diagonals, rows and columns. */
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/blas/fronts.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include <inttypes.h>

dla_status dla_mirror_triangle(dla_triangle used_triangle, dla_op op, dla_matrix *a) {
    call c;

    structure form = {op == DLA_CONJ_TRANS ? STRUCTURE_HERMITIAN : STRUCTURE_SYMMETRIC,
                      {.lower = used_triangle == DLA_LOWER}};
    if (BEGIN_WITH(&c, {"a", a}) && check_triangle(&c, used_triangle) &&
        dlai_check_choice(&c, "op", (int)op, DLA_TRANS, DLA_CONJ_TRANS))
        dlai_check_square(&c, "a", a->view);
    while (next_pass_writing(&c, a))
        dlai_mirror(&c, form, a->view);
    return dlai_call_end(&c);
}

dla_status dla_keep_triangle(dla_triangle used_triangle, dla_matrix *a) {
    call c;
    if (BEGIN_WITH(&c, {"a", a}))
        check_triangle(&c, used_triangle);
    if (dlai_agree_to_write(&c, a))
        dlai_region_fill(region_strict(used_triangle == DLA_UPPER), a->view, 0);
    return dlai_call_end(&c);
}

dla_status dla_shift_diagonal(dla_scalar alpha, dla_matrix *a) {
    call c;
    if (BEGIN_WITH_PACKED(&c, __func__, 1, {"a", a}))
        check_alpha_for(&c, alpha, a);
    if (dlai_agree_to_write(&c, a))
        for (int which = 0; which < 2; which++)
            dlai_shift_diagonal(&c, matrix_halves(a, true).part[which], alpha, NULL);
    return dlai_call_end(&c);
}

/* A step. */
static void add_to_diagonal(call *c, dla_scalar alpha, view x, view a) {
    RELEASE_ON_RETURN(c);
    view nearby = view_scratch(c, a, axis_part(a.rows, 0, x.rows.length), grid_whole_axis(a.grid, 1));
    view_copy(c, x, nearby);
    block entries;
    for (span run = {0}; call_runs(c) && alpha != 0 && dlai_next_diagonal_run(a, &run, &entries);)
        dlai_block_add(alpha, view_local(view_rows(nearby, run.start, run.end)), 1, entries);
}

dla_status dla_add_diagonal(dla_scalar alpha, const dla_vector *x, dla_matrix *a) {
    call c;
    if (dlai_begin_with_real_allowed(&c, __func__, a, true, (operand)VECTOR(x)) &&
        check_alpha_for(&c, alpha, a) &&
        dlai_check_size(&c, "x", vector_column(x), diagonal_length(a->view), 1) &&
        a->form.kind == STRUCTURE_HERMITIAN)
        dlai_check_convertible(&c, "x", &x->matrix, DLA_F64);
    while (next_pass_writing(&c, a)) {
        halves h = matrix_halves(a, true);
        for (int which = 0; which < 2 - is_undivided(h); which++)
            add_to_diagonal(&c, alpha, halves_rows(h, which, vector_column(x)), h.part[which]);
    }
    return dlai_call_end(&c);
}

dla_status dla_trace(const dla_matrix *a, dla_scalar *result) {
    call c;
    if (BEGIN_WITH_PACKED(&c, __func__, 1, {"a", a}))
        dlai_check_pointer(&c, "result", result);
    if (dlai_call_agree(&c)) {
        dla_scalar sum = 0;
        block entries;
        for (span run = {0}; dlai_matrix_next_diagonal_run(a, &run, &entries);)
            for (int64_t i = 0; i < entries.rows; i++)
                sum += dlai_block_get(entries, i, 0);
        *result = sum_of_all(c.comm, sum);
    }
    return dlai_call_end(&c);
}

static dla_status scale_lines(const char *name, dla_side side, const dla_vector *x, dla_matrix *a) {
    call c;

    if (dlai_begin_with_real_allowed(&c, name, a, false, (operand)VECTOR(x)))
        dlai_check_size(&c, "x", vector_column(x), on_side(side, a->view).rows.length, 1);
    while (next_pass_writing(&c, a)) {
        view v = on_side(side, a->view), model = {.type = vector_column(x).type, .grid = v.grid};
        view nearby = view_scratch(&c, model, v.rows, grid_whole_axis(v.grid, 1));
        view_copy(&c, vector_column(x), nearby);
        if (call_runs(&c))
            dlai_block_scale_rows(view_local(nearby), false, view_local(v));
    }
    return dlai_call_end(&c);
}

dla_status dla_scale_rows(const dla_vector *x, dla_matrix *a) {
    return scale_lines(__func__, DLA_LEFT, x, a);
}

dla_status dla_scale_cols(const dla_vector *x, dla_matrix *a) {
    return scale_lines(__func__, DLA_RIGHT, x, a);
}

/* Returns the order's inverse. */
static const int32_t *check_order(call *c, const int64_t *order, int64_t count) {
    int32_t *inverse = dlai_call_zeros(c, count, sizeof *inverse);
    if (!inverse || (count > 0 && !dlai_check_pointer(c, "order", order)))
        return NULL;
    uint64_t digest = 0;
    for (int64_t i = 0; i < count && dlai_check_position(c, "an entry of order", order[i], count); i++) {
        if (i > 0 && order[inverse[order[i]]] == order[i])
            REFUSE(c, "order lists %" PRI_INDEX " twice", order[i]);
        inverse[order[i]] = (int32_t)i;
        digest = mix_bits(digest + (uint64_t)order[i]);
    }
    dlai_call_share_digest(c, "order", digest);
    return inverse;
}

static dla_status permute(const char *name, dla_side side, dla_op op, const int64_t *order, dla_matrix *a) {
    call c;

    const int32_t *inverse = NULL;
    if (BEGIN_AS(&c, name, {"a", a}) && dlai_check_op(&c, "op", op))
        inverse = check_order(&c, order, on_side(side, a->view).rows.length);
    while (next_pass_writing(&c, a))
        dlai_permute_rows(&c, inverse, op == DLA_NO_TRANS, on_side(side, a->view));
    return dlai_call_end(&c);
}

dla_status dla_permute_rows(dla_op op, const int64_t *order, dla_matrix *a) {
    return permute(__func__, DLA_LEFT, op, order, a);
}

dla_status dla_permute_cols(dla_op op, const int64_t *order, dla_matrix *a) {
    return permute(__func__, DLA_RIGHT, op, order, a);
}
