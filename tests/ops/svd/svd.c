#include "core/memory.h"
#include "support/spectra.h"
#include <lapacke.h>
#include <string.h>

static void check_values(dla_type type, dense a, const double *values, double magnitude) {
    int64_t count = min64(a.rows, a.cols);
    double *expected = case_memory(count, sizeof *expected);
    /* OpenBLAS reads a column beyond the matrix. */
    dla_scalar *spoilt = case_memory(a.rows * (a.cols + 1), sizeof *spoilt);
    memcpy(spoilt, a.entries, (size_t)(a.rows * a.cols) * sizeof *spoilt);
    CHECK(count == 0 || LAPACKE_zgesdd(LAPACK_COL_MAJOR, 'N', (int)a.rows, (int)a.cols, spoilt, (int)a.rows,
                                       expected, NULL, 1, NULL, 1) == 0);
    check_replicated(values, count);
    for (int64_t i = 0; i < count; i++) {
        double margin = THRESHOLD * (double)max64(a.rows, a.cols) * epsilon_of(type) * expected[0];
        CHECK(fabs(values[i] / magnitude - expected[i]) <= margin);
        CHECK(values[i] >= 0 && (i == 0 || values[i] <= values[i - 1]));
    }
}

/* That the vectors are orthonormal, and that A maps them to orthogonal ones of the values' lengths. */
static void check_one_side(dla_type type, dense a, dense v, const double *values, double magnitude) {
    CHECK_BELOW(orthogonality(type, v, v), THRESHOLD);
    int64_t count = min64(a.rows, a.cols);
    dense images = dense_product(a, dense_part(v, 0, 0, v.rows, count));
    dense squares =
        dense_weighted(dense_weighted(dense_identity(count), values, magnitude), values, magnitude);
    double scale = count ? pow(values[0] / magnitude, 2) * (double)max64(a.rows, a.cols) : 0;
    CHECK_BELOW(scaled_error(type, dense_product(dense_op(DLA_CONJ_TRANS, images), images), squares, scale),
                THRESHOLD);
}

static void check_decomposition(dla_type type, dense a, double magnitude, dla_matrix *u, dla_matrix *vh) {
    int64_t count = min64(a.rows, a.cols);
    dense scaled = dense_rounded(type, dense_scaled(magnitude, a));
    dla_matrix *stored = place(NULL, type, scaled);
    double *values = case_memory(count, sizeof *values);
    OK(dla_svd(stored, values, u, vh));
    CHECK(dense_equal(values_of(stored), scaled));
    check_values(type, a, values, magnitude);
    dense left = u ? values_of(u) : a;
    dense right = vh ? values_of(vh) : a;
    if (u)
        check_one_side(type, dense_op(DLA_CONJ_TRANS, a), left, values, magnitude);
    if (vh)
        check_one_side(type, a, dense_op(DLA_CONJ_TRANS, right), values, magnitude);
    if (!u || !vh)
        return;
    dense product = dense_product(dense_weighted(dense_part(left, 0, 0, a.rows, count), values, magnitude),
                                  dense_part(right, 0, 0, count, a.cols));
    CHECK_BELOW(scaled_error(type, product, a, dense_norm(a) * (double)max64(a.rows, a.cols)), THRESHOLD);
}

TEST(svd, sweep) {
    SWEEP (90) {
        dla_type type = draw_type();
        int64_t m = draw(0, 11) ? draw_size(50) : draw(100, 170);
        int64_t n = draw(0, 1) ? max64(0, m + draw(-1, 1) * draw(0, 9)) : draw_size(50);
        int64_t count = min64(m, n);
        dla_matrix *u = draw(0, 3) ? place_unset(type, m, draw(0, 1) ? m : count) : NULL;
        dla_matrix *vh = draw(0, u ? 4 : 1) ? place_unset(type, draw(0, 1) ? n : count, n) : NULL;
        dense a = draw_awkward(type, m, n, false);
        check_decomposition(type, a, draw_magnitude(type), u, vh);
    }
}

/* Columns that are far from dependent. */
static dense draw_basis(dla_type type, int64_t rows, int64_t cols) {
    return dense_sum(1, dense_part(dense_identity(rows), 0, 0, rows, cols), 0.2 / sqrt((double)rows + 1),
                     dense_random(type, rows, cols));
}

/* Penrose's four conditions. */
static void check_pseudo_inverse(dla_type type, dense a, dense x) {
    double scale = (double)max64(a.rows, a.cols) * dense_norm(a) * dense_norm(x);
    dense ax = dense_product(a, x);
    dense xa = dense_product(x, a);
    CHECK_BELOW(scaled_error(type, dense_product(ax, a), a, scale * dense_norm(a)), THRESHOLD);
    CHECK_BELOW(scaled_error(type, dense_product(xa, x), x, scale * dense_norm(x)), THRESHOLD);
    CHECK_BELOW(scaled_error(type, ax, dense_op(DLA_CONJ_TRANS, ax), scale), THRESHOLD);
    CHECK_BELOW(scaled_error(type, xa, dense_op(DLA_CONJ_TRANS, xa), scale), THRESHOLD);
}

TEST(svd, derived) {
    SWEEP (16) {
        dla_type type = draw_type();
        int64_t m = draw_size(30);
        int64_t n = draw_size(30);
        int64_t rank = draw(0, min64(m, n));
        dense a = dense_product(draw_basis(type, m, rank), dense_op(DLA_TRANS, draw_basis(type, n, rank)));
        a = dense_rounded(type, a);
        dla_matrix *stored = place(NULL, type, a);
        dla_matrix *inverse = place_unset(type, n, m);
        int64_t found[3];
        OK(dla_numerical_rank(stored, NULL, &found[0]));
        OK(dla_pseudo_inverse(stored, inverse, NULL, &found[1]));
        check_pseudo_inverse(type, a, values_of(inverse));
        dense b = dense_random(type, m, draw_size(20));
        dla_matrix *rhs = place(NULL, type, b);
        dla_matrix *x = m == n ? rhs : place_unset(type, n, b.cols);
        OK(dla_svd_least_squares(stored, rhs, x, NULL, &found[2]));
        double scale = (double)max64(m, n) * dense_norm(values_of(inverse)) * dense_norm(b);
        CHECK_BELOW(scaled_error(type, values_of(x), dense_product(values_of(inverse), b), scale), THRESHOLD);
        CHECK(found[0] == rank && found[1] == rank && found[2] == rank);
    }
}

static void check_measures(void) {
    dla_matrix *a = place(NULL, DLA_F64, (dense){3, 3, (dla_scalar[]){0x1p-70, 0, 0, 0, -4, 0, 0, 0, 0.5}});
    double number;
    int64_t rank;
    OK(dla_spectral_norm(a, &number));
    CHECK_BELOW(fabs(number - 4), 1e-14);
    OK(dla_condition_number(a, &number));
    CHECK_BELOW(fabs(number / 0x1p72 - 1), 1e-14);
    OK(dla_numerical_rank(a, NULL, &rank));
    CHECK(rank == 2);
    OK(dla_numerical_rank(a, &(dla_rank_options){.has_tolerance = 1}, &rank));
    CHECK(rank == 3);
    OK(dla_numerical_rank(a, &(dla_rank_options){.tolerance = 0.2}, &rank));
    CHECK(rank == 1);
    FAILS(dla_numerical_rank(a, &(dla_rank_options){.tolerance = -1}, &rank), DLA_ERR_ARGUMENT, "tolerance");
    OK(dla_matrix_set(a, 0, 0, 0));
    OK(dla_condition_number(a, &number));
    CHECK(number == INFINITY);
}

/* Three orthogonal columns, in memory of the order of the matrix. */
static void check_thin(void) {
    enum { ROWS = 82561 };
    dense a = dense_constant(ROWS, 3, 0);
    for (int64_t i = 1; i < ROWS; i++)
        AT(a, i, i % 3) = (double)(i % 3 + 1);
    dla_matrix *stored = lay(dla_world(), DLA_F64, NULL, a);
    double values[3];
    int64_t held = dlai_bytes_held();
    dlai_take_peak_bytes();
    OK(dla_svd(stored, values, stored, NULL));
    CHECK_BELOW((double)(dlai_take_peak_bytes() - held), 10.0 * ROWS * 3 * sizeof(double));
    for (int i = 0; i < 3; i++)
        CHECK_BELOW(fabs(values[i] / sqrt((ROWS - 1) / 3.0) - (3 - i)), 1e-12);
    CHECK_BELOW(orthogonality(DLA_F64, values_of(stored), values_of(stored)), THRESHOLD);
}

BRIEF_TEST(svd, hard_cases) {
    check_measures();
    check_thin();
    dla_matrix *a = place(NULL, DLA_F64, dense_constant(6, 4, 1e308));
    dla_matrix *square = place_unset(DLA_F64, 4, 4);
    double values[4];
    FAILS(dla_svd(a, values, NULL, square), DLA_ERR_RANGE, "overflows");
    FAILS(dla_svd(a, values, square, NULL), DLA_ERR_ARGUMENT, "u is 4 x 4");
    FAILS(dla_svd(a, values, NULL, a), DLA_ERR_ARGUMENT, "vh is 6 x 4");
    FAILS(dla_svd(square, values, square, square), DLA_ERR_ARGUMENT, "overlaps");
    FAILS(dla_svd(a, NULL, NULL, NULL), DLA_ERR_ARGUMENT, "values");
    FAILS(dla_pseudo_inverse(a, square, NULL, NULL), DLA_ERR_ARGUMENT, "x is");
    OK(dla_matrix_set(a, 5, 2, NAN));
    FAILS(dla_svd(a, values, NULL, NULL), DLA_ERR_NOT_FINITE, "NaN");
    CHECK(dla_error_row() == 5 && dla_error_col() == 2);
    OK(dla_matrix_fill_constant(square, 1e-312));
    FAILS(dla_pseudo_inverse(square, square, NULL, NULL), DLA_ERR_RANGE, "overflows");
}

BRIEF_TEST(svd, memory) {
    SWEEP (2) {
        dense values = dense_random(DLA_C64, 9, 20);
        dla_matrix *a = place(NULL, DLA_C64, values);
        dla_matrix *x = place_unset(DLA_C64, 20, 9);
        dla_matrix *b = place(NULL, DLA_C64, dense_identity(9));
        SURVIVES_ALLOCATION_FAILURES(dla_spectral_norm(a, &(double){0}));
        SURVIVES_ALLOCATION_FAILURES(dla_svd_least_squares(a, b, x, NULL, NULL));
        check_pseudo_inverse(DLA_C64, values, values_of(x));
        SURVIVES_ALLOCATION_FAILURES(dla_svd(a, (double[9]){0}, b, a));
    }
}

BRIEF_TEST(svd, public_matrices) {
    static const struct {
        const char *name;
        int64_t rank; /* exact, or 0 if none is published */
    } known[] = {{"collection/ash219.mtx", 85},       {"collection/gent113.mtx", 107},
                 {"collection/Ragusa16.mtx", 18},     {"collection/lp_e226.mtx", 0},
                 {"collection/qc324_from_rb.mtx", 0}, {"tridiagonal/T_Godunov_169.mtx", 0}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        dla_matrix *a = read_public(known[i].name);
        dla_type type = dla_matrix_type(a);
        dense values = values_of(a);
        int64_t count = min64(values.rows, values.cols);
        check_decomposition(type, values, 1, place_unset(type, values.rows, count),
                            place_unset(type, count, values.cols));
        OK(dla_numerical_rank(a, NULL, &count));
        CHECK(known[i].rank == 0 || count == known[i].rank);
    }
}

BRIEF_TEST(svd, a_zero_value_has_no_sign) {
    dense a = dense_constant(2, 2, 0);
    AT(a, 0, 1) = -1;
    double values[2];
    dla_matrix *u = lay(dla_world(), DLA_F64, NULL, a), *vh = lay(dla_world(), DLA_F64, NULL, a);
    OK(dla_svd(lay(dla_world(), DLA_F64, NULL, a), values, u, vh));
    CHECK(values[0] == 1 && values[1] == 0 && !signbit(values[1]));
}

TEST(svd, largest) {
    SWEEP (40) {
        dla_type type = draw_type();
        int64_t m = draw(0, 2) ? draw(40, 110) : draw_size(40), n = draw(0, 2) ? draw(40, 90) : draw_size(40),
                shorter = min64(m, n);
        int64_t count = draw(0, 2) ? draw(0, shorter / (4 * draw(1, 3))) : draw(0, shorter);
        double magnitude = draw_magnitude(type), *all = case_memory(shorter, sizeof *all),
               *values = case_memory(count, sizeof *values);
        dense a = draw_awkward(type, m, n, false);
        dla_matrix *stored = place(NULL, type, dense_rounded(type, dense_scaled(magnitude, a)));
        OK(dla_svd(stored, all, NULL, NULL));
        dla_matrix *u = draw(0, 4) ? place_unset(type, m, count) : NULL,
                   *vh = draw(0, 4) ? place(NULL, type, dense_random(type, count, n)) : NULL;
        dla_svd_options options = {.iteration_tolerance = draw(0, 1) ? sqrt(epsilon_of(type)) : 0};
        options.guesses = vh && options.iteration_tolerance > 0 ? draw(0, count) : 0;
        OK(dla_svd_largest(stored, count, values, u, vh, &options));
        check_replicated(values, count);
        double scale = (double)max64(m, n) + options.iteration_tolerance / epsilon_of(type);
        for (int64_t i = 0; i < count; i++)
            CHECK(fabs(values[i] - all[i]) <= 2 * scale * epsilon_of(type) * all[0] && values[i] >= 0 &&
                  (i == 0 || values[i] <= values[i - 1]));
        dense left = u ? values_of(u) : a, right = vh ? dense_op(DLA_CONJ_TRANS, values_of(vh)) : a;
        CHECK_BELOW((u ? orthogonality(type, left, left) : 0) + (vh ? orthogonality(type, right, right) : 0),
                    THRESHOLD);
        if (!u || !vh)
            continue;
        CHECK_BELOW(scaled_error(type, dense_product(a, right), dense_weighted(left, values, magnitude),
                                 scale * dense_norm(a)),
                    THRESHOLD);
        CHECK_BELOW(scaled_error(type, dense_product(dense_op(DLA_CONJ_TRANS, a), left),
                                 dense_weighted(right, values, magnitude), scale * dense_norm(a)),
                    THRESHOLD);
    }
}

BRIEF_TEST(svd, iteration_saves_work) {
    enum { M = 700, N = 300, COUNT = 3 };
    double spectrum[N], values[COUNT], flops[3];
    for (int i = 0; i < N; i++)
        spectrum[i] = pow(0.7, i);
    dla_matrix *a = place(NULL, DLA_F64, with_spectrum(DLA_F64, M, N, spectrum, false)),
               *vh = place_unset(DLA_F64, COUNT, N);
    const dla_svd_options ways[] = {
        {0}, {.iteration_tolerance = 1e-13}, {.iteration_tolerance = 1e-13, .guesses = COUNT}};
    for (int way = 0; way < 3; way++) {
        take_flops();
        OK(dla_svd_largest(a, COUNT, values, NULL, vh, &ways[way]));
        flops[way] = take_flops();
        for (int i = 0; i < COUNT; i++)
            CHECK_BELOW(fabs(values[i] - spectrum[i]), 1e-13);
    }
    CHECK(flops[1] < flops[0] / 2 && flops[2] < flops[1]);
    FAILS(dla_svd_largest(a, N + 1, values, NULL, NULL, NULL), DLA_ERR_ARGUMENT, "300 singular values");
    FAILS(dla_svd_largest(a, 2, values, NULL, vh, NULL), DLA_ERR_ARGUMENT, "vh is");
    FAILS(dla_svd_largest(a, COUNT, values, NULL, NULL, &ways[2]), DLA_ERR_ARGUMENT, "guesses");
    SURVIVES_ALLOCATION_FAILURES(dla_svd_largest(a, COUNT, values, NULL, vh, &ways[2]));
}

TEST(svd, polar) {
    SWEEP (20) {
        dla_type type = draw_type();
        int64_t m = draw_size(40), n = draw(0, 1) ? m : draw_size(40);
        bool right = draw(0, 1);
        int64_t order = right ? n : m;
        dense a = draw_awkward(type, m, n, false);
        dla_matrix *stored = place(NULL, type, a), *u = draw(0, 1) ? stored : place_unset(type, m, n),
                   *h = place_unset(type, order, order);
        OK(dla_polar(right ? DLA_RIGHT : DLA_LEFT, stored, u, h));
        dense unitary = values_of(u), factor = values_of(h),
              tall = dense_op(m < n ? DLA_CONJ_TRANS : DLA_NO_TRANS, unitary);
        double scale = dense_norm(a) * (double)max64(m, n), *values = case_memory(order, sizeof *values);
        CHECK_BELOW(orthogonality(type, tall, tall), THRESHOLD);
        CHECK_BELOW(scaled_error(type,
                                 right ? dense_product(unitary, factor) : dense_product(factor, unitary), a,
                                 scale),
                    THRESHOLD);
        CHECK(dense_equal(factor, dense_op(DLA_CONJ_TRANS, factor)));
        OK(dla_eigh(h, values, NULL, NULL, NULL));
        CHECK(order == 0 || values[0] >= -THRESHOLD * scale * epsilon_of(type));
    }
}
