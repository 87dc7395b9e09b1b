/* Factors, solves and inverses of hard matrices, against LAPACK's errors on the same. */
#include "support/bands.h"
#include "support/exact.h"
#include "support/peer.h"
#include "support/spectra.h"
#include "support/systems.h"

static bool is_finite(dense a) {
    return !isnan(wide_norm(wide_of(a)));
}

/* Rounding decides whether such a matrix is singular, or definite. */
static bool is_borderline(hard h) {
    return h.condition * (double)h.a.rows * epsilon_of(h.type) > 0.01;
}

/* Where LAPACK has a result, dla must have one too, unless it is at the very end of the range. */
static bool succeeded(hard h, dla_status status, dense theirs) {
    bool barely_fits = dense_norm(theirs) > type_largest(h.type) / 16;
    bool excused = !is_finite(theirs) || (status == DLA_ERR_RANGE ? barely_fits : is_borderline(h));
    CHECK_THAT(status == DLA_OK || excused, "%s (%s, shift %d, condition %.0e)", dla_error_message(),
               type_name(h.type), h.shift, h.condition);
    return status == DLA_OK;
}

static dla_factors *factor_with(hard h, dla_matrix *a, dla_method method, dla_factor_options options,
                                dense theirs) {
    dla_factors *f;
    dla_status status = dla_factor(a, method, &options, &f);
    keep_factors(f);
    /* Other pivots than LAPACK's may need a little more room, and its complex ones go wrong there unnoticed.
     */
    if (status == DLA_ERR_RANGE && dense_norm(h.a) > type_largest(h.type) / 4)
        return NULL;
    return succeeded(h, status, theirs) ? f : NULL;
}

static dla_factors *factor(hard h, dla_matrix *a, dla_method method, dla_triangle part, dense theirs) {
    return factor_with(h, a, method, (dla_factor_options){.triangle = part}, theirs);
}

static dla_matrix *place_for(hard h, dla_method method, dla_triangle part) {
    return place(NULL, h.type, method == DLA_LU || method == DLA_QR ? h.a : dense_triangle(h.a, part, NAN));
}

static void check_solve(hard h, const dla_factors *f, dla_op op, dense b, dense theirs, bool in_core_units) {
    dla_matrix *x = place_unset(h.type, b.rows, b.cols);
    if (!f || !succeeded(h, dla_solve(f, op, place(NULL, h.type, b), x), theirs))
        return;
    hard seen = hard_op(op, h);
    dense mine = values_of(x);
    CHECK_AS_LAPACK(h, backward_error(seen, false, mine, b), backward_error(seen, false, theirs, b), 1);
    if (in_core_units)
        CHECK_AS_LAPACK(h, backward_error(seen, true, mine, b), backward_error(seen, true, theirs, b), 1);
}

static const dla_method METHODS[] = {DLA_LU, DLA_CHOLESKY, DLA_LDLT, DLA_LDLH, DLA_TRIANGULAR};

/* With pivots, the errors in the core's units are a matter of chance. */
static bool is_unpivoted(dla_method method) {
    return method == DLA_CHOLESKY || method == DLA_TRIANGULAR;
}

TEST(accuracy, solves) {
    SWEEP (60) {
        dla_method method = METHODS[sweep_case % 5];
        dla_triangle part = draw_triangle();
        dla_op op = draw_op();
        int64_t n = draw(1, 60);
        hard h = roughened(draw_core(draw_type(), form_for(method, part), n, n, n));
        dense b = draw_right_hand_sides(hard_op(op, h), draw(0, 3) ? 4 : 20);
        dense theirs = lapack_factor(h, method, part, op, b, false).solution;
        check_solve(h, factor(h, place_for(h, method, part), method, part, theirs), op, b, theirs,
                    is_unpivoted(method));
    }
}

/* On several process rows, where there is a tournament. */
TEST_ON(accuracy, tournament, 2, 3, 4, 6) {
    SWEEP (60) {
        dla_op op = draw_op();
        int64_t n = draw(1, 60);
        hard h = roughened(draw_core(draw_type(), GENERAL, n, n, n));
        dense b = draw_right_hand_sides(hard_op(op, h), 4);
        dense theirs = lapack_factor(h, DLA_LU, DLA_LOWER, op, b, false).solution;
        dla_matrix *a = place(draw_tall_grid(), h.type, h.a);
        check_solve(h, factor_with(h, a, DLA_LU, (dla_factor_options){.tournament = 1}, theirs), op, b,
                    theirs, false);
    }
}

TEST(accuracy, bands) {
    SWEEP (40) {
        band_sample s = draw_band();
        dla_method method = draw(0, 2) ? DLA_LU : DLA_CHOLESKY;
        dla_triangle part = draw_triangle();
        s.upper = method == DLA_CHOLESKY ? s.lower : s.upper;
        hard h = roughened(
            draw_band_core(s.type, form_for(method, part), max64(1, s.values.rows), s.lower, s.upper));
        dense b = draw_right_hand_sides(h, 4);
        dense theirs = lapack_band_solve(h, s.lower, s.upper, part, b);
        s.values = h.a;
        h.condition = method == DLA_LU ? INFINITY : h.condition;
        check_solve(h, factor(h, place_band(NULL, s), method, part, theirs), DLA_NO_TRANS, b, theirs,
                    is_unpivoted(method));
    }
}

/* |X A - I| / (|X| |A|), or |A X - I|, in the core's units. */
static double inverse_residual(hard h, dense inverse, dla_side side) {
    wide a = wide_scaled(wide_of(h.a), -1, h.row_exponents, h.col_exponents);
    wide x = wide_scaled(wide_of(inverse), 1, h.col_exponents, h.row_exponents);
    wide product = side == DLA_LEFT ? wide_product(x, a) : wide_product(a, x);
    return (double)(wide_norm(wide_difference(product, wide_of(dense_identity(a.rows)))) /
                    (wide_norm(x) * wide_norm(a)));
}

/* LAPACK keeps the left residual small. For a symmetric matrix that is the right one too. */
static void check_inverse(hard h, dla_method method, dla_triangle part) {
    int64_t n = h.a.rows;
    dense theirs = lapack_factor(h, method, part, DLA_NO_TRANS, dense_constant(n, 1, 0), true).inverse;
    dla_matrix *a = place_for(h, method, part);
    dla_matrix *x = draw(0, 1) ? a : place_unset(h.type, n, n);
    bool by_trtri = method == DLA_TRIANGULAR && x == a;
    dla_factors *f = by_trtri ? NULL : factor(h, a, method, part, theirs);
    if (!(f || by_trtri) || !succeeded(h, f ? dla_inverse(f, x) : dla_trtri(part, DLA_NON_UNIT, a), theirs))
        return;
    dense mine = by_trtri ? dense_triangle(values_of(x), part, 0) : values_of(x);
    CHECK_AS_LAPACK(h, inverse_residual(h, mine, DLA_LEFT), inverse_residual(h, theirs, DLA_LEFT), 0.5);
    if (method != DLA_LU && method != DLA_TRIANGULAR)
        CHECK_AS_LAPACK(h, inverse_residual(h, mine, DLA_RIGHT), inverse_residual(h, theirs, DLA_RIGHT), 0.5);
}

TEST(accuracy, inverses) {
    SWEEP (40) {
        dla_method method = METHODS[sweep_case % 5];
        dla_triangle part = draw_triangle();
        int64_t n = draw(1, 50);
        hard h = draw_core(draw_type(), form_for(method, part), n, n, n);
        check_inverse(is_unpivoted(method) ? roughened(h) : at_range_end(h, (int)draw(-1, 1)), method, part);
    }
}

/* The diagonal blocks of their factors are ill-conditioned themselves. */
TEST(accuracy, inverses_of_kernels) {
    SWEEP (20) {
        dla_method method =
            (dla_method[]){DLA_TRIANGULAR, DLA_CHOLESKY, DLA_TRIANGULAR, DLA_LU, DLA_LDLH}[sweep_case % 5];
        dla_triangle part = sweep_case % 2 ? DLA_UPPER : DLA_LOWER;
        dla_type type = draw_type();
        double condition = 1e-4 / epsilon_of(type);
        dense a = kernel_matrix(draw(70, 100), condition);
        if (method == DLA_TRIANGULAR) {
            wide u = exact_cholesky(wide_of(a));
            EACH (a, i, j)
                AT(a, i, j) = (dla_scalar)(part == DLA_UPPER ? AT(u, i, j) : AT(u, j, i));
        }
        check_inverse(hard_from(type, form_for(method, part), a), method, part);
    }
}

static double factor_error(hard h, dense q, dense r) {
    return column_error(wide_product(wide_of(q), wide_of(r)), wide_of(h.a), wide_of(h.a));
}

static double orthogonality_error(dense q) {
    wide identity = wide_of(dense_identity(q.cols));
    return column_error(wide_product(wide_adjoint(wide_of(q)), wide_of(q)), identity, identity);
}

TEST(accuracy, qr) {
    SWEEP (40) {
        bool pivoted = sweep_case % 2;
        int64_t n = draw(1, 30), m = draw(0, 2) ? draw(1, 50) : draw(100, 250), steps = min64(m, n);
        hard h = roughened(draw_core(draw_type(), GENERAL, m, n, draw(0, 3) ? steps : draw(1, steps)));
        dense q, r;
        lapack_qr(h, pivoted, &q, &r);
        dla_factors *f = factor(h, place(NULL, h.type, h.a), pivoted ? DLA_QR_PIVOTED : DLA_QR, 0, r);
        if (!f)
            continue;
        dla_matrix *my_q = place_unset(h.type, m, steps), *my_r = place_unset(h.type, steps, n);
        int64_t *order = case_memory(n, sizeof *order);
        OK(dla_qr_form_q(f, my_q) || dla_qr_form_r(f, my_r) || dla_factors_permutation(f, order));
        dense permuted = values_of(my_r), mine = dense_constant(steps, n, 0);
        EACH (mine, i, j)
            AT(mine, i, order[j]) = AT(permuted, i, j);
        CHECK_AS_LAPACK(h, factor_error(h, values_of(my_q), mine), factor_error(h, q, r), 2);
        CHECK_AS_LAPACK(h, orthogonality_error(values_of(my_q)), orthogonality_error(q), 2);
    }
}

/* In the units in which QR is accurate: those of the unknowns if there are fewer of them, and else none. */
static double fit_error(hard h, dense x, wide exact) {
    const int *units = h.a.rows >= h.a.cols ? h.col_exponents : NULL;
    wide expected = wide_scaled(exact, 1, units, NULL);
    return column_error(wide_scaled(wide_of(x), 1, units, NULL), expected, expected);
}

/* The shorter side has units. Errors in X vary by chance, so LAPACK's counts as no less than its usual size.
 */
TEST(accuracy, least_squares) {
    SWEEP (40) {
        int64_t n = draw(1, 20), m = n + draw(0, 60);
        hard core = draw_core(draw_type(), GENERAL, m, n, n);
        hard tall =
            at_range_end(with_units(core, (grading)draw(LEVEL, UNLIKE_UNITS), 0, 20), (int)draw(-1, 1));
        dla_op op = draw_op();
        hard seen = hard_op(op, tall);
        dense b = draw_right_hand_sides(seen, 8);
        dense theirs = lapack_least_squares(tall, op, b, 0);
        dla_factors *f = factor(tall, place(NULL, tall.type, tall.a), DLA_QR, 0, theirs);
        dla_matrix *x = place_unset(tall.type, seen.a.cols, b.cols);
        if (!f || !succeeded(tall, dla_solve(f, op, place(NULL, tall.type, b), x), theirs) ||
            is_borderline(tall))
            continue;
        wide exact = exact_least_squares(wide_of(seen.a), wide_of(b));
        CHECK_AS_LAPACK(tall, fit_error(seen, values_of(x), exact), fit_error(seen, theirs, exact),
                        2 + tall.condition / 4);
    }
}

/* The rank is plain, so there is one right answer. */
TEST(accuracy, deficient) {
    SWEEP (30) {
        dla_method method = (dla_method[]){DLA_CHOLESKY_PIVOTED, DLA_QR_PIVOTED, 0}[sweep_case % 3];
        dla_triangle part = draw_triangle();
        int64_t n = draw(2, 30), m = method == DLA_CHOLESKY_PIVOTED ? n : draw(2, 40),
                rank = draw(1, min64(m, n) - 1);
        hard h = draw_core(draw_type(), form_for(method, part), m, n, rank);
        h = h.condition < 1e3 ? at_range_end(h, (int)draw(0, 1)) : h;
        dla_op op = method ? draw_op() : DLA_NO_TRANS;
        hard seen = hard_op(op, h);
        dense b = draw_right_hand_sides(seen, 6);
        dla_matrix *a =
            place(NULL, h.type, method == DLA_CHOLESKY_PIVOTED ? dense_triangle(h.a, part, NAN) : h.a);
        dla_matrix *rhs = place(NULL, h.type, b), *x = place_unset(h.type, seen.a.cols, b.cols);
        double tolerance = sqrt(epsilon_of(h.type) / h.condition) / 4;
        int64_t found = -1;
        dla_factors *f = NULL;
        dla_status status =
            method ? dla_factor(a, method, &(dla_factor_options){part, .tolerance = tolerance}, &f)
                   : dla_svd_least_squares(a, rhs, x, &(dla_rank_options){.tolerance = tolerance}, &found);
        if (status == DLA_ERR_RANGE && h.shift > 0)
            continue;
        OK(status || (f && dla_solve(keep_factors(f), op, rhs, x)));
        CHECK((f ? dla_factors_rank(f) : found) == rank);
        hard twice_as_precise = seen;
        twice_as_precise.type = DLA_C128;
        dense theirs = lapack_least_squares(seen, DLA_NO_TRANS, b, tolerance);
        double unshift = ldexp(1, -h.shift / 2); /* MKL's gelsy fails near overflow */
        twice_as_precise.a = dense_sum(unshift, seen.a, 0, seen.a);
        dense reference = lapack_least_squares(twice_as_precise, DLA_NO_TRANS, b, tolerance);
        reference = dense_sum(unshift, reference, 0, reference);
        CHECK_AS_LAPACK(h, column_error(wide_of(values_of(x)), wide_of(reference), wide_of(reference)),
                        column_error(wide_of(theirs), wide_of(reference), wide_of(reference)),
                        h.condition * (8 + h.condition / 8));
    }
}
