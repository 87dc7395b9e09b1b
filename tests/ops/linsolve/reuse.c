/* Factors that dla_linsolve() gives back, and those that it takes. */
#include "support/bands.h"
#include "support/exact.h"
#include "support/packed.h"
#include "support/systems.h"
#include <stdlib.h>

typedef struct outcome {
    dla_status status;
    dla_report report;
    dense x;
} outcome;

static outcome solve(const dla_matrix *a, dense b, dla_linsolve_options options) {
    dla_matrix *x = place(NULL, dla_matrix_type(a), b);
    outcome o = {0};
    o.status = dla_linsolve(a, x, x, &options, &o.report);
    o.x = values_of(x);
    keep_factors(o.report.factors);
    return o;
}

static void check_bound(hard h, outcome o, dense b) {
    double error = reported_error(o.x, exact_solution(h, wide_of(b)));
    CHECK_THAT(error <= o.report.forward_error || o.report.forward_error >= 1,
               "the error %g exceeds its bound %g, at condition %.0e", error, o.report.forward_error,
               h.condition);
}

static dla_matrix *place_any(hard h) {
    int64_t n = h.a.rows;
    if (h.kind == DEFINITE && draw(0, 1))
        return place_packed(h.type, DLA_STRUCTURE_HERMITIAN, draw_triangle(), h.a);
    return draw(0, 4) ? place(NULL, h.type, h.a) : place_band(NULL, (band_sample){h.type, n - 1, n - 1, h.a});
}

/* They are A's own whatever its units, so they solve, and give the determinant. */
TEST(linsolve, kept_factors) {
    SWEEP (50) {
        int64_t n = draw(1, 30);
        dla_type type = draw_type();
        dla_method kind = (const dla_method[]){
            DLA_LU, DLA_CHOLESKY, DLA_LDLT, DLA_LDLH, DLA_TRIANGULAR, DLA_CHOLESKY_PIVOTED}[sweep_case % 6];
        dla_triangle part = draw_triangle();
        hard core = hard_from(type, form_for(kind, part), dense_for(kind, part, type, n));
        int spread = draw(0, 3) ? 8 : type_is_single(type) ? 25 : 220;
        hard h = with_units(core, (grading)draw(LEVEL, UNLIKE_UNITS), spread, spread);
        dense b = draw_right_hand_sides(h, 2);
        dla_linsolve_options options = {.keep_factors = 1,
                                        .method = kind == DLA_CHOLESKY_PIVOTED && spread == 8 ? kind : 0};
        dla_matrix *a = options.method ? place(NULL, type, h.a) : place_any(h);
        outcome o = solve(a, b, options);
        OK(o.status);
        CHECK(o.report.factors);
        dla_matrix *x = place(NULL, type, b);
        OK(dla_solve(o.report.factors, DLA_NO_TRANS, x, x));
        bool unscaled = spread == 8 && dla_band_lower(a) < 0;
        CHECK_BELOW(backward_error(h, unscaled, values_of(x), b), THRESHOLD * epsilon_of(type) * (double)n);
        double logarithms[2];
        OK(dla_log_determinant(o.report.factors, &logarithms[0], NULL));
        OK(dla_log_determinant(factored(place(NULL, type, core.a), DLA_LU, 0), &logarithms[1], NULL));
        for (int64_t i = 0; i < n; i++)
            logarithms[1] += M_LN2 * (h.row_exponents[i] + h.col_exponents[i]);
        CHECK(!unscaled || fabs(logarithms[0] - logarithms[1]) < 1000 * (double)n * epsilon_of(type));
        options.factors = o.report.factors;
        outcome again = solve(a, b, options);
        OK(again.status);
        check_bound(h, again, b);
        CHECK(!unscaled || (!again.report.factors && !again.report.fallback && !again.report.iterations));
    }
}

/* The entries are off by anything from nothing to their own size. Whether or not the factors serve, the bound
 * and the condition are A's. */
TEST(accuracy, given_factors) {
    int cases = 0, served = 0, iterated = 0;
    SWEEP (60) {
        cases++;
        int64_t n = draw(1, 40);
        hard h = with_units(draw_core(draw_type(), (form)draw(GENERAL, DEFINITE), n, n, n),
                            (grading)draw(LEVEL, UNLIKE_UNITS), 10, 10);
        dla_type precision = draw(0, 2) ? h.type : type_is_complex(h.type) ? DLA_C64 : DLA_F32;
        dense near = dense_random(precision, n, n), b = draw_right_hand_sides(h, draw(0, 5) ? 2 : 20);
        double distance = draw(0, 4) ? pow(10, (double)draw(-4, 1)) / h.condition : 0;
        EACH (near, i, j)
            AT(near, i, j) = AT(h.a, i, j) * (1 + distance * AT(near, i, j));
        dla_factors *f;
        dla_factor(place(NULL, precision, dense_rounded(precision, near)), draw(0, 3) ? DLA_LU : DLA_QR, NULL,
                   &f);
        dla_matrix *a = place_any(h);
        outcome fresh = solve(a, b, (dla_linsolve_options){0}),
                o = solve(a, b, (dla_linsolve_options){.factors = keep_factors(f)});
        CHECK(o.status == fresh.status || fresh.report.rcond < 10 * epsilon_of(h.type));
        if (o.status != DLA_OK || fresh.status != DLA_OK)
            continue;
        check_bound(h, o, b);
        CHECK_BELOW(o.report.backward_error, THRESHOLD * epsilon_of(h.type));
        if (h.condition * epsilon_of(h.type) < 1e-3)
            CHECK_BELOW(fabs(log10(o.report.rcond / fresh.report.rcond)), 1);
        served += !o.report.fallback;
        iterated += !o.report.fallback && o.report.iterations > 0;
    }
    CHECK(cases < 15 || (60 * served > 25 * cases && 12 * iterated > cases));
}

/* The factors know nothing of the resonance, nor of the singularity beyond it. */
TEST(linsolve, resonance_near_the_factors) {
    SWEEP (12) {
        int64_t n = draw(5, 40);
        dense regular = dense_for(DLA_LU, 0, DLA_F64, n), a = dense_op(DLA_NO_TRANS, regular);
        double gap = sweep_case % 2 ? 1e-9 : 0;
        for (int64_t j = 0; j < n; j++)
            AT(a, 1, j) = AT(a, 3, j) + gap * AT(a, 1, j);
        dense b = dense_product(a, dense_constant(n, 1, 1));
        outcome o =
            solve(place(NULL, DLA_F64, a), b,
                  (dla_linsolve_options){.factors = factored(place(NULL, DLA_F64, regular), DLA_LU, 0)});
        if (gap == 0) {
            FAILS(o.status, DLA_ERR_SINGULAR, "singular");
            continue;
        }
        OK(o.status);
        CHECK(!o.report.fallback && o.report.iterations > 0 && o.report.rcond < 1e-8);
        check_bound(hard_from(DLA_F64, GENERAL, a), o, b);
    }
}

/* One unknown becomes nearly a copy of another, which the estimates' first vectors do not show. */
TEST(linsolve, bound_sees_a_local_resonance) {
    enum { N = 40 };
    dense chain = toeplitz(DLA_F64, N, -1, 4, -1).values, x = dense_constant(N, 1, 0);
    EACH (x, i, j)
        AT(x, i, j) = cos((double)i);
    dla_linsolve_options options = {.factors = factored(place(NULL, DLA_F64, chain), DLA_LU, 0)};
    SWEEP (30) {
        dense mixing = dense_identity(N);
        int64_t copy = draw(0, N - 1);
        AT(mixing, copy, copy) = 1e-6;
        AT(mixing, copy, (copy + draw(1, N - 1)) % N) = 1;
        dense a = dense_product(dense_product(mixing, chain), dense_op(DLA_TRANS, mixing)),
              b = dense_product(a, x);
        outcome o = solve(place(NULL, DLA_F64, a), b, options);
        OK(o.status);
        check_bound(hard_from(DLA_F64, GENERAL, a), o, b);
    }
}

/* Single precision loses the smallest singular value altogether, so plain refinement stalls. Now and then it
 * makes the last pivot exactly zero, which no iteration mends. */
TEST(linsolve, mixed_precision_turns_to_gmres) {
    int cases = 0, served = 0;
    SWEEP (12) {
        cases++;
        int64_t n = draw(20, 60);
        dla_type type = draw(0, 1) ? DLA_F64 : DLA_C128;
        dense a = dense_for(DLA_LU, 0, type, n), b = dense_random(type, n, 3);
        for (int64_t j = 0; j < n; j++)
            AT(a, 1, j) = AT(a, 3, j) / 3 + AT(a, 4, j) + 1e-10 * AT(a, 1, j);
        dla_matrix *matrix = place(NULL, type, a);
        outcome o = solve(matrix, b, (dla_linsolve_options){.mixed_precision = 1, .keep_factors = 1});
        OK(o.status);
        served += type_is_single(o.report.precision) && o.report.iterations > 0;
        CHECK(o.report.rcond < 1e-8);
        CHECK(dla_matrix_type(dla_factors_matrix(o.report.factors)) == o.report.precision);
        CHECK_BELOW(solve_residual(type, a, o.x, b), THRESHOLD);
        check_bound(hard_from(type, GENERAL, a), o, b);
    }
    CHECK(getenv("DLA_TEST_CASE") || 3 * served >= 2 * cases);
}

BRIEF_TEST(linsolve, reuse_refusals) {
    dense values = dense_for(DLA_LU, 0, DLA_F64, 150), b = dense_random(DLA_F64, 150, 1);
    dla_matrix *a = place(NULL, DLA_F64, values), *x = place(NULL, DLA_F64, b);
    dla_matrix *far = place(NULL, DLA_F64, dense_random(DLA_F64, 150, 150));
    dla_linsolve_options options = {.factors = factored(far, DLA_LU, 0), .keep_factors = 1};
    outcome o = solve(a, b, options);
    OK(o.status);
    CHECK(o.report.fallback == DLA_FALLBACK_NO_CONVERGENCE && o.report.factors);
    FAILS(dla_linsolve(a, x, x, &options, NULL), DLA_ERR_ARGUMENT, "report");
    OK(dla_scale(2, far));
    FAILS(solve(a, b, options).status, DLA_ERR_STALE, "written");
    options = (dla_linsolve_options){DLA_QR, .keep_factors = 1};
    FAILS(solve(a, b, options).status, DLA_ERR_UNSUPPORTED, "square systems");
    OK(dla_matrix_set(a, 0, 0, 1e9));
    options = (dla_linsolve_options){
        .factors = factored(place(NULL, DLA_F64, dense_identity(150)), DLA_LU, 0), .keep_factors = 1};
    SURVIVES_ALLOCATION_FAILURES(dla_linsolve(a, x, x, &options, &o.report));
    CHECK(keep_factors(o.report.factors) && o.report.equilibrated);
}
