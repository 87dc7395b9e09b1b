#include "core/settings.h"
#include "support/bands.h"

static dla_report solved(dense whole, band_sample s, dla_linsolve_options options) {
    dense b = dense_random(s.type, whole.rows, draw(1, 3));
    dla_matrix *x = place(NULL, s.type, b);
    dla_report report;
    options.no_estimates = draw(0, 2) > 0;
    OK(dla_linsolve(place_band(NULL, s), x, x, &options, &report));
    CHECK_BELOW(solve_residual(s.type, whole, values_of(x), b), THRESHOLD);
    CHECK_BELOW(report.backward_error, THRESHOLD * epsilon_of(s.type));
    CHECK(options.no_estimates || (report.rcond > 1e-4 && report.forward_error < 1e4 * epsilon_of(s.type)));
    return report;
}

static void check_general(void) {
    band_sample s = draw_general_band();
    int64_t n = s.values.rows;
    bool mixed = draw(0, 1);
    bool graded = n > 1 && draw(0, 1);
    for (int64_t j = 0; j < n && graded; j++)
        AT(s.values, n / 2, j) *= 0x1p40;
    dla_report report = solved(s.values, s, (dla_linsolve_options){.mixed_precision = mixed});
    CHECK(!graded || report.equilibrated);
    CHECK(n < 40 || report.method == DLA_LU);
    CHECK(n == 0 || type_is_single(report.precision) == (mixed || type_is_single(s.type)));
}

static void check_hermitian(void) {
    band_sample s = draw_band();
    dla_triangle part = draw_triangle();
    dense whole = make_definite_band(&s, part);
    CHECK(solved(whole, s, (dla_linsolve_options){DLA_CHOLESKY, .triangle = part}).method == DLA_CHOLESKY);
    s.lower = s.upper = part == DLA_LOWER ? s.lower : s.upper;
    s.upper += draw(0, 1);
    s.values = whole;
    CHECK(solved(whole, s, (dla_linsolve_options){0}).method == DLA_CHOLESKY);
    if (whole.rows < 2 || s.upper == 0)
        return;
    int64_t row = draw(0, 1) ? whole.rows / 2 - 1 : draw(0, whole.rows - 2);
    AT(whole, row, min64(whole.rows - 1, row + s.upper)) = 0.5;
    CHECK(solved(whole, s, (dla_linsolve_options){0}).method == DLA_LU);
}

TEST(band, linsolve) {
    SWEEP (14) {
        check_general();
        check_hermitian();
    }
}

BRIEF_TEST(band, linsolve_failures) {
    dlai_tuning.band_part_rows = 4;
    band_sample s = toeplitz(DLA_F64, 60, 2, 1, 2);
    CHECK(solved(s.values, s, (dla_linsolve_options){0}).method == DLA_LU);
    dla_matrix *a = place_band(dla_world(), s);
    dla_matrix *b = place(NULL, DLA_F64, dense_constant(60, 1, 1));
    dla_linsolve_options options = {.method = DLA_CHOLESKY};
    FAILS(dla_linsolve(a, b, b, &options, NULL), DLA_ERR_NOT_DEFINITE, "definite");
    FAILS(dla_linsolve(a, b, b, &(dla_linsolve_options){.method = DLA_QR}, NULL), DLA_ERR_UNSUPPORTED,
          "band");
    options.triangle = DLA_UPPER;
    AT(s.values, 40, 41) = NAN;
    a = place_band(dla_world(), s);
    FAILS(dla_linsolve(a, b, b, NULL, NULL), DLA_ERR_NOT_FINITE, "(40, 41) of a");
    FAILS(dla_linsolve(a, b, b, &options, NULL), DLA_ERR_NOT_FINITE, "(40, 41) of a");
    FAILS(dla_linsolve(place_band(dla_world(), toeplitz(DLA_F64, 60, 1, 0, 0)), b, b, NULL, NULL),
          DLA_ERR_SINGULAR, "singular");
    s = toeplitz(DLA_F64, 60, 1, 3, 1);
    a = place_band(dla_world(), s);
    SURVIVES_ALLOCATION_FAILURES(dla_linsolve(a, b, b, &options, NULL));
    CHECK_BELOW(solve_residual(DLA_F64, s.values, values_of(b), dense_constant(60, 1, 1)), THRESHOLD);
}

/* The dense route is the reference. Their bands are far from full, and west0067's diagonal is nearly empty.
 */
BRIEF_TEST(band, public_matrices) {
    static const char *const names[] = {"collection/west0067.mtx", "collection/olm500.mtx",
                                        "collection/young1c.mtx"};
    dlai_tuning.band_part_rows = 4;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        dla_matrix *a;
        OK(dla_matrix_read_band(dla_world(), public_path(names[i]), DLA_DEFAULT_TYPE, 0, &a));
        dla_type type = dla_matrix_type(keep(a));
        dense b = dense_random(type, dla_matrix_rows(a), 1);
        dla_matrix *x = place(NULL, type, b);
        OK(dla_linsolve(a, x, x, &(dla_linsolve_options){.no_refinement = 1}, NULL));
        CHECK_BELOW(solve_residual(type, values_of(read_public(names[i])), values_of(x), b), THRESHOLD);
    }
}
