/* What derives from factors, for every method. */
#include "dist/handles/factors.h"
#include "support/systems.h"
#include <lapacke.h>

typedef struct sample {
    dla_type type;
    dla_method method;
    dla_triangle part;
    dense values;
    dla_matrix *a;
    dla_factors *factors;
} sample;

static sample draw_sample(dla_method method, int64_t most) {
    sample s = {.type = draw_type(), .method = method};
    s.part = draw_triangle();
    s.values = dense_for(method, s.part, s.type, draw_size(most));
    bool whole = method == DLA_LU || method_is_qr(method);
    s.a = place(NULL, s.type, whole ? s.values : dense_triangle(s.values, s.part, NAN));
    s.factors = factored(s.a, method, s.part);
    return s;
}

static dla_method draw_method(void) {
    return (dla_method)draw(DLA_LU, DLA_TRIANGULAR);
}

static double inverse_error(dla_type type, dense a, dense x) {
    return scaled_error(type, dense_product(a, x), dense_identity(a.rows),
                        dense_norm(a) * dense_norm(x) * (double)a.rows);
}

static void check_trtri(void) {
    dla_type type = draw_type();
    dla_triangle part = draw_triangle();
    bool unit = draw(0, 1);
    dense t = dense_for(DLA_TRIANGULAR, part, type, draw_size(50));
    dense stored = dense_triangle(t, part, NAN);
    for (int64_t i = 0; unit && i < t.rows; i++)
        AT(stored, i, i) = NAN;
    dla_matrix *a = place(NULL, type, stored);
    OK(dla_trtri(part, unit ? DLA_UNIT : DLA_NON_UNIT, a));
    dense x = values_of(a);
    CHECK(dense_equal(x, dense_triangle(x, part, NAN)));
    for (int64_t i = 0; unit && i < t.rows; i++) {
        CHECK(isnan(creal(AT(x, i, i))));
        AT(t, i, i) = AT(x, i, i) = 1;
    }
    CHECK_BELOW(inverse_error(type, t, dense_triangle(x, part, 0)), THRESHOLD);
}

TEST(factors, inverses) {
    SWEEP (70) {
        sample s = draw_sample(draw(0, 1) ? draw_method() : (dla_method)draw(DLA_LU, DLA_CHOLESKY),
                               draw(0, 9) ? 40 : 140);
        int64_t n = s.values.rows;
        dla_matrix *x = draw(0, 1) ? s.a : place(NULL, s.type, dense_constant(n, n, NAN));
        if (s.method == DLA_CHOLESKY && draw(0, 1)) {
            OK(dla_inverse_triangle(s.factors, x));
            dense half = values_of(x);
            CHECK(dense_equal(half, dense_triangle(half, s.part, NAN)));
            EACH (half, i, j)
                if (isnan(creal(AT(half, i, j))))
                    AT(half, i, j) = conj(AT(half, j, i));
            CHECK_BELOW(inverse_error(s.type, s.values, half), THRESHOLD);
        } else {
            OK(dla_inverse(s.factors, x));
            CHECK_BELOW(inverse_error(s.type, s.values, values_of(x)), THRESHOLD);
        }
        if (x == s.a && n > 0)
            FAILS(dla_inverse(s.factors, x), DLA_ERR_STALE, "written");
        if (draw(0, 1))
            check_trtri();
    }
}

static void check_determinant(sample s) {
    int n = (int)s.values.rows;
    dense lu = dense_op(DLA_NO_TRANS, s.values);
    int *pivots = case_memory(n, sizeof *pivots);
    LAPACKE_zgetrf_work(LAPACK_COL_MAJOR, n, n, lu.entries, n ? n : 1, pivots);
    dla_scalar logarithm = 0;
    for (int i = 0; i < n; i++)
        logarithm += clog(pivots[i] == i + 1 ? AT(lu, i, i) : -AT(lu, i, i));
    double magnitude;
    dla_scalar phase;
    OK(dla_log_determinant(s.factors, &magnitude, &phase));
    double error = fabs(magnitude - creal(logarithm)) + cabs(phase - cexp(I * cimag(logarithm)));
    CHECK_BELOW(error / ((n + 1) * (n + 1) * epsilon_of(s.type)), THRESHOLD);
    CHECK(type_is_complex(s.type) || phase == 1 || phase == -1);
}

static void check_condition(sample s) {
    dla_norm_kind kind = draw(0, 1) ? DLA_NORM_ONE : DLA_NORM_INF;
    dense a = dense_op(kind == DLA_NORM_ONE ? DLA_NO_TRANS : DLA_TRANS, s.values);
    double rcond;
    OK(dla_rcond(s.factors, kind, dense_norm(a), &rcond));
    double ratio = a.rows ? rcond * dense_norm(a) * dense_norm(dense_inverse(a)) : rcond;
    CHECK_THAT(ratio > 0.999 && ratio < 5, "the estimate is %g times the true value", ratio);
}

static dense part_of(const dla_factors *factors, dla_part part) {
    dla_matrix *factor;
    OK(dla_factors_part(factors, part, &factor));
    return values_of(keep(factor));
}

/* QR's R is checked by R^H R = (A P)^H A P. */
static void check_parts(sample s) {
    bool qr = method_is_qr(s.method);
    int64_t *order = case_memory(max64(s.values.rows, s.values.cols), sizeof *order);
    OK(dla_factors_permutation(s.factors, order));
    dense expected = dense_constant(s.values.rows, s.values.cols, 0);
    EACH (expected, i, j)
        AT(expected, i, j) = AT(s.values, qr ? i : order[i], s.method == DLA_LU ? j : order[j]);
    dense right = part_of(s.factors, DLA_PART_RIGHT);
    dense left = qr ? dense_op(DLA_CONJ_TRANS, right) : part_of(s.factors, DLA_PART_LEFT);
    if (qr)
        expected = dense_product(dense_op(DLA_CONJ_TRANS, expected), expected);
    dense product = dense_product(dense_product(left, part_of(s.factors, DLA_PART_MIDDLE)), right);
    CHECK_BELOW(scaled_error(s.type, product, expected,
                             dense_norm(expected) * (double)(expected.rows + expected.cols)),
                THRESHOLD);
}

static void check_round_trip(sample s) {
    dla_convention convention = (dla_convention)draw(DLA_AS_LAPACK, DLA_AS_SCALAPACK);
    int *pivots = case_memory(s.values.cols, sizeof *pivots);
    void *scalars = case_memory(s.values.cols, type_size(s.type));
    OK(dla_factors_unwrap(s.factors, convention, pivots, scalars));
    dla_factor_options options = {.triangle = dla_factors_triangle(s.factors)};
    dla_factors *wrapped;
    OK(dla_factors_wrap(s.a, dla_factors_method(s.factors), &options, convention, pivots, scalars,
                        dla_factors_rank(s.factors), &wrapped));
    check_factors_solve(s.values, keep_factors(wrapped), s.type, draw_op(), 2);
}

TEST(factors, properties) {
    SWEEP (64) {
        sample s = draw_sample((dla_method)(DLA_LU + sweep_case % DLA_TRIANGULAR), 30);
        CHECK(dla_factors_rank(s.factors) == s.values.rows);
        CHECK(dla_matrix_rows(dla_factors_matrix(s.factors)) == s.values.rows);
        check_determinant(s);
        check_condition(s);
        check_parts(s);
        check_round_trip(s);
        if (s.method == DLA_LU || method_is_qr(s.method)) {
            s.values = dense_random(s.type, draw_size(20), 12);
            s.factors = factored(place(NULL, s.type, s.values), s.method, s.part);
            check_parts(s);
        }
    }
}

static void wrap_lapacks(dla_method method, dla_triangle part) {
    enum { N = 23, WORK = 64 * N };
    char letter = part == DLA_LOWER ? 'L' : 'U';
    dense values = dense_for(method, part, DLA_C128, N);
    dla_scalar *a = dense_op(DLA_NO_TRANS, values).entries;
    dla_scalar *work = case_memory(WORK, sizeof *work);
    dla_scalar scalars[N];
    double reals[2 * N];
    int pivots[N] = {0};
    int rank = -1;
    int order = LAPACK_COL_MAJOR;
    int info =
        method == DLA_LU         ? LAPACKE_zgetrf_work(order, N, N, a, N, pivots)
        : method == DLA_CHOLESKY ? LAPACKE_zpotrf_work(order, letter, N, a, N)
        : method == DLA_CHOLESKY_PIVOTED
            ? LAPACKE_zpstrf_work(order, letter, N, a, N, pivots, &rank, -1, reals)
        : method == DLA_LDLT ? LAPACKE_zsytrf_rk_work(order, letter, N, a, N, scalars, pivots, work, WORK)
        : method == DLA_LDLH ? LAPACKE_zhetrf_rk_work(order, letter, N, a, N, scalars, pivots, work, WORK)
        : method == DLA_QR   ? LAPACKE_zgeqrf_work(order, N, N, a, N, scalars, work, WORK)
                             : LAPACKE_zgeqp3_work(order, N, N, a, N, pivots, scalars, work, WORK, reals);
    CHECK(info == 0);
    sample s = {DLA_C128, method, part, values, place(NULL, DLA_C128, (dense){N, N, a}), NULL};
    OK(dla_factors_wrap(s.a, method, &(dla_factor_options){.triangle = part}, DLA_AS_LAPACK, pivots, scalars,
                        rank, &s.factors));
    check_factors_solve(values, keep_factors(s.factors), DLA_C128, draw_op(), 3);
    check_parts(s);
    check_determinant(s);
}

BRIEF_TEST(factors, from_lapack) {
    SWEEP (14)
        wrap_lapacks((dla_method)(DLA_LU + sweep_case / 2), sweep_case % 2 ? DLA_LOWER : DLA_UPPER);
    dla_matrix *a = place(NULL, DLA_F64, (dense){2, 2, (dla_scalar[]){1, 0, 0, 0}});
    dla_factors *f;
    double e[2] = {0};
    FAILS(dla_factors_wrap(a, DLA_LU, NULL, DLA_AS_LAPACK, (int[]){0, 1}, NULL, -1, &f), DLA_ERR_ARGUMENT,
          "from 1 to 2");
    FAILS(dla_factors_wrap(a, DLA_LU, NULL, DLA_AS_LAPACK, NULL, NULL, -1, &f), DLA_ERR_ARGUMENT, "NULL");
    FAILS(dla_factors_wrap(a, DLA_LDLT, NULL, DLA_AS_LAPACK, (int[]){1, -2}, e, -1, &f), DLA_ERR_ARGUMENT,
          "pairs");
    FAILS(dla_factors_wrap(a, DLA_QR_PIVOTED, NULL, DLA_AS_LAPACK, (int[]){2, 2}, e, -1, &f),
          DLA_ERR_ARGUMENT, "twice");
    if (world_size() > 1)
        FAILS(dla_factors_wrap(a, DLA_LU, NULL, DLA_AS_LAPACK, (int[]){1 + !world_rank(), 2}, NULL, -1, &f),
              DLA_ERR_ARGUMENT, "differs");
    FAILS(dla_factors_wrap(a, DLA_LU, NULL, DLA_AS_LAPACK, (int[]){1, 2}, NULL, -1, &f), DLA_ERR_SINGULAR,
          "pivot 1");
    keep_factors(f);
}

static void check_singular(dla_method method) {
    dense values = dense_identity(9);
    AT(values, 4, 4) = 0;
    dla_matrix *x = place(NULL, DLA_F64, values);
    dla_factors *f;
    dla_factor(place(NULL, DLA_F64, values), method, NULL, &f);
    double magnitude, rcond;
    dla_scalar phase;
    OK(dla_log_determinant(keep_factors(f), &magnitude, &phase));
    OK(dla_rcond(f, DLA_NORM_ONE, 1, &rcond));
    CHECK(magnitude == -INFINITY && phase == 0 && rcond == 0);
    FAILS(dla_inverse(f, x), DLA_ERR_SINGULAR, "singular");
    FAILS(dla_trtri(DLA_UPPER, DLA_NON_UNIT, x), DLA_ERR_SINGULAR, "entry 4");
    CHECK(dense_equal(values_of(x), values));
}

BRIEF_TEST(factors, hard_cases) {
    for (int method = DLA_LU; method <= DLA_TRIANGULAR; method++)
        if (method != DLA_CHOLESKY)
            check_singular((dla_method)method);
    double magnitude, rcond;
    dla_scalar phase;
    dense small = dense_sum(0.01, dense_identity(1000), 0, dense_identity(1000));
    OK(dla_log_determinant(factored(lay(dla_world(), DLA_F64, NULL, small), DLA_LU, 0), &magnitude, &phase));
    CHECK(fabs(magnitude + 4605.170185988) < 1e-8 && phase == 1);
    SWEEP (4) {
        double scale = sweep_case % 2 ? 1e-310 : 1e307;
        dla_matrix *a =
            place(NULL, DLA_F64, (dense){2, 2, (dla_scalar[]){2 * scale, scale, scale, 2 * scale}});
        dla_factors *f = factored(a, sweep_case < 2 ? DLA_LU : DLA_CHOLESKY, DLA_LOWER);
        OK(dla_rcond(f, DLA_NORM_ONE, 3 * scale, &rcond));
        CHECK_BELOW(fabs(rcond - 1.0 / 3), 1e-9);
        if (scale < 1)
            FAILS(dla_inverse(f, a), DLA_ERR_RANGE, "overflows");
    }
}

BRIEF_TEST(factors, memory) {
    enum { N = 70 };
    SWEEP (DLA_TRIANGULAR) {
        dla_method method = (dla_method)(DLA_LU + sweep_case);
        dla_grid *grid = draw_grid();
        dla_layout layout = draw_layout(grid);
        int64_t share, extra;
        SURVIVES_ALLOCATION_FAILURES(
            dla_factor_memory(grid, DLA_F64, N, N, &layout, method, NULL, &share, &extra));
        int64_t measured[2] = {0};
        dla_matrix *a;
        dla_factors *f;
        for (int listens = 0; listens < 2; listens++) {
            a = lay(grid, DLA_F64, &layout, dense_for(method, DLA_LOWER, DLA_F64, N));
            dla_set_progress(listens ? keep_progress : NULL, &(double){0});
            dlai_take_peak_bytes();
            int64_t before = dlai_bytes_held();
            f = factored(a, method, DLA_LOWER);
            dla_set_progress(NULL, NULL);
            measured[0] = max64(measured[0], dlai_take_peak_bytes() - before);
        }
        block mine = view_local(a->view);
        measured[1] = mine.rows ? mine.ld * mine.cols * type_size(DLA_F64) : 0;
        OK(dla_grid_max(grid, DLA_SCOPE_ALL, DLA_I64, measured, 2));
        CHECK(measured[0] == extra && measured[1] == share);

        double number;
        dla_matrix *right;
        SURVIVES_ALLOCATION_FAILURES(dla_log_determinant(f, &number, NULL));
        SURVIVES_ALLOCATION_FAILURES(dla_rcond(f, DLA_NORM_ONE, 1, &number));
        SURVIVES_ALLOCATION_FAILURES(dla_factors_part(f, DLA_PART_RIGHT, &right));
        keep(right);
        SURVIVES_ALLOCATION_FAILURES(dla_inverse(f, a));
        SURVIVES_ALLOCATION_FAILURES(
            dla_factors_wrap(a, DLA_TRIANGULAR, NULL, DLA_AS_LAPACK, NULL, NULL, -1, &f));
        keep_factors(f);
    }
}
