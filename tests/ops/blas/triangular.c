#include "support/operands.h"

typedef struct triangular_case {
    dla_type type;
    dla_triangle part;
    dla_op op;
    dla_diagonal diagonal;
    dense stored, meant; /* the latter with the op */
    dla_matrix *a;
} triangular_case;

static triangular_case draw_case(int64_t n) {
    triangular_case t = {.type = draw_type()};
    t.part = draw_triangle();
    t.op = draw_op();
    t.diagonal = (dla_diagonal)draw(DLA_NON_UNIT, DLA_UNIT);
    dense whole = dense_rounded(t.type, dense_sum(0.25, dense_random(t.type, n, n), 2, dense_identity(n)));
    t.stored = dense_triangle(t.diagonal == DLA_UNIT ? with_diagonal(whole, NAN) : whole, t.part, NAN);
    t.meant =
        dense_op(t.op, dense_triangle(t.diagonal == DLA_UNIT ? with_diagonal(whole, 1) : whole, t.part, 0));
    t.a = place(NULL, t.type, t.stored);
    return t;
}

static void check_result(const triangular_case *t, bool solving, dense matrix, dense got, dense b) {
    if (solving)
        CHECK_BELOW(solve_residual(t->type, matrix, got, b), THRESHOLD);
    else
        CHECK_CLOSE(t->type, got, dense_product(matrix, b), b.rows);
    CHECK(dense_equal(values_of(t->a), t->stored));
}

static void check_on_matrix(const triangular_case *t, bool solving) {
    dla_side side = (dla_side)draw(DLA_LEFT, DLA_RIGHT);
    dla_op turn = side == DLA_LEFT ? DLA_NO_TRANS : DLA_TRANS;
    dla_scalar alpha = draw_scalar(t->type);
    dense b = random_unless_ignored(alpha, t->type, t->meant.rows, draw_size(draw(0, 1) ? 4 : 70));
    dla_matrix *x = with_any_broadcasts(place(NULL, t->type, dense_op(turn, b)));
    OK((solving ? dla_trsm : dla_trmm)(side, t->part, t->op, t->diagonal, alpha, t->a, x));
    check_result(t, solving, dense_op(turn, t->meant), dense_op(turn, values_of(x)),
                 dense_sum(alpha, b, 0, b));
}

static void check_on_vector(const triangular_case *t, bool solving) {
    dense b = dense_random(t->type, t->meant.rows, 1);
    dla_vector *x = place_vector(t->type, b);
    OK((solving ? dla_trsv : dla_trmv)(t->part, t->op, t->diagonal, t->a, x));
    check_result(t, solving, t->meant, column_of_vector(x), b);
}

TEST(blas, triangular) {
    SWEEP (280) {
        triangular_case t = draw_case(draw_size(80));
        (sweep_case % 8 < 6 ? check_on_matrix : check_on_vector)(&t, sweep_case % 2);
    }
}

BRIEF_TEST(blas, triangular_refusals) {
    dense t = dense_identity(9);
    AT(t, 6, 6) = 0;
    dla_matrix *b = place(NULL, DLA_F64, t);
    FAILS(dla_trsm(DLA_LEFT, DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, 2, place(NULL, DLA_F64, t), b),
          DLA_ERR_SINGULAR, "6");
    CHECK(dla_error_col() == 6 && dense_equal(values_of(b), t));
    FAILS(dla_trmm(DLA_LEFT, DLA_LOWER, DLA_NO_TRANS, DLA_UNIT, 1, b, b), DLA_ERR_ARGUMENT, "overlaps");
    dla_matrix *wide = place(NULL, DLA_F64, dense_constant(9, 12, 1));
    FAILS(dla_trmm(DLA_RIGHT, DLA_LOWER, DLA_NO_TRANS, DLA_UNIT, 1, b, wide), DLA_ERR_ARGUMENT,
          "must be 9 x 9");
    SURVIVES_ALLOCATION_FAILURES(dla_trmm(DLA_LEFT, DLA_LOWER, DLA_TRANS, DLA_UNIT, 4, b, wide));
    SURVIVES_ALLOCATION_FAILURES(dla_trsm(DLA_LEFT, DLA_LOWER, DLA_TRANS, DLA_UNIT, 2, b, wide));
    CHECK(dense_equal(values_of(wide), dense_constant(9, 12, 8)));
}

BRIEF_TEST(blas, trsm_with_tiny_diagonal) {
    dense t = dense_triangle(with_diagonal(dense_constant(70, 70, 0x1p-1040), 0x1p-1030), DLA_LOWER, 0);
    dense x = dense_constant(70, 40, 1);
    dla_matrix *b = place(NULL, DLA_F64, dense_product(t, x));
    OK(dla_trsm(DLA_LEFT, DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, 1, place(NULL, DLA_F64, t), b));
    CHECK(dense_equal(values_of(b), x));
}
