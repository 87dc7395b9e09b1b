#include "dist/handles/factors.h"
#include "support/systems.h"

/* Its rank is unmistakable: the entries are exact, and some rows of the root form a triangle that dominates.
 */
static dense semidefinite(dla_type type, int64_t n, int64_t rank) {
    dense root = dense_random(type, n, rank);
    EACH (root, i, j) {
        AT(root, i, j) = make_scalar(round(4 * creal(AT(root, i, j))), round(4 * cimag(AT(root, i, j))));
        AT(root, i, j) += i == n - 1 - j ? 64 : 0;
    }
    return dense_product(root, dense_op(DLA_CONJ_TRANS, root));
}

static void check_factors(dla_type type, dense values, dense stored, const dla_factors *f) {
    int64_t n = values.rows;
    dla_triangle part = f->options.triangle;
    dense l = dense_op(part == DLA_LOWER ? DLA_NO_TRANS : DLA_CONJ_TRANS, dense_triangle(stored, part, 0));
    int64_t *order = case_memory(n, sizeof *order);
    OK(dla_factors_pivots(f, order));
    dense swapped = dense_constant(n, n, 0);
    EACH (l, i, j) {
        CHECK(i == j || order[i] != order[j]);
        CHECK(j < f->rank || AT(l, i, j) == 0);
        /* The pivot is the largest entry of its column, but for the rounding errors in both. */
        double pivot = creal(AT(l, j, j));
        CHECK((cabs(AT(l, i, j)) - pivot) * pivot <=
              (double)n * epsilon_of(type) * pow(creal(AT(l, 0, 0)), 2));
        AT(swapped, i, j) = AT(values, order[i], order[j]);
    }
    dense product = dense_product(l, dense_op(DLA_CONJ_TRANS, l));
    CHECK_BELOW(scaled_error(type, product, swapped, dense_norm(values) * (double)n), THRESHOLD);
}

static void check_consistent_solution(dla_type type, dense values, const dla_factors *f) {
    dla_op op = draw_op();
    dense a = dense_op(op, values);
    dense b = dense_rounded(type, dense_product(a, dense_random(type, a.rows, draw(1, 9))));
    dla_matrix *x = place(NULL, type, b);
    OK(dla_solve(f, op, x, x));
    dense solution = values_of(x);
    CHECK_BELOW(solve_residual(type, a, solution, b), THRESHOLD);
}

TEST(pivoted_cholesky, sweep) {
    SWEEP (60) {
        dla_type type = draw_type();
        int64_t n = draw_size(draw(0, 14) ? 45 : 150);
        int64_t rank = draw(0, 1) ? n : draw(0, n);
        dense values = rank == n ? dense_definite(type, n) : semidefinite(type, n, rank);
        dla_factor_options options = {.triangle = draw_triangle(), .tolerance = rank < n ? 1e-4 : 0};
        dla_scalar unused = draw(0, 1) ? NAN : 5;
        dla_matrix *a = place(NULL, type, dense_triangle(values, options.triangle, unused));
        double progress = 0;
        dla_set_progress(keep_progress, &progress);
        dla_factors *f;
        OK(dla_factor(a, DLA_CHOLESKY_PIVOTED, &options, &f));
        dla_set_progress(NULL, NULL);
        CHECK(keep_factors(f)->rank == rank && progress == 1);
        dense stored = values_of(a);
        CHECK(dense_equal(stored, dense_triangle(stored, options.triangle, unused)));
        check_factors(type, values, stored, f);
        if (rank > 0)
            check_consistent_solution(type, values, f);
    }
}

static int64_t rank_of(dla_type type, dense values, dla_factor_options options) {
    dla_factors *f;
    int64_t rank;
    OK(dla_factor(place(NULL, type, values), DLA_CHOLESKY_PIVOTED, &options, &f));
    OK(dla_inertia(keep_factors(f), &rank, NULL, NULL));
    CHECK(rank == f->rank);
    return rank;
}

static void check_tolerances(dla_type type, dla_triangle part) {
    double scale = draw(0, 1) ? 1e30 : 1e-10;
    dense values = dense_identity(5);
    const double diagonal[] = {1e-3, 0, 1, 1e-20, 0.5};
    for (int i = 0; i < 5; i++)
        AT(values, i, i) = scale * diagonal[i];
    CHECK(rank_of(type, values, (dla_factor_options){.triangle = part}) == 3);
    CHECK(rank_of(type, values, (dla_factor_options){.triangle = part, .has_tolerance = 1}) == 4);
    CHECK(rank_of(type, values, (dla_factor_options){.triangle = part, .tolerance = 0.01}) == 2);
}

/* A negative diagonal entry, an entry between two zero ones, or NaN. */
static void check_refusal(dla_type type, dla_triangle part) {
    dense values = dense_identity(30);
    int64_t low = draw(0, 28);
    int64_t high = draw(0, 1) ? low : draw(low + 1, 29);
    bool finite = draw(0, 2);
    AT(values, low, low) = AT(values, high, high) = 0;
    AT(values, low, high) = AT(values, high, low) = finite ? -0.5 : NAN;
    dla_matrix *a = place(NULL, type, values);
    dla_factors *f;
    FAILS(dla_factor(a, DLA_CHOLESKY_PIVOTED, &(dla_factor_options){.triangle = part, .restore = finite}, &f),
          finite ? DLA_ERR_NOT_DEFINITE : DLA_ERR_NOT_FINITE, "entry");
    CHECK(!f && dla_error_row() == (part == DLA_LOWER ? high : low));
    CHECK(dla_error_row() + dla_error_col() == low + high && dense_equal(values_of(a), values));
}

/* A squared-exponential kernel with repeated points is semidefinite only up to rounding. */
static void check_kernel(dla_type type, dla_triangle part) {
    dense values = dense_identity(120);
    double length = (double)draw(5, 40);
    EACH (values, i, j)
        AT(values, i, j) = exp(-pow((double)(i % 100 - j % 100) / length, 2));
    values = dense_rounded(type, values);
    dla_matrix *a = place(NULL, type, values);
    dla_factors *f = factored(a, DLA_CHOLESKY_PIVOTED, part);
    CHECK(f->rank > 5 && f->rank < 100);
    check_factors(type, values, values_of(a), f);
}

BRIEF_TEST(pivoted_cholesky, hard_cases) {
    SWEEP (24) {
        dla_type type = draw_type();
        check_tolerances(type, draw_triangle());
        check_refusal(type, draw_triangle());
        if (sweep_case % 3 == 0)
            check_kernel(type, draw_triangle());
    }
    dense values = dense_definite(DLA_C64, 70);
    dla_matrix *a = lay(dla_world(), DLA_C64, &(dla_layout){.block_rows = 1, .block_cols = 1}, values);
    dla_matrix *x = place(NULL, DLA_C64, dense_identity(70));
    dla_factors *f;
    SURVIVES_ALLOCATION_FAILURES(
        dla_factor(a, DLA_CHOLESKY_PIVOTED, &(dla_factor_options){.restore = 1}, &f));
    keep_factors(f);
    SURVIVES_ALLOCATION_FAILURES(dla_solve(f, DLA_NO_TRANS, x, x));
    CHECK_BELOW(solve_residual(DLA_C64, values, values_of(x), dense_identity(70)), THRESHOLD);
}

BRIEF_TEST(pivoted_cholesky, public_matrices) {
    static const char *const definite[] = {"collection/bcsstk01.mtx", "collection/494_bus.mtx"};
    static const char *const singular[] = {"collection/gent113.mtx", "collection/Ragusa16.mtx"};
    static const int64_t ranks[] = {107, 18};
    for (int i = 0; i < 2; i++) {
        dla_matrix *a = read_public(definite[i]);
        dense values = values_of(a);
        check_factors_solve(values, factored(a, DLA_CHOLESKY_PIVOTED, draw_triangle()), DLA_F64, DLA_NO_TRANS,
                            2);
        dense root = values_of(read_public(singular[i]));
        dense gram = dense_product(root, dense_op(DLA_TRANS, root));
        CHECK(rank_of(DLA_F64, gram, (dla_factor_options){0}) == ranks[i]);
    }
    dla_factors *f;
    FAILS(dla_factor(read_public("collection/tumorAntiAngiogenesis_2.mtx"), DLA_CHOLESKY_PIVOTED, NULL, &f),
          DLA_ERR_NOT_DEFINITE, "semidefinite");
}
