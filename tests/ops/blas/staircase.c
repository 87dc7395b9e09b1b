#include "dist/move/staircase.h"
#include "dist/handles/matrix.h"
#include "support/device.h"
#include "support/samples.h"

TEST(blas, staircase) {
    SWEEP (60) {
        int64_t rows = draw_size(150);
        dense target = dense_triangle(dense_random(DLA_C128, rows, draw_size(150)), DLA_LOWER, 7);
        dense left = dense_random(DLA_C128, rows, 3);
        dense right = dense_random(DLA_C128, 3, target.cols);
        bool transposed = draw(0, 1);
        dla_op turn = transposed ? DLA_TRANS : DLA_NO_TRANS;
        dla_matrix *a = place(NULL, DLA_C128, dense_op(turn, target));
        view v = view_op(turn, a->view);
        dense my_left = dense_constant(axis_count(v.rows), 3, 0);
        dense my_right = dense_constant(3, axis_count(v.cols), 0);
        EACH (my_left, i, j)
            AT(my_left, i, j) = AT(left, axis_global(v.rows, i), j);
        EACH (my_right, i, j)
            AT(my_right, i, j) = AT(right, i, axis_global(v.cols, j));
        call c;
        dlai_call_begin_local(&c, __func__);
        call_reach(&c, a);
        update_lower(&c, -1, block_packed(DLA_C128, my_left.entries, my_left.rows, 3),
                     block_packed(DLA_C128, my_right.entries, 3, my_right.cols), v);
        OK(dlai_call_end(&c));
        dense expected = dense_triangle(dense_sum(-1, dense_product(left, right), 1, target), DLA_LOWER, 7);
        CHECK_BELOW(scaled_error(DLA_C128, dense_op(turn, values_of(a)), expected, (double)rows), THRESHOLD);
    }
}
