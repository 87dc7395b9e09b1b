#include "support/operands.h"

TEST(blas, sums_means_and_shifts) {
    SWEEP (40) {
        dla_type type = draw_type();
        bool by_row = draw(0, 1);
        dla_op op = by_row ? DLA_NO_TRANS : DLA_TRANS;
        int64_t count = draw_size(40), terms = draw_size(150);
        dense lines = dense_random(type, count, terms), ones = dense_constant(terms, 1, 1);
        int64_t tenths = terms / 10;
        dense sums = dense_product(lines, ones), means = dense_sum(1 / (double)terms, sums, 0, sums);
        dla_matrix *a = place(NULL, type, dense_op(op, lines));
        dla_vector *x = place_vector(type, dense_constant(count, 1, NAN));
        OK((by_row ? dla_row_sums : dla_col_sums)(a, x));
        CHECK_CLOSE(type, column_of_vector(x), sums, tenths);
        OK((by_row ? dla_row_means : dla_col_means)(a, x));
        if (terms == 0) {
            CHECK(count == 0 || isnan(dense_norm(column_of_vector(x))));
            continue;
        }
        CHECK_CLOSE(type, column_of_vector(x), means, 0);
        dla_scalar alpha = draw_scalar(type);
        OK((by_row ? dla_shift_rows : dla_shift_cols)(alpha, x, a));
        dense shifted = dense_sum(1, lines, alpha, dense_product(means, dense_op(DLA_TRANS, ones)));
        CHECK_CLOSE(type, values_of(a), dense_op(op, shifted), 1);
    }
}

/* Single precision would stop counting, and double would overflow. */
BRIEF_TEST(blas, long_and_huge_means) {
    for (int by_row = 0; by_row < 2; by_row++) {
        for (dla_type type = DLA_F32; type <= DLA_F64; type++) {
            double value = type == DLA_F32 ? 0.1F : 1.1e308;
            dla_matrix *a;
            OK(dla_matrix_create(dla_world(), type, by_row ? 2 : 1000000, by_row ? 1000000 : 2, NULL, &a));
            OK(dla_matrix_fill_constant(keep(a), value));
            dla_vector *x = place_vector(type, dense_constant(2, 1, 0));
            OK((by_row ? dla_row_means : dla_col_means)(a, x));
            CHECK_BELOW(cabs(AT(column_of_vector(x), 1, 0) / value - 1),
                        (type == DLA_F32 ? 1 : 100) * epsilon_of(type));
        }
    }
}
