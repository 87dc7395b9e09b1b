/* Entries at the very ends of the range, where the right values are known. */
#include "support/bands.h"
#include "support/spectra.h"
#include "support/systems.h"

static bool is_near(dla_type type, dla_scalar got, dla_scalar expected) {
    return cabs(got / cabs(expected) - expected / cabs(expected)) < 16 * epsilon_of(type);
}

static dla_factors *factor_as(dla_type type, dense a, dla_method method, bool as_band) {
    int64_t width = draw(1, 2);
    dla_matrix *m = as_band ? place_band(NULL, (band_sample){type, width, width, a}) : place(NULL, type, a);
    return factored(m, method, draw_triangle());
}

/* Blocks s [1 + i, 1/2; 1/2, 1], whose first pivot's |re| + |im| overflows. */
TEST(range_ends, complex_pivots) {
    SWEEP (24) {
        dla_type type = sweep_case % 2 ? DLA_C64 : DLA_C128;
        dla_method method = (dla_method[]){DLA_LU, DLA_LU, DLA_LDLT, DLA_QR}[sweep_case / 2 % 4];
        bool as_band = sweep_case / 2 % 4 == 0;
        double s = ldexp(1.25, ilogb(type_largest(type)));
        int64_t n = 2 * draw(1, 20);
        dense a = dense_constant(n, n, 0), b = dense_constant(n, 1, 0);
        for (int64_t i = 0; i < n; i++) {
            AT(a, i, i) = make_scalar(s, i % 2 ? 0 : s);
            AT(a, i, i ^ 1) = s / 2;
            AT(b, i, 0) = AT(a, i, i) / 4 + s / 8;
        }
        dla_factors *f = factor_as(type, a, method, as_band);
        dla_matrix *x = place(NULL, type, b);
        OK(dla_solve(f, DLA_NO_TRANS, x, x));
        CHECK_BELOW(scaled_error(type, values_of(x), dense_constant(n, 1, 0.25), (double)n), 4);
        dla_scalar phase;
        double log_magnitude;
        OK(dla_log_determinant(f, &log_magnitude, &phase));
        CHECK_BELOW(cabs(phase - cpow(make_scalar(0.6, 0.8), (double)n / 2)),
                    16 * (double)n * epsilon_of(type));
        CHECK_BELOW(fabs(log_magnitude / (double)n - log(s) - log(1.25) / 2), 1e-5);
        dla_report report;
        OK(dla_linsolve(place(NULL, type, a), place(NULL, type, b), x, NULL, &report));
        CHECK(is_near(type, AT(values_of(x), n - 1, 0), 0.25) &&
              report.forward_error < 1e3 * epsilon_of(type));
        if (as_band)
            continue;
        dla_matrix *inverse = place_unset(type, n, n);
        OK(dla_inverse(f, inverse));
        CHECK_BELOW(cabs(s * AT(values_of(inverse), n - 2, n - 2) - make_scalar(0.48, -0.64)),
                    64 * epsilon_of(type));
        dla_triangle part = draw_triangle();
        dla_matrix *t = place(NULL, type, a);
        OK(dla_trtri(part, DLA_NON_UNIT, t));
        dense x_t = dense_op(part == DLA_LOWER ? DLA_NO_TRANS : DLA_TRANS, values_of(t));
        CHECK_BELOW(cabs(s * AT(x_t, 0, 0) - make_scalar(0.5, -0.5)), 64 * epsilon_of(type));
        CHECK_BELOW(cabs(s * AT(x_t, 1, 0) - make_scalar(-0.25, 0.25)), 64 * epsilon_of(type));
    }
}

/* In s [1, 3/2; 3/2, 3/2], a multiplier times an entry overflows, but D is s diag(1, -3/4). */
BRIEF_TEST(range_ends, ldl_that_fits) {
    SWEEP (8) {
        dla_type type = draw_type();
        double s = ldexp(1.25, ilogb(type_largest(type)));
        dla_matrix *a = place(NULL, type, (dense){2, 2, (dla_scalar[]){s, 1.5 * s, 1.5 * s, 1.5 * s}});
        factored(a, draw(0, 1) ? DLA_LDLT : DLA_LDLH, DLA_LOWER);
        CHECK(is_near(type, AT(values_of(a), 0, 0), s) && is_near(type, AT(values_of(a), 1, 1), -0.75 * s));
    }
}

/* A diagonal of 1, with a huge and a tiny entry somewhere. */
static dense draw_both_ends(dla_type type, int64_t n, int margin) {
    dense d = dense_identity(n);
    int64_t huge = draw(0, n - 1), tiny = (huge + draw(1, n - 1)) % n;
    AT(d, huge, huge) = ldexp(type_largest(type) / 1.1, -margin);
    AT(d, tiny, tiny) = ldexp(type_smallest(type) * 4.1, margin);
    return dense_rounded(type, d);
}

static dense diagonal_of(dense a) {
    dense d = dense_constant(a.rows, 1, 0);
    EACH (d, i, j)
        AT(d, i, j) = AT(a, i, i);
    return d;
}

static void check_each(dla_type type, dense got, dense expected) {
    EACH (got, i, j)
        CHECK_THAT(is_near(type, AT(got, i, j), AT(expected, i, j)), "%g instead of %g", creal(AT(got, i, j)),
                   creal(AT(expected, i, j)));
}

TEST(range_ends, small_beside_large) {
    SWEEP (32) {
        dla_type type = draw_type();
        dla_method method = (dla_method)(DLA_LU + sweep_case % DLA_TRIANGULAR);
        int64_t n = draw(2, 12);
        dense d = draw_both_ends(type, n, 4), entries = diagonal_of(d), ones = dense_constant(n, 1, 1);
        dense reciprocals = dense_constant(n, 1, 0);
        EACH (ones, i, j)
            AT(reciprocals, i, j) = 1 / creal(AT(entries, i, j));
        const dense systems[][3] = {
            {d, ones, reciprocals}, {d, entries, ones}, {dense_identity(n), entries, entries}};
        for (int k = 0; k < 3; k++) {
            dla_matrix *a = place(NULL, type, systems[k][0]), *b = place(NULL, type, systems[k][1]);
            dla_matrix *x = place_unset(type, n, 1);
            OK(dla_linsolve(
                a, b, x, &(dla_linsolve_options){draw(0, 1) ? 0 : method, .mixed_precision = (int)draw(0, 1)},
                NULL));
            check_each(type, values_of(x), systems[k][2]);
            if (method == DLA_CHOLESKY_PIVOTED || method == DLA_QR_PIVOTED)
                continue;
            OK(dla_solve(factored(a, method, DLA_LOWER), DLA_NO_TRANS, b, x));
            check_each(type, values_of(x), systems[k][2]);
        }
    }
}

BRIEF_TEST(range_ends, r_keeps_small_columns) {
    SWEEP (8) {
        dla_type type = draw_type();
        dense d = draw_both_ends(type, 3, 0);
        dla_matrix *a = place(NULL, type, d);
        int64_t order[3];
        OK(dla_factors_permutation(factored(a, sweep_case % 2 ? DLA_QR : DLA_QR_PIVOTED, 0), order));
        dense r = values_of(a);
        for (int64_t j = 0; j < 3; j++)
            CHECK(is_near(type, cabs(AT(r, j, j)), AT(d, order[j], order[j])));
        CHECK(sweep_case % 2 || (cabs(AT(r, 0, 0)) > 2 && cabs(AT(r, 2, 2)) < 0.5));
    }
}

BRIEF_TEST(range_ends, spectra_keep_small_values) {
    SWEEP (8) {
        dla_type type = draw_type();
        dense d = draw_both_ends(type, 3, type_is_single(type) ? 70 : 600);
        dla_matrix *a = place(NULL, type, d), *vectors = sweep_case % 2 ? place_unset(type, 3, 3) : NULL;
        double values[3], least = INFINITY;
        EACH (d, i, j)
            least = fmin(least, creal(AT(d, i, i)));
        OK(dla_eigh(a, values, vectors, NULL, NULL));
        CHECK(is_near(type, values[0], least));
        OK(dla_svd(a, values, vectors, NULL));
        CHECK(is_near(type, values[2], least));
    }
}
