#include "core/memory.h"
#include "core/settings.h"
#include "support/operands.h"

typedef struct sizes {
    int64_t m, n, k;
} sizes;

/* Often with one dimension far from the others, so that every method is chosen. */
static sizes draw_sizes(void) {
    static const sizes limits[] = {{60, 60, 64}, {60, 60, 64}, {70, 4, 70}, {4, 70, 70}, {7, 7, 300}};
    sizes most = limits[draw(0, 4)];
    sizes s = {.m = draw_size(most.m)};
    s.n = draw_size(most.n);
    s.k = draw_size(most.k);
    return s;
}

/* `part` is 0 for all of C. */
static void check_product(dla_algorithm algorithm, dla_triangle part, sizes s) {
    dla_type type = draw_type();
    dla_op op_a = draw_op();
    dla_op op_b = draw_op();
    dla_scalar alpha = draw_scalar(type);
    dla_scalar beta = draw_scalar(type);
    dense a = random_unless_ignored(alpha, type, s.m, s.k);
    dense b = dense_random(type, s.k, s.n);
    dense c = random_unless_ignored(beta, type, s.m, s.n);
    dense expected = dense_sum(alpha, dense_product(a, b), beta, c);
    dla_matrix *left = place(NULL, type, dense_op(op_a, a));
    dla_matrix *right = place(NULL, type, dense_op(op_b, b));
    dla_matrix *result = with_any_broadcasts(place(NULL, type, part ? dense_triangle(c, part, 7) : c));
    if (part)
        OK(dla_gemmt(part, op_a, op_b, alpha, left, right, beta, result));
    else if (algorithm == DLA_ALGORITHM_AUTO)
        OK(dla_gemm(op_a, op_b, alpha, left, right, beta, result));
    else
        OK(dla_gemm_using(algorithm, op_a, op_b, alpha, left, right, beta, result));
    CHECK_CLOSE(type, values_of(result), part ? dense_triangle(expected, part, 7) : expected, s.k);
}

TEST(blas, gemm) {
    static const dla_algorithm algorithms[] = {DLA_ALGORITHM_AUTO, DLA_ALGORITHM_AUTO, DLA_ALGORITHM_SUMMA,
                                               DLA_ALGORITHM_FOX, DLA_ALGORITHM_REPLICATED};
    SWEEP (336) {
        sizes s = draw_sizes();
        if (sweep_case % 6 < 5)
            check_product(algorithms[sweep_case % 6], 0, s);
        else
            check_product(DLA_ALGORITHM_AUTO, draw_triangle(), (sizes){s.m, s.m, s.k});
    }
}

static dla_matrix *random_matrix(int64_t n, const dla_layout *layout, uint64_t seed) {
    dla_matrix *a;
    OK(dla_matrix_create(dla_world(), DLA_F64, n, n, layout, &a));
    OK(dla_matrix_fill_random(a, seed));
    return keep(a);
}

static dla_matrix *square_at(dla_matrix *parent, int64_t row, int64_t col) {
    dla_matrix *a;
    OK(dla_matrix_view(parent, row, col, 300, 300, &a));
    return keep(a);
}

TEST_ON(blas, gemm_on_offset_views, 8) {
    dla_layout layout = {.block_rows = 32, .block_cols = 32};
    dla_matrix *a = square_at(random_matrix(1280, &layout, 1), 640, 33);
    dla_matrix *b = square_at(random_matrix(1280, &layout, 2), 7, 960);
    dla_matrix *c = square_at(random_matrix(1280, &layout, 3), 320, 501);
    dense expected =
        dense_sum(1, dense_product(values_of(a), dense_op(DLA_TRANS, values_of(b))), 1, values_of(c));
    OK(dla_gemm(DLA_NO_TRANS, DLA_TRANS, 1, a, b, 1, c));
    CHECK_CLOSE(DLA_F64, values_of(c), expected, 300);
}

BRIEF_TEST(blas, gemm_takes_only_panels) {
    dla_matrix *a = random_matrix(900, NULL, 1);
    dla_matrix *c = random_matrix(900, NULL, 2);
    tuning usual = dlai_tuning;
    dlai_tuning.product_panel = 32;
    dlai_tuning.tile_elements = 1000;
    for (int algorithm = DLA_ALGORITHM_AUTO; algorithm <= DLA_ALGORITHM_FOX; algorithm++) {
        dlai_take_peak_bytes();
        OK(dla_gemm_using((dla_algorithm)algorithm, DLA_TRANS, DLA_NO_TRANS, 1, a, a, 0, c));
        CHECK_BELOW((double)(dlai_take_peak_bytes() - dlai_bytes_held()),
                    0.2 * 3 * 900 * 900 * 8 / world_size());
    }
    dlai_tuning = usual;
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
    FAILS(dla_gemm_using((dla_algorithm)4, DLA_NO_TRANS, DLA_NO_TRANS, 1, a, a, 0, c), DLA_ERR_ARGUMENT,
          "algorithm");
    FAILS(dla_gemmt((dla_triangle)0, DLA_NO_TRANS, DLA_NO_TRANS, 1, a, a, 0, c), DLA_ERR_ARGUMENT,
          "triangle");
    dla_matrix *tall = place(NULL, DLA_F64, dense_constant(400, 2, 1));
    dla_matrix *small = place(NULL, DLA_F64, dense_constant(2, 2, 1));
    SURVIVES_ALLOCATION_FAILURES(dla_gemm(DLA_TRANS, DLA_NO_TRANS, 1, tall, tall, 1, small));
    CHECK(dense_equal(values_of(small), dense_constant(2, 2, 401)));
    SURVIVES_ALLOCATION_FAILURES(dla_gemm_using(DLA_ALGORITHM_FOX, DLA_TRANS, DLA_TRANS, 1, a, a, 0, c));
    SURVIVES_ALLOCATION_FAILURES(dla_gemm(DLA_TRANS, DLA_NO_TRANS, 1, a, a, 1, c));
    CHECK(dense_equal(values_of(c), dense_sum(1, dense_identity(40), 1, dense_identity(40))));
}
