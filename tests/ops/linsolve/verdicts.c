/* Systems whose rank, condition or error is easily misjudged, and whose answers are known. */
#include "core/settings.h"
#include "support/bands.h"
#include "support/exact.h"

/* Solves for the image of x, which must be found to within the bound and the tolerance. */
static dla_report check_finds(dla_type type, dla_matrix *a, dense b, dense x, double tolerance) {
    dla_matrix *found = place(NULL, type, dense_constant(x.rows, x.cols, NAN));
    dla_report report;
    OK(dla_linsolve(a, place(NULL, type, b), found, NULL, &report));
    double error = reported_error(values_of(found), wide_of(x));
    CHECK_THAT(error <= report.forward_error && error <= tolerance, "the error is %g, and its bound %g",
               error, report.forward_error);
    return report;
}

static dense column_of(int64_t rows, const double *entries) {
    dense x = dense_constant(rows, 1, 0);
    EACH (x, i, j)
        AT(x, i, j) = entries[i];
    return x;
}

/* Columns: 1, a group, the other group, and a time stamp in ever finer units. */
TEST(verdicts, rank_ignores_units) {
    SWEEP (6) {
        double unit = ldexp(1, 10 * (int)draw(0, 3));
        int64_t m = draw(0, 1) ? 40 : 3001;
        dense a = dense_constant(m, 4, 1), b = dense_constant(m, 1, 0);
        for (int64_t i = 0; i < m; i++) {
            AT(a, i, 1) = (double)(i % 2);
            AT(a, i, 2) = (double)(1 - i % 2);
            AT(a, i, 3) = (0x1p30 + 64 * (double)i) * unit;
            AT(b, i, 0) = 10 + 0.5 * (double)i + 3 * (double)(i % 2);
        }
        double level = 10 - 0x1p23;
        dense x =
            column_of(4, (double[]){(2 * level + 3) / 3, (level + 6) / 3, (level - 3) / 3, 0x1p-7 / unit});
        dla_report report = check_finds(DLA_F64, place(NULL, DLA_F64, a), b, x, 1e-8);
        CHECK(report.rank == 3 && report.forward_error < 1e-5);
    }
}

/* Two time stamps and the duration between them, beside an intercept. */
TEST(verdicts, small_column_depends_on_large_ones) {
    SWEEP (6) {
        int64_t m = draw(20, 300);
        dense a = dense_constant(m, 4, 1), b = dense_constant(m, 1, 0);
        for (int64_t i = 0; i < m; i++) {
            AT(a, i, 1) = (double)draw(1, 1000);
            AT(a, i, 2) = (double)draw(1, 1000000000);
            AT(a, i, 3) = AT(a, i, 1) + AT(a, i, 2);
            AT(b, i, 0) = 5 + 3 * AT(a, i, 1);
        }
        CHECK(check_finds(DLA_F64, place(NULL, DLA_F64, a), b, column_of(4, (double[]){5, 2, -1, 1}), 1e-6)
                  .rank == 3);
    }
}

TEST(verdicts, rank_ignores_the_number_of_rows) {
    SWEEP (8) {
        dla_type type = draw_type();
        int64_t m = 10 * (int64_t)pow(10, (double)draw(0, 8) / 2);
        bool sorted = draw(0, 1);
        dense a = dense_constant(m, 3, 1), b = dense_constant(m, 1, 0);
        for (int64_t i = 0; i < m; i++) {
            AT(a, i, 1) = sorted ? 2 * i < m : i % 2 == 0;
            AT(a, i, 2) = 1 - AT(a, i, 1);
            AT(b, i, 0) = (double)(i % 5 + 1);
        }
        dla_report report = check_finds(type, lay(dla_world(), type, NULL, a), b,
                                        column_of(3, (double[]){2, 1, 1}), 500 * epsilon_of(type));
        CHECK(report.rank == 2 && report.forward_error < 1e4 * epsilon_of(type));
    }
}

TEST(verdicts, heavy_rows) {
    SWEEP (12) {
        dla_type type = draw_type();
        int64_t n = draw(2, 6), m = 3 * n + draw(0, 30);
        dense a = dense_constant(m, n, 0), x = dense_constant(n, 1, 0);
        EACH (a, i, j)
            AT(a, i, j) = (double)(draw(-3, 3) + (i % n == j ? 20 : 0));
        EACH (x, i, j)
            AT(x, i, j) = (double)(i + 1);
        int64_t heavy = draw(0, m - 1);
        double weight = ldexp(1, sweep_case % 2 ? 60 : (int)draw(14, 50));
        for (int64_t j = 0; j < n; j++)
            AT(a, heavy, j) = (double)draw(1, 9) * weight;
        dense b = dense_product(a, x);
        CHECK(check_finds(type, place(NULL, type, a), b, x, 100 * epsilon_of(type)).rank == n);

        /* The rounding errors of a second such row drown the light ones, and the report must say so. */
        for (int64_t j = 0; j < n; j++)
            AT(a, (heavy + 1) % m, j) = 3 * AT(a, heavy, j);
        check_finds(type, place(NULL, type, a), dense_product(a, x), x, INFINITY);
    }
}

TEST(verdicts, heavy_row_and_light_column) {
    SWEEP (8) {
        dla_type type = draw_type();
        double u = epsilon_of(type) / (double)(1 << draw(0, 6));
        dense a = dense_constant(3, 2, 0);
        EACH (a, i, j)
            AT(a, i, j) = (1 + (i == j)) * (i ? u : 1) * (j ? u : 1);
        dense x = column_of(2, (double[]){1, 3 / u});
        CHECK(check_finds(type, place(NULL, type, a), dense_product(a, x), x, 100 * epsilon_of(type)).rank ==
              2);
    }
}

/* The first solution in single precision is huge in the unknown that hardly matters. */
TEST(verdicts, bound_in_mixed_precision) {
    SWEEP (8) {
        dla_type type = draw(0, 1) ? DLA_F64 : DLA_C128;
        int64_t n = draw(3, 9);
        dense a = dense_constant(n, n, 0), x = dense_constant(n, 1, 1);
        EACH (a, i, j)
            AT(a, i, j) = ldexp((double)(draw(1, 3) + (i == j ? 20 : 0)), j == 1 ? -44 : 0);
        dla_matrix *found = place(NULL, type, dense_product(a, x));
        dla_report report;
        OK(dla_linsolve(place(NULL, type, a), found, found, &(dla_linsolve_options){.mixed_precision = true},
                        &report));
        CHECK(report.fallback == DLA_FALLBACK_NONE && report.forward_error > 0x1p44 * epsilon_of(type));
        CHECK_BELOW(reported_error(values_of(found), wide_of(x)), report.forward_error);
    }
}

/* Whether it is regular does not depend on b, even if no digit of x is certain. */
TEST(verdicts, regular_for_any_right_hand_side) {
    const double core[4][4] = {{4, 0, 0, -1}, {0, 5, -1, 0}, {0, 0, 4, -1}, {0, -2, 0, 4}};
    dense a = dense_constant(4, 4, 0), x = dense_constant(4, 1, 1);
    EACH (a, i, j)
        AT(a, i, j) = ldexp(core[i][j], (int[]){-9, -31, 41, -17}[i] + (int[]){44, -36, 30, -34}[j]);
    CHECK(check_finds(DLA_F64, place(NULL, DLA_F64, a), dense_product(a, x), x, INFINITY).rcond > 0.01);
}

TEST(verdicts, solution_underflows) {
    dla_matrix *x = place(NULL, DLA_F64, dense_constant(1, 1, 1e-307));
    dla_report report;
    OK(dla_linsolve(place(NULL, DLA_F64, dense_constant(1, 1, 1e308)), x, x, NULL, &report));
    CHECK(report.forward_error >= 1);
}

/* Sums of equal terms make rounding errors of one sign. */
TEST(verdicts, bounds_hold_for_long_sums) {
    SWEEP (8) {
        dla_type type = draw_type();
        int64_t groups = draw(1, 3), each = draw(1000, 10000);
        dense a = dense_constant(groups, groups * each, 0);
        EACH (a, i, j)
            AT(a, i, j) = j % groups >= i;
        dense b = dense_constant(groups, 1, 0);
        EACH (b, i, j)
            AT(b, i, j) = (double)(groups - i);
        dense x = dense_constant(a.cols, 1, 1 / (double)each);
        dla_report report = check_finds(type, lay(dla_world(), type, NULL, a), b, x, 2e4 * epsilon_of(type));
        CHECK(report.forward_error < 1e5 * epsilon_of(type));
    }
}

/* Blocks of Wilkinson's matrix, whose condition number is their order. */
static dense doubling(int64_t n, int64_t order) {
    dense a = dense_constant(n, n, 0);
    EACH (a, i, j)
        if (i / order == j / order)
            AT(a, i, j) = j % order == order - 1 || i == j ? 1 : -(i > j);
    return a;
}

TEST(verdicts, growth_is_not_singularity) {
    SWEEP (8) {
        dla_type type = draw_type();
        int64_t n = draw(60, 140);
        dense a = doubling(n, n), x = dense_constant(n, 1, 1);
        if (sweep_case % 2) { /* multiple shooting, where LU meets a pivot of exactly 0 */
            n += n % 2 + 60;
            a = dense_identity(n);
            x = dense_constant(n, 1, 1);
            EACH (a, i, j)
                AT(a, i, j) += i / 2 == j / 2 + 1 ? -1 : j == n - 2 + i;
        }
        dla_report report =
            check_finds(type, place(NULL, type, a), dense_product(a, x), x, 1e3 * epsilon_of(type));
        CHECK(report.fallback == DLA_FALLBACK_GROWTH && report.method == DLA_QR &&
              report.rcond * (double)n > 0.5);
    }
}

/* Whether the growth falls within a part or between two. */
TEST(verdicts, growth_in_a_band) {
    SWEEP (6) {
        dla_type type = draw(0, 1) ? DLA_F32 : DLA_C64;
        int64_t order = draw(30, 34), n = order * draw(3, 20);
        dlai_tuning.band_part_rows = 2;
        dense a = doubling(n, order), x = dense_constant(n, 1, 0);
        EACH (x, i, j)
            AT(x, i, j) = (double)draw(1, 1000);
        dense b = dense_product(a, x);
        dla_matrix *band = place_band(dla_world(), (band_sample){type, order - 1, order - 1, a});
        CHECK(check_finds(type, band, b, x, 1e3 * epsilon_of(type)).rcond * (double)order > 0.5);
        dla_factors *f;
        dla_matrix *y = place(NULL, type, dense_product(dense_op(DLA_TRANS, a), x));
        double log_magnitude;
        dla_scalar phase;
        OK(dla_factor(band, DLA_LU, NULL, &f) || dla_solve(keep_factors(f), DLA_TRANS, y, y) ||
           dla_log_determinant(f, &log_magnitude, &phase));
        CHECK_BELOW(reported_error(values_of(y), wide_of(x)), 1e-2);
        CHECK_BELOW(cabs(phase - 1) +
                        fabs(log_magnitude / log(2) / ((double)n - (double)n / (double)order) - 1),
                    1e-3);
    }
}

/* Fitting its entries to 1 would take away the dominance of the diagonal. */
TEST(verdicts, units_of_a_triangular_band) {
    SWEEP (4) {
        dla_type type = draw_type();
        band_sample s = random_band(type, 120, 0, 3);
        for (int64_t i = 0; i < s.values.rows; i++)
            AT(s.values, i, i) = 6;
        hard h = with_units(hard_from(type, GENERAL, s.values), UNLIKE_UNITS, 30, 30);
        s.values = h.a;
        dense b = draw_right_hand_sides(h, 2);
        dla_matrix *x = place(NULL, type, b);
        OK(dla_linsolve(sweep_case % 2 ? place_band(NULL, s) : place(NULL, type, h.a), x, x, NULL, NULL));
        CHECK_BELOW(backward_error(h, true, values_of(x), b), 10 * epsilon_of(type));
    }
}

/* No choice of units makes these regular. */
BRIEF_TEST(verdicts, singular_in_any_units) {
    SWEEP (12) {
        dla_type type = draw_type();
        int64_t n = draw(3, 40);
        dense a = toeplitz(type, n, -1, 2, -1).values;
        AT(a, 0, 0) = AT(a, n - 1, n - 1) = 1;
        hard h = with_units(hard_from(type, sweep_case % 2 ? SYMMETRIC : GENERAL, a), UNLIKE_UNITS, 20, 20);
        dla_matrix *x = place(NULL, type, draw_right_hand_sides(h, 1));
        FAILS(dla_linsolve(place(NULL, type, h.a), x, x, NULL, NULL), DLA_ERR_SINGULAR, "singular");
    }
}

BRIEF_TEST(verdicts, other_scales_survive_lack_of_memory) {
    hard h = with_units(hard_from(DLA_F64, GENERAL, toeplitz(DLA_F64, 12, -1, 4, -1).values), UNLIKE_UNITS,
                        100, 100);
    dense b = draw_right_hand_sides(h, 1);
    dla_matrix *a = place(NULL, DLA_F64, h.a), *x = place(NULL, DLA_F64, b);
    dla_report report;
    SURVIVES_ALLOCATION_FAILURES(dla_linsolve(a, x, x, NULL, &report));
    CHECK(report.rcond > 0.01);
    CHECK_BELOW(backward_error(h, true, values_of(x), b), 4 * epsilon_of(DLA_F64));
}
