#include "support/samples.h"

static void check_solve(dla_type type, int64_t n, int64_t count) {
    dla_side side = (dla_side)draw(DLA_LEFT, DLA_RIGHT);
    dla_diagonal diagonal = (dla_diagonal)draw(DLA_NON_UNIT, DLA_UNIT);
    dla_triangle part = draw_triangle();
    dla_op op = draw_op();
    dla_scalar alpha = draw_scalar(type);
    dense t = dense_random(type, n, n);
    t = dense_rounded(type, dense_sum(0.25, t, 2, dense_identity(n)));
    dense stored = dense_triangle(t, part, NAN);
    for (int64_t i = 0; i < n && diagonal == DLA_UNIT; i++) {
        AT(stored, i, i) = NAN;
        AT(t, i, i) = 1;
    }
    t = dense_op(op, dense_triangle(t, part, 0));
    dla_op turn = side == DLA_LEFT ? DLA_NO_TRANS : DLA_TRANS;
    dense b = dense_random(type, n, count);
    dla_matrix *a = place(NULL, type, stored);
    dla_matrix *x = place(NULL, type, dense_op(turn, b));
    OK(dla_trsm(side, part, op, diagonal, alpha, a, x));
    CHECK_BELOW(
        solve_residual(type, dense_op(turn, t), dense_op(turn, values_of(x)), dense_sum(alpha, b, 0, b)),
        THRESHOLD);
    CHECK(dense_equal(values_of(a), stored));
}

TEST(blas, trsm) {
    SWEEP (200) {
        dla_type type = draw_type();
        int64_t n = draw_size(80);
        check_solve(type, n, draw_size(draw(0, 1) ? 4 : 70));
    }
    dense t = dense_identity(9);
    AT(t, 6, 6) = 0;
    dla_matrix *b = place(NULL, DLA_F64, t);
    FAILS(dla_trsm(DLA_LEFT, DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, 2, place(NULL, DLA_F64, t), b),
          DLA_ERR_SINGULAR, "6");
    CHECK(dla_error_col() == 6 && dense_equal(values_of(b), t));
}
