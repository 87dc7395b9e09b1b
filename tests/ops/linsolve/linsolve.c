#include "support/hard.h"
#include "support/systems.h"
#include <dla/linsolve.h>
#include <lapacke.h>

typedef struct outcome {
    dla_status status;
    dla_report report;
    dense x;
} outcome;

static outcome solve(dla_type type, dense a, dense b, dla_linsolve_options options) {
    dla_matrix *matrix = place(NULL, type, a);
    dla_matrix *rhs = place(NULL, type, b);
    dla_matrix *x =
        a.rows == a.cols && draw(0, 1) ? rhs : place(NULL, type, dense_constant(a.cols, b.cols, NAN));
    outcome o = {0};
    o.status = dla_linsolve(matrix, rhs, x, &options, &o.report);
    o.x = values_of(x);
    CHECK(dense_equal(values_of(matrix), a) && (x == rhs || dense_equal(values_of(rhs), b)));
    return o;
}

static double largest_entry(dense a) {
    return dense_norm(dense_op(DLA_TRANS, a));
}

/* The reference has errors of its own, in double precision. */
static void check_bound(outcome o, dense expected) {
    for (int64_t j = 0; j < expected.cols; j++) {
        dense got = dense_part(o.x, 0, j, expected.rows, 1);
        double error = largest_entry(dense_sum(1, got, -1, dense_part(expected, 0, j, expected.rows, 1)));
        CHECK_THAT(error <= 2 * o.report.forward_error * largest_entry(got),
                   "the error %g exceeds its bound %g", error / largest_entry(got), o.report.forward_error);
    }
}

static dense draw_scales(int64_t n, int spread) {
    dense d = dense_identity(n);
    for (int64_t i = 0; i < n; i++)
        AT(d, i, i) = ldexp(1, (int)draw(-spread, spread));
    return d;
}

static dla_method detected(dla_method made_for, dla_type type) {
    return made_for == DLA_LDLH && !type_is_complex(type) ? DLA_LDLT : made_for;
}

TEST(linsolve, square) {
    static const dla_method kinds[] = {DLA_LU, DLA_CHOLESKY, DLA_LDLT, DLA_LDLH, DLA_TRIANGULAR};
    SWEEP (50) {
        dla_type type = draw_type();
        dla_method kind = kinds[sweep_case % 5];
        dla_triangle part = draw_triangle();
        int64_t n = draw_size(40);
        dense plain = dense_for(kind, part, type, n);
        int spread = (int)draw(0, 1) * 8;
        dense rows = draw_scales(n, spread);
        dense cols = kind == DLA_LU || kind == DLA_TRIANGULAR ? draw_scales(n, spread) : rows;
        dense a = dense_product(dense_product(rows, plain), cols);
        dense b = dense_random(type, n, draw_size(draw(0, 3) ? 3 : 30));
        dla_linsolve_options options = {.method = draw(0, 2) ? 0 : kind, .mixed_precision = (int)draw(0, 1)};
        options.triangle = options.method && kind != DLA_LU && draw(0, 1) ? part : 0;
        outcome o =
            solve(type, options.triangle ? dense_triangle(a, part, NAN) : a, dense_product(rows, b), options);
        OK(o.status);
        CHECK_BELOW(solve_residual(type, a, o.x, dense_product(rows, b)), THRESHOLD);
        CHECK_BELOW(o.report.backward_error, THRESHOLD * epsilon_of(type));
        check_bound(o, dense_product(dense_inverse(cols), dense_product(dense_inverse(plain), b)));
        CHECK(n < 5 || o.report.method == (options.method ? kind : detected(kind, type)));
        if (spread == 0 && n >= 5) {
            bool single = type_is_single(type) || (options.mixed_precision && kind != DLA_TRIANGULAR);
            CHECK(type_is_single(o.report.precision) == single && !o.report.fallback &&
                  !o.report.equilibrated);
            double ratio = o.report.rcond * largest_entry(a) * largest_entry(dense_inverse(a));
            CHECK(ratio > 0.99 && ratio < 5);
            CHECK_BELOW(o.report.forward_error * o.report.rcond, 100 * epsilon_of(type));
        }
    }
}

/* By the singular value decomposition. */
static dense least_squares(dense a, dense b) {
    int tall = (int)max64(1, max64(a.rows, a.cols));
    dense x = dense_constant(tall, b.cols, 0);
    EACH (b, i, j)
        AT(x, i, j) = AT(b, i, j);
    CHECK(a.rows == 0 || LAPACKE_zgelsd(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, (int)b.cols,
                                        dense_op(DLA_NO_TRANS, a).entries, (int)a.rows, x.entries, tall,
                                        case_memory(tall, sizeof(double)), 1e-12, &(int){0}) == 0);
    return dense_part(x, 0, 0, a.cols, b.cols);
}

TEST(linsolve, rectangular) {
    SWEEP (30) {
        dla_type type = draw_type();
        int64_t shorter = draw_size(15);
        dense a = dense_random(type, 2 * shorter + draw(1, 20), shorter);
        bool deficient = shorter > 2 && draw(0, 2) == 0;
        for (int64_t i = 0; i < a.rows && deficient; i++)
            AT(a, i, 1) = 2 * AT(a, i, shorter - 1);
        a = dense_product(a, draw_scales(shorter, deficient ? 0 : (int)draw(0, 1) * 3));
        a = dense_op(draw(0, 1) ? DLA_TRANS : DLA_NO_TRANS, a);
        dense b = dense_random(type, a.rows, draw(1, 4));
        outcome o = solve(type, a, b, (dla_linsolve_options){0});
        OK(o.status);
        CHECK(o.report.rank == shorter - deficient &&
              o.report.method == (deficient ? DLA_QR_PIVOTED : DLA_QR));
        CHECK_BELOW(o.report.backward_error, THRESHOLD * epsilon_of(type));
        CHECK_BELOW(o.report.forward_error, 1e6 * epsilon_of(type));
        check_bound(o, least_squares(a, b));
    }
}

static dense hilbert(int64_t n) {
    dense a = dense_constant(n, n, 0);
    EACH (a, i, j)
        AT(a, i, j) = 1.0 / (double)(i + j + 1);
    return a;
}

/* Solves for a vector of ones, and checks that it is found. */
static dla_report solve_for_ones(dla_type type, dense a, dla_linsolve_options options, double tolerance) {
    dense ones = dense_constant(a.cols, 1, 1);
    outcome o = solve(type, a, dense_rounded(type, dense_product(a, ones)), options);
    OK(o.status);
    CHECK_BELOW(largest_entry(dense_sum(1, o.x, -1, ones)), tolerance);
    return o.report;
}

static void check_scaled_line(dla_op op) {
    dense a = dense_constant(4, 4, 0);
    EACH (a, i, j)
        AT(a, i, j) = (i == j ? 4 : i == j + 1 || j == i + 1) * (i == 2 ? 1e12 : 1);
    a = dense_op(op, a);
    dense b = dense_random(DLA_F64, 4, 1);
    dla_layout finest = {.block_rows = 1, .block_cols = 1};
    dla_matrix *x = lay(dla_world(), DLA_F64, &finest, b);
    dla_report report;
    OK(dla_linsolve(lay(dla_world(), DLA_F64, &finest, a), x, x, NULL, &report));
    CHECK(report.equilibrated && report.forward_error < 1e-10);
    CHECK_BELOW(solve_residual(DLA_F64, a, values_of(x), b), THRESHOLD);
}

/* Wilkinson's matrix, whose last column doubles at every step of LU. */
static void check_growth(dla_type type, int64_t n) {
    dense a = dense_random(type, n, n);
    EACH (a, i, j)
        AT(a, i, j) = j == n - 1 ? 1 + AT(a, i, j) / 4 : (i == j) - (i > j);
    a = dense_rounded(type, a);
    dla_report report = solve_for_ones(type, a, (dla_linsolve_options){0}, 1e4 * epsilon_of(type));
    CHECK(report.method == DLA_QR && report.fallback == DLA_FALLBACK_GROWTH);
    dense b = dense_random(type, n, 1); /* refinement succeeds only by luck in rounding */
    outcome forced = solve(type, a, b, (dla_linsolve_options){.method = DLA_LU});
    CHECK(forced.status != DLA_OK || solve_residual(type, a, forced.x, b) < THRESHOLD);
}

TEST(linsolve, hard_cases) {
    check_scaled_line(DLA_NO_TRANS);
    check_scaled_line(DLA_TRANS);
    check_growth(DLA_F64, 150);
    check_growth(DLA_F32, 150);
    SWEEP (8) {
        dla_type type = draw_type();
        double small = type_is_single(type) ? 0x1p-135 : 0x1p-1040;
        double scale = sweep_case % 2 ? small : type_is_single(type) ? 0x1p126 : 0x1p1022;
        dense a = {2, 2, (dla_scalar[]){2 * scale, scale, sweep_case % 4 < 2 ? scale : -scale, 2 * scale}};
        dla_linsolve_options options = {.method = sweep_case < 4 ? 0 : DLA_QR};
        dla_report report = solve_for_ones(type, a, options, THRESHOLD * epsilon_of(type));
        CHECK(report.rcond > 0.2 && !report.fallback && report.forward_error < 1e3 * epsilon_of(type));
    }
    dense almost_definite = dense_definite(DLA_F64, 20);
    AT(almost_definite, 19, 18) = AT(almost_definite, 18, 19) = 100;
    CHECK(solve_for_ones(DLA_F64, almost_definite, (dla_linsolve_options){0}, 1e-10).method == DLA_LDLT);
}

BRIEF_TEST(linsolve, mixed_precision_falls_back) {
    dla_linsolve_options mixed = {.mixed_precision = 1};
    dla_report report = solve_for_ones(DLA_F64, hilbert(9), mixed, 1e-2);
    CHECK(!report.fallback && report.precision == DLA_F32 && report.iterations > 0);
    report = solve_for_ones(DLA_F64, kernel_matrix(200, 1e11), mixed, 1e-2);
    CHECK(report.fallback == DLA_FALLBACK_NO_CONVERGENCE && report.precision == DLA_F64 &&
          report.method == DLA_CHOLESKY);
    dense a = dense_for(DLA_LU, 0, DLA_C128, 30);
    report = solve_for_ones(DLA_C128, dense_sum(1e100, a, 0, a), mixed, 1e-13);
    CHECK(report.fallback == DLA_FALLBACK_RANGE && report.precision == DLA_C128);

    outcome o = solve(DLA_C128, a, dense_constant(30, 1, 1e-200), mixed);
    CHECK(o.status == DLA_OK && o.report.precision == DLA_C64 && o.report.refinements > 0);
    CHECK_BELOW(solve_residual(DLA_C128, a, o.x, dense_constant(30, 1, 1e-200)), THRESHOLD);

    SWEEP (world_size() == 1 ? 200
                             : 6) { /* singular, with a right-hand side for which refinement converges */
        a = dense_product(dense_random(DLA_F64, 30, 28), dense_random(DLA_F64, 28, 30));
        o = solve(DLA_F64, a, dense_product(a, dense_constant(30, 1, 1)), mixed);
        CHECK_THAT(o.status == DLA_ERR_SINGULAR && o.report.precision == DLA_F64, "rcond is %g, from %s",
                   o.report.rcond, type_name(o.report.precision));
    }
}

static void check_refused(dense a, dense b, dla_linsolve_options options, dla_status status,
                          const char *words) {
    dla_matrix *x = place(NULL, DLA_F64, dense_constant(a.cols, 1, 7));
    FAILS(dla_linsolve(place(NULL, DLA_F64, a), place(NULL, DLA_F64, b), x, &options, NULL), status, words);
    int64_t row = dla_error_row();
    CHECK(dense_equal(values_of(x), dense_constant(a.cols, 1, 7)) &&
          (status != DLA_ERR_NOT_FINITE || row == 1));
}

BRIEF_TEST(linsolve, refusals) {
    dla_linsolve_options none = {0};
    dense ones = dense_constant(2, 1, 1);
    dense general = {2, 2, (dla_scalar[]){1, 2, 3, 4}};
    check_refused(dense_constant(2, 2, 1), ones, none, DLA_ERR_SINGULAR, "pivot 1");
    check_refused(general, ones, (dla_linsolve_options){.method = DLA_CHOLESKY}, DLA_ERR_ARGUMENT,
                  "not symmetric");
    check_refused(general, ones, (dla_linsolve_options){.method = DLA_TRIANGULAR}, DLA_ERR_ARGUMENT,
                  "not triangular");
    check_refused(general, ones, (dla_linsolve_options){.method = DLA_CHOLESKY, .triangle = DLA_UPPER},
                  DLA_ERR_NOT_DEFINITE, "pivot 1");
    check_refused(general, ones, (dla_linsolve_options){.triangle = DLA_UPPER}, DLA_ERR_ARGUMENT, "triangle");
    check_refused(general, dense_constant(3, 1, 1), none, DLA_ERR_ARGUMENT, "b is 3 x 1");
    check_refused(dense_constant(2, 3, 1), ones, (dla_linsolve_options){.method = DLA_LU}, DLA_ERR_ARGUMENT,
                  "square");
    check_refused((dense){2, 2, (dla_scalar[]){1, NAN, 3, 4}}, ones, none, DLA_ERR_NOT_FINITE, "of a is NaN");
    check_refused(general, (dense){2, 1, (dla_scalar[]){1, INFINITY}}, none, DLA_ERR_NOT_FINITE,
                  "of b is infinite");
    check_refused(dense_sum(1e-200, general, 0, general), dense_constant(2, 1, 1e200), none, DLA_ERR_RANGE,
                  "overflows");

    dense b = dense_constant(14, 1, 1);
    outcome o = solve(DLA_F64, hilbert(14), b, none);
    FAILS(o.status, DLA_ERR_SINGULAR, "working precision");
    CHECK(o.report.rcond < 1e-16 && o.report.forward_error > 1);
    CHECK_BELOW(solve_residual(DLA_F64, hilbert(14), o.x, b), THRESHOLD);
    o = solve(DLA_F64, hilbert(14), b,
              (dla_linsolve_options){
                  .no_estimates = 1, .no_refinement = 1, .no_equilibration = 1, .method = DLA_LU});
    CHECK(o.status == DLA_OK && isnan(o.report.rcond) && o.report.refinements == 0 && !o.report.equilibrated);
}

BRIEF_TEST(linsolve, memory) {
    dla_linsolve_options mixed = {.mixed_precision = 1};
    dense values = dense_for(DLA_LU, 0, DLA_F64, 6);
    dense b = dense_random(DLA_F64, 6, 2);
    dla_matrix *a = place(NULL, DLA_F64, values);
    dla_matrix *x = place(NULL, DLA_F64, b);
    SURVIVES_ALLOCATION_FAILURES(dla_linsolve(a, x, x, &mixed, NULL));
    CHECK_BELOW(solve_residual(DLA_F64, values, values_of(x), b), THRESHOLD);
    a = place(NULL, DLA_F64, dense_constant(6, 3, 1));
    dla_matrix *fit = place(NULL, DLA_F64, dense_constant(3, 2, 0));
    SURVIVES_ALLOCATION_FAILURES(dla_linsolve(a, x, fit, NULL, NULL));
}
