#include "support/samples.h"

static void check_product(dla_type type, int64_t m, int64_t n, int64_t k) {
    dla_op op_a = draw_op();
    dla_op op_b = draw_op();
    dla_scalar alpha = draw_scalar(type);
    dla_scalar beta = draw_scalar(type);
    dense a = alpha == 0 ? dense_constant(m, k, NAN) : dense_random(type, m, k);
    dense b = dense_random(type, k, n);
    dense c = beta == 0 ? dense_constant(m, n, NAN) : dense_random(type, m, n);
    dla_matrix *left = place(NULL, type, dense_op(op_a, a));
    dla_matrix *right = place(NULL, type, dense_op(op_b, b));
    dla_matrix *result = place(NULL, type, c);
    OK(dla_gemm(op_a, op_b, alpha, left, right, beta, result));
    dense expected = dense_sum(alpha, dense_product(a, b), beta, c);
    CHECK_BELOW(scaled_error(type, values_of(result), expected, (double)(m * (k + 1))), THRESHOLD);
}

TEST(blas, gemm) {
    SWEEP (200) {
        dla_type type = draw_type();
        int64_t m = draw_size(60);
        int64_t n = draw_size(60);
        check_product(type, m, n, draw_size(64));
    }
}

BRIEF_TEST(blas, gemm_refusals) {
    dla_matrix *a = place(NULL, DLA_F64, dense_identity(40));
    dla_matrix *c = place(NULL, DLA_F64, dense_identity(40));
    FAILS(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, c, 0, c), DLA_ERR_ARGUMENT, "overlap");
    FAILS(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, I, a, a, 0, c), DLA_ERR_ARGUMENT, "imaginary");
    FAILS(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, place(NULL, DLA_F32, dense_identity(40)), 0, c),
          DLA_ERR_ARGUMENT, "DLA_F32");
    FAILS(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, place(NULL, DLA_F64, dense_identity(4)), 0, c),
          DLA_ERR_ARGUMENT, "4 x 4");
    SURVIVES_ALLOCATION_FAILURES(dla_gemm(DLA_TRANS, DLA_NO_TRANS, 1, a, a, 1, c));
    CHECK(dense_equal(values_of(c), dense_sum(1, dense_identity(40), 1, dense_identity(40))));
}
