#include "support/operands.h"

static dla_type draw_type_or_its_real(dla_type type) {
    return draw(0, 1) ? type : type_is_single(type) ? DLA_F32 : DLA_F64;
}

static void check_sum(dla_type type, dense a) {
    dla_op op = draw_op();
    dla_triangle part = draw_triangle();
    dla_scalar alpha = draw_scalar(type);
    dla_scalar beta = draw_scalar(type);
    bool whole = !draw(0, 2);
    dense b = random_unless_ignored(beta, type, a.rows, a.cols);
    dense expected = dense_sum(alpha, a, beta, b);
    const dla_matrix *from = place(NULL, type, dense_op(op, whole ? a : dense_triangle(a, part, NAN)));
    dla_matrix *to = place(NULL, type, whole ? b : dense_triangle(b, part, 7));
    OK(whole ? dla_add(op, alpha, from, beta, to) : dla_add_triangle(part, op, alpha, from, beta, to));
    CHECK_CLOSE(type, values_of(to), whole ? expected : dense_triangle(expected, part, 7), 1);
}

static void check_triangles(dla_type type, dense a) {
    dla_triangle part = draw_triangle();
    dla_matrix *placed = place(NULL, type, dense_triangle(a, part, NAN));
    OK(dla_keep_triangle(part, placed));
    CHECK(dense_equal(values_of(placed), dense_triangle(a, part, 0)));
    dla_op op = draw(0, 1) ? DLA_TRANS : DLA_CONJ_TRANS;
    a = dense_random(type, a.rows, a.rows);
    placed = place(NULL, type, dense_triangle(a, part, NAN));
    OK(dla_mirror_triangle(part, op, placed));
    CHECK(dense_equal(values_of(placed), mirrored(part, op, a)));
}

static void check_scaling(dla_type type, dense a) {
    dla_type factor_type = draw_type_or_its_real(type);
    dense left = dense_random(factor_type, a.rows, 1);
    dense right = dense_random(factor_type, a.cols, 1);
    dense b = dense_random(type, a.rows, a.cols);
    dla_scalar alpha = draw_scalar(type);
    dla_matrix *placed = place(NULL, type, a);
    OK(dla_scale_rows(place_vector(factor_type, left), placed));
    OK(dla_scale_cols(place_vector(factor_type, right), placed));
    OK(dla_multiply_entries(place(NULL, type, b), placed));
    OK(dla_scale(alpha, placed));
    EACH (a, i, j)
        AT(a, i, j) *= alpha * left.entries[i] * right.entries[j] * AT(b, i, j);
    CHECK_CLOSE(type, values_of(placed), a, 4);
}

static void check_diagonal(dla_type type, dense a) {
    dla_type added_type = draw_type_or_its_real(type);
    dense added = dense_random(added_type, min64(a.rows, a.cols), 1);
    dla_scalar alpha = draw_scalar(type);
    dla_scalar shift = draw_scalar(type);
    dla_matrix *placed = place(NULL, type, a);
    OK(dla_shift_diagonal(shift, placed));
    OK(dla_add_diagonal(alpha, place_vector(added_type, added), placed));
    dense expected = dense_constant(2, 1, 0);
    for (int64_t i = 0; i < added.rows; i++)
        expected.entries[0] += AT(a, i, i) += shift + alpha * added.entries[i];
    CHECK_CLOSE(type, values_of(placed), a, 2);
    dense b = dense_random(type, a.rows, a.cols);
    EACH (a, i, j)
        expected.entries[1] += conj(AT(a, i, j)) * AT(b, i, j);
    dense got = dense_constant(2, 1, NAN);
    OK(dla_trace(placed, &got.entries[0]));
    OK(dla_inner_product(placed, place(NULL, type, b), &got.entries[1]));
    CHECK_CLOSE(type, got, expected, a.rows + a.cols);
}

static void check_permutation(dla_type type, dense a) {
    dla_op turn = draw(0, 1) ? DLA_NO_TRANS : DLA_TRANS;
    int64_t *order = case_memory(a.rows, sizeof *order);
    for (int64_t i = 0; i < a.rows; i++) {
        int64_t other = draw(0, i);
        order[i] = order[other];
        order[other] = i;
    }
    dense expected = dense_constant(a.rows, a.cols, 0);
    EACH (a, i, j)
        AT(expected, i, j) = AT(a, order[i], j);
    dla_matrix *placed = place(NULL, type, dense_op(turn, a));
    OK((turn == DLA_TRANS ? dla_permute_cols : dla_permute_rows)(DLA_NO_TRANS, order, placed));
    CHECK(dense_equal(dense_op(turn, values_of(placed)), expected));
    OK((turn == DLA_TRANS ? dla_permute_cols : dla_permute_rows)(DLA_TRANS, order, placed));
    CHECK(dense_equal(dense_op(turn, values_of(placed)), a));
}

TEST(blas, helpers) {
    static void (*const checks[])(dla_type, dense) = {check_sum,     check_sum,      check_triangles,
                                                      check_scaling, check_diagonal, check_permutation};
    SWEEP (180) {
        dla_type type = draw_type();
        int64_t rows = draw_size(50);
        checks[sweep_case % 6](type, dense_random(type, rows, draw_size(50)));
    }
}

BRIEF_TEST(blas, helper_refusals) {
    dense values = dense_random(DLA_F64, 3, 3);
    dla_matrix *a = place(NULL, DLA_F64, values);
    dla_vector *row;
    OK(dla_matrix_view_row(a, 1, &row));
    FAILS(dla_add(DLA_TRANS, 1, a, 1, a), DLA_ERR_ARGUMENT, "overlaps");
    FAILS(dla_scale_cols(keep_vector(row), a), DLA_ERR_ARGUMENT, "overlaps");
    FAILS(dla_scale_rows(place_vector(DLA_C128, dense_constant(3, 1, I)), a), DLA_ERR_ARGUMENT, "DLA_C128");
    FAILS(dla_add_diagonal(1, place_vector(DLA_F64, dense_constant(4, 1, 1)), a), DLA_ERR_ARGUMENT, "3 x 1");
    FAILS(dla_mirror_triangle(DLA_LOWER, DLA_NO_TRANS, a), DLA_ERR_ARGUMENT, "op is 0");
    FAILS(dla_permute_rows(DLA_NO_TRANS, (int64_t[]){2, 0, 2}, a), DLA_ERR_ARGUMENT, "2 twice");
    FAILS(dla_permute_rows(DLA_NO_TRANS, (int64_t[]){2, 0, 0}, a), DLA_ERR_ARGUMENT, "0 twice");
    FAILS(dla_permute_cols(DLA_NO_TRANS, (int64_t[]){0, 3, 1}, a), DLA_ERR_ARGUMENT, "is 3");
    int64_t flip = world_rank() % 2;
    if (world_size() > 1)
        FAILS(dla_permute_rows(DLA_NO_TRANS, (int64_t[]){flip, !flip, 2}, a), DLA_ERR_ARGUMENT, "order");
    SURVIVES_ALLOCATION_FAILURES(dla_permute_cols(DLA_TRANS, (int64_t[]){0, 1, 2}, a));
    dla_vector *x = place_vector(DLA_F64, dense_constant(3, 1, 2));
    SURVIVES_ALLOCATION_FAILURES(dla_scale_rows(x, a));
    SURVIVES_ALLOCATION_FAILURES(dla_col_norms(DLA_NORM_FROBENIUS, a, x));
    SURVIVES_ALLOCATION_FAILURES(dla_norm_symmetric(DLA_NORM_ONE, DLA_LOWER, a, &(double){0}));
    SURVIVES_ALLOCATION_FAILURES(dla_mirror_triangle(DLA_UPPER, DLA_TRANS, a));
    OK(dla_add(DLA_NO_TRANS, 1, a, 1, a));
    CHECK(dense_equal(values_of(a), mirrored(DLA_UPPER, DLA_TRANS, dense_sum(4, values, 0, values))));
}
