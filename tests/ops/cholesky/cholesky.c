#include "support/systems.h"

TEST(cholesky, sweep) {
    SWEEP (100) {
        dla_type type = draw_type();
        dla_triangle part = draw_triangle();
        dense values = dense_definite(type, draw_size(draw(0, 9) ? 60 : 170));
        dla_scalar unused = draw(0, 1) ? NAN : 5;
        dla_matrix *a = place(NULL, type, dense_triangle(values, part, unused));
        double progress = 0;
        bool listening = draw(0, 1);
        dla_set_progress(listening ? keep_progress : NULL, &progress);
        dla_factors *factors = factored(a, DLA_CHOLESKY, part);
        dla_set_progress(NULL, NULL);
        CHECK(progress == listening);
        dense stored = values_of(a);
        CHECK(dense_equal(stored, dense_triangle(stored, part, unused)));
        dense l =
            dense_op(part == DLA_LOWER ? DLA_NO_TRANS : DLA_CONJ_TRANS, dense_triangle(stored, part, 0));
        dense product = dense_product(l, dense_op(DLA_CONJ_TRANS, l));
        CHECK_BELOW(scaled_error(type, product, values, dense_norm(values) * (double)values.rows), THRESHOLD);
        check_factors_solve(values, factors, type, draw_op(), draw_size(draw(0, 1) ? 3 : 50));
    }
}

static void check_refusal(dla_type type, dense values, dla_triangle part, dla_status status, int64_t row,
                          int64_t col) {
    dla_matrix *a = place(NULL, type, values);
    dla_factors *factors;
    dla_factor_options options = {.triangle = part, .restore = (int)draw(0, 1)};
    FAILS(dla_factor(a, DLA_CHOLESKY, &options, &factors), status,
          status == DLA_ERR_NOT_FINITE ? "entry" : "definite");
    CHECK(!factors && dla_error_row() == row && dla_error_col() == col);
    if (options.restore || status == DLA_ERR_NOT_FINITE)
        CHECK(dense_equal(values_of(a), values));
}

static void check_scaled(dla_type type, double scale) {
    dense values = dense_rounded(type, (dense){2, 2, (dla_scalar[]){2 * scale, scale, scale, 2 * scale}});
    dla_matrix *b = place(NULL, type, dense_product(values, dense_constant(2, 1, 1)));
    OK(dla_solve(factored(place(NULL, type, values), DLA_CHOLESKY, draw_triangle()), draw_op(), b, b));
    double spacing = fmax(1, (type_is_single(type) ? 0x1p-126 : 0x1p-1022) / scale);
    CHECK_BELOW(scaled_error(type, values_of(b), dense_constant(2, 1, 1), spacing), THRESHOLD);
}

static double log_determinant(dla_matrix *a, dla_triangle part) {
    double logarithm;
    OK(dla_log_determinant(factored(a, DLA_CHOLESKY, part), &logarithm, NULL));
    return logarithm;
}

/* A squared-exponential kernel with repeated points fails, and then gets a jitter on its diagonal. */
static void check_retry(dla_triangle part) {
    dense kernel = dense_identity(200);
    EACH (kernel, i, j)
        AT(kernel, i, j) = exp(-pow((double)(i % 150 - j % 150) / 2, 2));
    dla_matrix *a = lay(dla_world(), DLA_F64, NULL, kernel);
    dla_factors *none;
    FAILS(dla_factor(a, DLA_CHOLESKY, &(dla_factor_options){.triangle = part, .restore = 1}, &none),
          DLA_ERR_NOT_DEFINITE, "definite");
    CHECK(dla_error_col() >= 150);
    OK(dla_shift_diagonal(1e-6, a));
    dla_matrix *fresh = lay(dla_world(), DLA_F64, NULL, dense_sum(1, kernel, 1e-6, dense_identity(200)));
    CHECK(log_determinant(a, part) == log_determinant(fresh, part));
}

TEST(cholesky, hard_cases) {
    check_retry(DLA_LOWER);
    check_retry(DLA_UPPER);
    SWEEP (25) {
        dla_type type = draw_type();
        dla_triangle part = draw_triangle();
        dense values = draw(0, 1) ? dense_identity(80) : dense_definite(type, 80);
        int64_t index = draw(0, 1) ? 69 : draw(0, 79);
        AT(values, index, index) = draw(0, 1) ? -1 : 0;
        check_refusal(type, values, part, DLA_ERR_NOT_DEFINITE, index, index);

        int64_t low = draw(0, 29);
        int64_t high = draw(low, 29);
        int64_t row = part == DLA_LOWER ? high : low;
        values = dense_identity(30);
        AT(values, row, low + high - row) = draw(0, 1) ? NAN : INFINITY;
        check_refusal(type, values, part, DLA_ERR_NOT_FINITE, row, low + high - row);

        /* The last row of L overflows, and its pivot becomes NaN. */
        double huge = type_is_single(type) ? 0x1p120 : 0x1p1000;
        values = (dense){3, 3, (dla_scalar[]){1 / huge, 0, huge, 0, 1, 0, huge, 0, 1}};
        check_refusal(type, values, part, DLA_ERR_NOT_DEFINITE, 2, 2);
        check_scaled(type, type_is_single(type) ? 1e-39 : 1e-310);
        check_scaled(type, type_is_single(type) ? 1e37 : 1e307);
    }
}

BRIEF_TEST(cholesky, memory) {
    dense values = dense_definite(DLA_C128, 90);
    dla_matrix *a = lay(dla_world(), DLA_C128, &(dla_layout){.block_rows = 1, .block_cols = 1}, values);
    dla_matrix *x = place(NULL, DLA_C128, dense_identity(90));
    dla_factors *factors;
    SURVIVES_ALLOCATION_FAILURES(dla_factor(a, DLA_CHOLESKY, &(dla_factor_options){.restore = 1}, &factors));
    keep_factors(factors);
    SURVIVES_ALLOCATION_FAILURES(dla_solve(factors, DLA_NO_TRANS, x, x));
    CHECK_BELOW(solve_residual(DLA_C128, values, values_of(x), dense_identity(90)), THRESHOLD);
    FAILS(dla_factor(place(NULL, DLA_F64, dense_constant(3, 2, 1)), DLA_CHOLESKY, NULL, &factors),
          DLA_ERR_ARGUMENT, "square");
}
