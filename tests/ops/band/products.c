#include "support/bands.h"

static void check_gemm(band_sample s, const dla_matrix *a) {
    bool on_the_left = draw(0, 1);
    dla_op band_op = draw_op();
    dla_op other_op = draw_op();
    int64_t n = s.values.rows;
    int64_t count = draw_size(6);
    dense x = dense_random(s.type, on_the_left ? n : count, on_the_left ? count : n);
    dense seen = dense_op(band_op, s.values);
    dla_scalar alpha = draw_scalar(s.type);
    dla_scalar beta = draw_scalar(s.type);
    dense start = dense_random(s.type, x.rows, x.cols);
    dla_matrix *other = place(NULL, s.type, dense_op(other_op, x));
    dla_matrix *c = place(NULL, s.type, beta == 0 ? dense_constant(x.rows, x.cols, NAN) : start);
    OK(on_the_left ? dla_gemm(band_op, other_op, alpha, a, other, beta, c)
                   : dla_gemm(other_op, band_op, alpha, other, a, beta, c));
    dense expected =
        dense_sum(alpha, on_the_left ? dense_product(seen, x) : dense_product(x, seen), beta, start);
    double scale = cabs(alpha) * dense_norm(seen) * dense_norm(x) + cabs(beta) * dense_norm(start);
    CHECK_BELOW(scaled_error(s.type, values_of(c), expected, scale), THRESHOLD);
}

static void check_gemv(band_sample s, const dla_matrix *a) {
    dense x = dense_random(s.type, s.values.rows, 1);
    dla_op op = draw_op();
    dla_matrix *row = place(NULL, s.type, dense_constant(1, x.rows, NAN));
    dla_vector *from;
    dla_vector *to;
    OK(dla_matrix_view_col(place(NULL, s.type, x), 0, &from));
    OK(dla_matrix_view_row(row, 0, &to));
    OK(dla_gemv(op, 1, a, keep_vector(from), 0, keep_vector(to)));
    dense expected = dense_op(DLA_TRANS, dense_product(dense_op(op, s.values), x));
    CHECK_BELOW(scaled_error(s.type, values_of(row), expected, (double)(s.lower + s.upper + 1)), THRESHOLD);
}

static double norm_of_form(int form, dla_norm_kind kind, dla_triangle part, const dla_matrix *a) {
    double norm;
    OK(form == 0   ? dla_norm(kind, a, &norm)
       : form == 1 ? dla_norm_symmetric(kind, part, a, &norm)
       : form == 2 ? dla_norm_hermitian(kind, part, a, &norm)
                   : dla_norm_triangular(kind, part, form == 3 ? DLA_UNIT : DLA_NON_UNIT, a, &norm));
    return norm;
}

static void check_norms(band_sample s) {
    if (s.values.rows > 0) {
        int64_t i = draw(0, s.values.rows - 1);
        AT(s.values, i, i) = draw(0, 5) ? 4 * AT(s.values, i, i) : NAN;
    }
    dla_matrix *a = place_band(NULL, s);
    dla_matrix *whole = lay(dla_world(), s.type, NULL, s.values);
    for (dla_norm_kind kind = DLA_NORM_ONE; kind <= DLA_NORM_MAX; kind++) {
        int form = draw(0, 1) ? 0 : (int)draw(1, 4);
        dla_triangle part = draw_triangle();
        double got = norm_of_form(form, kind, part, a);
        double expected = norm_of_form(form, kind, part, whole);
        CHECK(isnan(expected) ? isnan(got)
                              : fabs(got - expected) <= THRESHOLD * epsilon_of(s.type) * expected);
    }
}

TEST(band, products) {
    SWEEP (50) {
        band_sample s = draw_band();
        dla_matrix *a = place_band(NULL, s);
        check_gemm(s, a);
        check_gemv(s, a);
        check_norms(s);
    }
}
