#include "core/settings.h"
#include "support/bands.h"
#include "support/systems.h"

static void check_derived(dense whole, dla_type type, const dla_factors *f) {
    double logs[2];
    dla_scalar phases[2];
    OK(dla_log_determinant(f, &logs[0], &phases[0]));
    dla_grid *alone;
    OK(dla_grid_split(dla_world(), world_rank(), &alone));
    OK(dla_log_determinant(factored(lay(keep_grid(alone), DLA_C128, NULL, whole), DLA_LU, DLA_LOWER),
                           &logs[1], &phases[1]));
    double error = fabs(logs[0] - logs[1]) + cabs(phases[0] - phases[1]);
    CHECK_BELOW(error / (1 + (double)whole.rows + fabs(logs[1])), THRESHOLD * epsilon_of(type));
    double rcond;
    OK(dla_rcond(f, DLA_NORM_ONE, dense_norm(whole), &rcond));
    double excess = whole.rows ? rcond * dense_norm(whole) * dense_norm(dense_inverse(whole)) : rcond;
    CHECK(excess > 0.999 && excess < 10);
}

static void check_factors(dense whole, band_sample s, dla_method method, dla_triangle part) {
    dla_matrix *a = place_band(NULL, s);
    dla_factors *f = factored(a, method, part);
    OK(dla_band_scatter(a, 0, band_array(random_band(s.type, whole.rows, s.lower, s.upper), 31, 0), 31));
    for (dla_op op = DLA_NO_TRANS; op <= DLA_CONJ_TRANS; op++)
        check_factors_solve(whole, f, s.type, op, draw(0, 9) ? draw_size(3) : 35);
    if (draw(0, 1))
        check_derived(whole, s.type, f);
}

TEST(band, lu) {
    SWEEP (80) {
        band_sample s = draw_general_band();
        check_factors(s.values, s, DLA_LU, DLA_LOWER);
    }
}

TEST(band, cholesky) {
    SWEEP (60) {
        band_sample s = draw_band();
        dla_triangle part = draw_triangle();
        dense whole = make_definite_band(&s, part);
        check_factors(whole, s, DLA_CHOLESKY, part);
    }
}

static void check_singular(void) {
    band_sample s = draw_general_band();
    if (s.values.rows == 0)
        return;
    int64_t zero = draw(0, s.values.rows - 1);
    for (int64_t i = 0; i < s.values.rows; i++)
        AT(s.values, i, zero) = 0;
    dla_factors *f;
    FAILS(dla_factor(place_band(NULL, s), DLA_LU, NULL, &f), DLA_ERR_SINGULAR, "singular");
    CHECK(keep_factors(f) && dla_error_col() == zero);
    double magnitude;
    dla_scalar phase;
    OK(dla_log_determinant(f, &magnitude, &phase));
    CHECK(magnitude == -INFINITY && phase == 0);
    dla_matrix *b = place(NULL, s.type, dense_constant(s.values.rows, 1, 1));
    FAILS(dla_solve(f, DLA_NO_TRANS, b, b), DLA_ERR_SINGULAR, "singular");
}

static void check_refused_entry(void) {
    band_sample s = draw_band();
    int64_t n = s.values.rows;
    if (n == 0)
        return;
    dla_factor_options options = {.triangle = draw_triangle()};
    bool definite = draw(0, 2);
    if (definite)
        make_definite_band(&s, options.triangle);
    bool negative = definite && draw(0, 1);
    int64_t row = draw(0, n - 1);
    int64_t first = negative || (definite && options.triangle == DLA_UPPER) ? row : max64(0, row - s.lower);
    int64_t last =
        negative || (definite && options.triangle == DLA_LOWER) ? row : min64(n - 1, row + s.upper);
    int64_t col = draw(first, last);
    AT(s.values, row, col) = negative ? -1 : draw(0, 1) ? NAN : INFINITY;
    dla_factors *f;
    FAILS(dla_factor(place_band(NULL, s), definite ? DLA_CHOLESKY : DLA_LU, &options, &f),
          negative ? DLA_ERR_NOT_DEFINITE : DLA_ERR_NOT_FINITE, "dla_factor");
    CHECK(!f && dla_error_row() == row && dla_error_col() == col);
}

static void check_scaled(dla_type type, double scale) {
    band_sample s = toeplitz(type, 60, scale, 4 * scale, scale);
    s.lower = s.upper = draw(1, 2);
    dla_matrix *b = place(NULL, type, dense_product(s.values, dense_constant(60, 1, 1)));
    OK(dla_solve(factored(place_band(NULL, s), draw(0, 1) ? DLA_LU : DLA_CHOLESKY, DLA_LOWER), draw_op(), b,
                 b));
    /* Subnormal numbers have fewer digits. */
    double spacing = fmax(1, (type_is_single(type) ? 0x1p-126 : 0x1p-1022) / scale);
    CHECK_BELOW(scaled_error(type, values_of(b), dense_constant(60, 1, 1), 60 * spacing), THRESHOLD);
}

TEST(band, hard_cases) {
    SWEEP (25) {
        check_singular();
        check_refused_entry();
        dla_type type = draw_type();
        check_scaled(type, type_is_single(type) ? 1e-39 : 1e-310);
        check_scaled(type, type_is_single(type) ? 1e37 : 1e307);
    }
}

/* The first is well conditioned, yet partial pivoting lets an inner part's spike grow like the Fibonacci
 * numbers. In the second, every diagonal block of odd order is singular. */
TEST(band, stability) {
    SWEEP (6) {
        dla_type type = draw_type();
        dlai_tuning.band_part_rows = 4;
        band_sample s =
            sweep_case % 2 ? toeplitz(type, 2 * draw(50, 90), 1, 0, 1) : toeplitz(type, 700, 1, -0.9, -1);
        s.lower = draw(1, 2);
        check_factors_solve(s.values, factored(place_band(dla_world(), s), DLA_LU, DLA_LOWER), type,
                            draw_op(), 1);
    }
}

BRIEF_TEST(band, memory_and_methods) {
    band_sample s = toeplitz(DLA_F64, 100, 1, 3, 1);
    dlai_tuning.band_part_rows = 4;
    dla_matrix *a = place_band(dla_world(), s);
    dla_matrix *x = place(NULL, DLA_F64, dense_identity(100));
    dla_factors *f;
    FAILS(dla_factor(a, DLA_QR, NULL, &f), DLA_ERR_UNSUPPORTED, "DLA_LU and DLA_CHOLESKY");
    SURVIVES_ALLOCATION_FAILURES(dla_factor(a, DLA_LU, NULL, &f));
    keep_factors(f);
    SURVIVES_ALLOCATION_FAILURES(dla_solve(f, DLA_TRANS, x, x));
    CHECK_BELOW(solve_residual(DLA_F64, s.values, values_of(x), dense_identity(100)), THRESHOLD);
    FAILS(dla_factors_pivots(f, case_memory(100, sizeof(int64_t))), DLA_ERR_UNSUPPORTED, "band");
    FAILS(dla_factors_save(f, temporary_path("factors")), DLA_ERR_UNSUPPORTED, "band");
    FAILS(dla_solve(f, DLA_NO_TRANS, a, x), DLA_ERR_UNSUPPORTED, "band");
    s = toeplitz(DLA_F64, 2, -1, 1, 1e308);
    AT(s.values, 1, 1) = 1e308;
    FAILS(dla_factor(place_band(NULL, s), DLA_LU, NULL, &f), DLA_ERR_RANGE, "overflow");
}
