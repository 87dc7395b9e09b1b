/* dla_linsolve() on hard matrices: its errors against LAPACK's, and its bounds against the true errors. */
#include "support/bands.h"
#include "support/exact.h"
#include "support/peer.h"

typedef struct outcome {
    dla_status status;
    dla_report report;
    dense x;
} outcome;

static outcome solve(hard h, dla_matrix *a, dense b, dla_linsolve_options options) {
    dla_matrix *x = place(NULL, h.type, dense_constant(h.a.cols, b.cols, NAN));
    outcome o = {0};
    o.status = dla_linsolve(a ? a : place(NULL, h.type, h.a), place(NULL, h.type, b), x, &options, &o.report);
    o.x = values_of(x);
    return o;
}

static void check_bound(hard h, outcome o, wide exact) {
    double error = reported_error(o.x, exact);
    CHECK_THAT(error <= o.report.forward_error || o.report.forward_error >= 1,
               "the error %g exceeds its bound %g: %s, %d x %d, condition %.0e, shift %d, method %d", error,
               o.report.forward_error, type_name(h.type), (int)h.a.rows, (int)h.a.cols, h.condition, h.shift,
               o.report.method);
}

static bool is_well_within_precision(hard h) {
    return h.condition * epsilon_of(h.type) < 1e-4;
}

static void check_square(hard h, dla_matrix *a, bool solvable) {
    dense b = draw_right_hand_sides(h, draw(0, 1) ? 1 : 5);
    bool mixed = draw(0, 3) == 0;
    outcome o = solve(h, a, b, (dla_linsolve_options){.mixed_precision = mixed});
    CHECK_THAT(o.status == DLA_OK || !solvable, "%s: %s, form %d, n %d, condition %.0e, grading %d, shift %d",
               dla_error_message(), type_name(h.type), h.kind, (int)b.rows, h.condition, h.grade, h.shift);
    if (o.status != DLA_OK)
        return;
    check_bound(h, o, exact_solution(h, wide_of(b)));
    if (!mixed && solvable)
        CHECK_AS_LAPACK(h, backward_error(h, true, o.x, b),
                        backward_error(h, true, lapack_expert_solve(h, b), b), 1 + (double)b.rows / 16);
}

/* Whether a system can be solved depends on its core alone. */
TEST(accuracy, square_systems) {
    SWEEP (60) {
        int64_t n = draw(1, 40);
        hard h = roughened(draw_core(draw_type(), (form)draw(GENERAL, UPPER_TRIANGULAR), n, n, n));
        check_square(h, NULL, is_well_within_precision(h));
    }
}

/* Sparse matrices are where the largest entries do not tell the units. */
TEST(accuracy, sparse_systems) {
    SWEEP (40) {
        band_sample s = draw_general_band();
        form kind = draw(0, 2) ? GENERAL : SYMMETRIC;
        s.lower = s.upper = max64(s.lower, s.upper);
        int64_t n = s.values.rows;
        if (n == 0 || n > 100)
            continue;
        hard h = roughened(hard_from(s.type, kind, s.values));
        s.values = h.a;
        check_square(h, draw(0, 1) ? place_band(NULL, s) : NULL, true);
    }
}

TEST(accuracy, full_rank_fits) {
    SWEEP (50) {
        int64_t n = draw(1, 15), m = n + draw(1, draw(0, 1) ? 20 : 200);
        hard core = draw_core(draw_type(), GENERAL, m, n, n);
        bool weighted = draw(0, 3) == 0;
        hard tall = at_range_end(with_units(core, (grading)draw(LEVEL, UNLIKE_UNITS), weighted ? 8 : 0, 20),
                                 (int)draw(-1, 1));
        hard h = hard_op(draw(0, 1) ? DLA_NO_TRANS : DLA_TRANS, tall);
        dense b = draw_right_hand_sides(h, 3);
        outcome o = solve(h, NULL, b, (dla_linsolve_options){.method = draw(0, 2) ? 0 : DLA_QR_PIVOTED});
        if (is_well_within_precision(h) && !weighted)
            CHECK_THAT(o.status == DLA_OK && o.report.rank == n, "status %d, rank %d of %d", o.status,
                       (int)o.report.rank, (int)n);
        if (o.status == DLA_OK && o.report.rank == n)
            check_bound(h, o, exact_least_squares(wide_of(h.a), wide_of(b)));
    }
}

static dense whole_numbers(int64_t rows, int64_t cols, int64_t most) {
    dense a = dense_constant(rows, cols, 0);
    EACH (a, i, j)
        AT(a, i, j) = (double)draw(-most, most);
    return a;
}

/* A = F G with factors of whole numbers is deficient exactly, and its pseudo-inverse is G^+ F^+. G is sparse,
 * so that columns in unlike units depend on some others only. */
TEST(accuracy, deficient_fits) {
    SWEEP (50) {
        dla_type type = draw_type();
        int64_t rank = draw(1, 8), n = rank + draw(1, 4),
                m = draw(0, 3) ? draw(2 * n + 8, 80) : draw(1000, 4000);
        dense f = whole_numbers(m, rank, 9), g = whole_numbers(rank, n, 2);
        int64_t first = draw(0, n - 1);
        EACH (g, i, j)
            AT(g, i, j) = (j + first) % n < rank ? (j + first) % n == i : draw(0, 1) ? AT(g, i, j) : 0;
        for (int64_t i = 0; i < m; i++)
            AT(f, i, 0) = 1;
        int spread = (int)draw(0, 1) * (type_is_single(type) ? 12 : 30);
        hard tall = with_units(hard_from(type, GENERAL, dense_product(f, g)), UNLIKE_UNITS, 0, spread);
        wide right = wide_scaled(wide_of(g), 1, NULL, tall.col_exponents);
        bool turned = draw(0, 2) == 0;
        hard h = hard_op(turned ? DLA_TRANS : DLA_NO_TRANS, tall);
        dense b = draw_right_hand_sides(h, 2);
        outcome o = solve(h, NULL, b, (dla_linsolve_options){0});
        OK(o.status);
        CHECK_THAT(o.report.rank == rank, "the rank is %d, not %d", (int)o.report.rank, (int)rank);
        wide exact = turned ? exact_least_squares(wide_adjoint(wide_of(f)),
                                                  exact_least_squares(wide_adjoint(right), wide_of(b)))
                            : exact_least_squares(right, exact_least_squares(wide_of(f), wide_of(b)));
        if (spread == 0 || type_is_single(type)) /* else the reference has too few digits */
            check_bound(h, o, exact);
        CHECK(spread > 0 || o.report.forward_error < 1e5 * epsilon_of(type) * sqrt((double)m));
        if (!turned) {
            wide best = wide_product(wide_of(f), exact_least_squares(wide_of(f), wide_of(b)));
            CHECK_BELOW(column_error(wide_product(wide_of(h.a), wide_of(o.x)), best, wide_of(b)),
                        300 * epsilon_of(type));
        }
    }
}
