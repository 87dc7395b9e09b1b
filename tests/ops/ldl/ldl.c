#include "dist/handles/factors.h"
#include "support/systems.h"
#include <lapacke.h>

typedef struct problem {
    dla_type type;
    dla_method method;
    dla_triangle part;
    dense values;
} problem;

static problem draw_problem(void) {
    problem p = {.type = draw_type()};
    p.method = draw(0, 1) ? DLA_LDLT : DLA_LDLH;
    p.part = draw_triangle();
    return p;
}

static dense mirrored(problem p, dense a) {
    EACH (a, i, j)
        if (i <= j)
            AT(a, i, j) = p.method == DLA_LDLT ? AT(a, j, i)
                          : i == j             ? creal(AT(a, i, i))
                                               : conj(AT(a, j, i));
    return a;
}

/* Plain, hollow, dominant or graded: each leads the search for pivots another way. */
static dense draw_symmetric(problem p, int64_t n) {
    dense a = dense_random(p.type, n, n);
    int64_t kind = draw(0, 4);
    EACH (a, i, j) {
        if (i == j && n > 1)
            AT(a, i, j) *= kind == 1 ? 0 : kind == 2 ? 4 : 1;
        if (kind == 3)
            AT(a, i, j) *= exp2((double)(i % 5 + j % 7));
    }
    return mirrored(p, a);
}

/* With rubbish wherever the factorization must not look. */
static dla_matrix *place_triangle(problem p, dla_scalar unused) {
    dense stored = dense_triangle(p.values, p.part, unused);
    for (int64_t i = 0; i < stored.rows && p.method == DLA_LDLH && type_is_complex(p.type); i++)
        AT(stored, i, i) += 3 * I;
    return place(NULL, p.type, stored);
}

static void check_lapack_solves(problem p, dense stored, const dla_factors *f) {
    int n = (int)stored.rows;
    int *pivots = case_memory(n, sizeof *pivots);
    dense e = dense_constant(n, 1, 0);
    for (int i = 0; i < n; i++) {
        pivots[i] = f->pivots[i] + (f->pivots[i] >= 0);
        AT(e, i, 0) = dlai_block_get(f->scalars, i, 0);
    }
    dense b = dense_random(p.type, n, 3);
    dense x = dense_op(DLA_NO_TRANS, b);
    CHECK((p.method == DLA_LDLT ? LAPACKE_zsytrs_3_work : LAPACKE_zhetrs_3_work)(
              LAPACK_COL_MAJOR, p.part == DLA_LOWER ? 'L' : 'U', n, 3, stored.entries, n, e.entries, pivots,
              x.entries, n) == 0);
    CHECK_BELOW(solve_residual(p.type, p.values, x, b), THRESHOLD);
}

/* Rebuilds the matrix from its factors, and checks the bound on L. */
static void check_factors(problem p, dense stored, const dla_factors *f) {
    int64_t n = stored.rows;
    bool lower = p.part == DLA_LOWER;
    dense l = dense_triangle(stored, p.part, 0);
    dense d = dense_constant(n, n, 0);
    int32_t *order = case_memory(n, sizeof *order);
    for (int32_t i = 0; i < n; i++)
        order[i] = i;
    for (int64_t step = 0; step < n; step++) {
        int64_t i = lower ? step : n - 1 - step;
        AT(d, i, i) = AT(l, i, i);
        AT(l, i, i) = 1;
        dla_scalar e = dlai_block_get(f->scalars, i, 0);
        if (e != 0) {
            int64_t next = lower ? i + 1 : i - 1;
            CHECK(f->pivots[i] < 0 && f->pivots[next] < 0 && AT(l, next, i) == 0);
            AT(d, next, i) = e;
            AT(d, i, next) = p.method == DLA_LDLH ? conj(e) : e;
        }
        int32_t other = f->pivots[i] < 0 ? ~f->pivots[i] : f->pivots[i];
        int32_t held = order[other];
        order[other] = order[i];
        order[i] = held;
    }
    dense swapped = dense_constant(n, n, 0);
    EACH (l, i, j) { /* complex pivots are chosen by |re| + |im|, which loosens the bound */
        CHECK_BELOW(cabs(AT(l, i, j)), type_is_complex(p.type) ? 15 : 2.781);
        AT(swapped, i, j) = AT(p.values, order[i], order[j]);
    }
    dense product =
        dense_product(dense_product(l, d), dense_op(p.method == DLA_LDLT ? DLA_TRANS : DLA_CONJ_TRANS, l));
    CHECK_BELOW(scaled_error(p.type, product, swapped, dense_norm(swapped) * (double)n), THRESHOLD);
}

TEST(ldl, sweep) {
    SWEEP (100) {
        problem p = draw_problem();
        p.values = draw_symmetric(p, draw_size(draw(0, 14) ? 45 : 150));
        dla_scalar unused = draw(0, 1) ? NAN : 5;
        dla_matrix *a = place_triangle(p, unused);
        double progress = 0;
        bool listening = draw(0, 1);
        dla_set_progress(listening ? keep_progress : NULL, &progress);
        dla_factors *f = factored(a, p.method, p.part);
        dla_set_progress(NULL, NULL);
        CHECK(progress == listening);
        dense stored = values_of(a);
        CHECK(dense_equal(stored, dense_triangle(stored, p.part, unused)));
        check_factors(p, stored, f);
        if (stored.rows > 0)
            check_lapack_solves(p, stored, f);
        check_factors_solve(p.values, f, p.type, draw_op(), draw_size(draw(0, 1) ? 3 : 40));
    }
}

static void check_inertia(const dla_factors *f, int64_t positive, int64_t negative, int64_t zero) {
    int64_t counts[3];
    OK(dla_inertia(f, &counts[0], &counts[1], &counts[2]));
    CHECK(counts[0] == positive && counts[1] == negative && counts[2] == zero);
}

static int64_t negative_eigenvalues(dense a) {
    dense copy = dense_op(DLA_NO_TRANS, a);
    double *values = case_memory(a.rows, sizeof *values);
    CHECK(LAPACKE_zheev(LAPACK_COL_MAJOR, 'N', 'L', (int)a.rows, copy.entries, (int)a.rows, values) == 0);
    int64_t count = 0;
    while (count < a.rows && values[count] < 0)
        count++;
    return count;
}

static void check_singular(problem p) {
    p.values = draw_symmetric(p, 37);
    int64_t zero = draw(0, 36);
    AT(p.values, zero, zero) = 1;
    for (int64_t i = 0; i < 37; i++)
        AT(p.values, i, zero) = AT(p.values, zero, i) = i == zero;
    bool has_inertia = p.method == DLA_LDLH || !type_is_complex(p.type);
    int64_t negative = has_inertia ? negative_eigenvalues(p.values) : 0;
    AT(p.values, zero, zero) = 0;
    dla_matrix *a = place_triangle(p, NAN);
    dla_factors *f;
    FAILS(dla_factor(a, p.method, &(dla_factor_options){.triangle = p.part}, &f), DLA_ERR_SINGULAR,
          "singular");
    int64_t position = dla_error_col();
    dense stored = values_of(a);
    CHECK(AT(stored, position, position) == 0);
    check_factors(p, stored, keep_factors(f));
    if (has_inertia)
        check_inertia(f, 36 - negative, negative, 1);
    else
        FAILS(dla_inertia(f, NULL, NULL, NULL), DLA_ERR_ARGUMENT, "complex symmetric");
    dla_matrix *b = place(NULL, p.type, dense_constant(37, 1, 1));
    FAILS(dla_solve(f, DLA_NO_TRANS, b, b), DLA_ERR_SINGULAR, "singular");
}

/* The first matrix has pivots of order 1, and the second starts with one of order 2. */
static void check_scaled(problem p, double scale) {
    dla_scalar entries[][9] = {{4, 1, 1, 1, 4, 1, 1, 1, 4}, {0, 4, 1, 4, 0, 2, 1, 2, -1}};
    p.values =
        dense_rounded(p.type, dense_sum(scale, (dense){3, 3, entries[draw(0, 1)]}, 0, dense_identity(3)));
    dla_matrix *b = place(NULL, p.type, dense_product(p.values, dense_constant(3, 1, 1)));
    OK(dla_solve(factored(place_triangle(p, NAN), p.method, p.part), draw_op(), b, b));
    double spacing = fmax(1, (type_is_single(p.type) ? 0x1p-126 : 0x1p-1022) / scale);
    CHECK_BELOW(scaled_error(p.type, values_of(b), dense_constant(3, 1, 1), 3 * spacing), THRESHOLD);
}

static void check_refusals(problem p) {
    dla_factor_options options = {.triangle = p.part};
    dense values = dense_triangle(draw_symmetric(p, 20), p.part, NAN);
    int64_t low = draw(0, 19);
    int64_t high = draw(low, 19);
    int64_t row = p.part == DLA_LOWER ? high : low;
    AT(values, row, low + high - row) = draw(0, 1) ? NAN : -INFINITY;
    dla_matrix *a = place(NULL, p.type, values);
    dla_factors *f;
    FAILS(dla_factor(a, p.method, &options, &f), DLA_ERR_NOT_FINITE, "entry");
    CHECK(!f && dla_error_row() == row && dla_error_col() == low + high - row);
    CHECK(dense_equal(values_of(a), values));

    double huge = type_is_single(p.type) ? 3e38 : 1.7e308;
    values = dense_constant(9, 9, huge);
    EACH (values, i, j)
        AT(values, i, j) *= (i + j + i * j) % 3 ? 1 : -1;
    FAILS(dla_factor(place(NULL, p.type, values), p.method, &options, &f), DLA_ERR_RANGE, "overflow");
}

TEST(ldl, hard_cases) {
    SWEEP (24) {
        problem p = draw_problem();
        check_singular(p);
        check_scaled(p, type_is_single(p.type) ? 1e-39 : 1e-310);
        check_scaled(p, type_is_single(p.type) ? 1e37 : 1e307);
        check_refusals(p);
    }
}

BRIEF_TEST(ldl, memory_and_misuse) {
    problem p = {DLA_C128, DLA_LDLH, DLA_UPPER, {0}};
    p.values = draw_symmetric(p, 70);
    dla_matrix *a = lay(dla_world(), p.type, &(dla_layout){.block_rows = 1, .block_cols = 1}, p.values);
    dla_matrix *x = place(NULL, p.type, dense_identity(70));
    dla_factors *f;
    SURVIVES_ALLOCATION_FAILURES(dla_factor(a, p.method, &(dla_factor_options){.triangle = p.part}, &f));
    keep_factors(f);
    SURVIVES_ALLOCATION_FAILURES(dla_solve(f, DLA_NO_TRANS, x, x));
    CHECK_BELOW(solve_residual(p.type, p.values, values_of(x), dense_identity(70)), THRESHOLD);
    int64_t negative;
    SURVIVES_ALLOCATION_FAILURES(dla_inertia(f, NULL, &negative, NULL));
    CHECK(negative == negative_eigenvalues(p.values));
    OK(dla_matrix_set(a, 69, 69, 1));
    FAILS(dla_inertia(f, NULL, NULL, NULL), DLA_ERR_STALE, "written");
    FAILS(dla_inertia(factored(x, DLA_LU, DLA_LOWER), NULL, NULL, NULL), DLA_ERR_ARGUMENT, "LDL");
    check_inertia(factored(place(NULL, p.type, dense_definite(p.type, 9)), DLA_CHOLESKY, p.part), 9, 0, 0);
}

BRIEF_TEST(ldl, public_matrices) {
    static const char *const names[] = {"collection/qc324_from_rb.mtx", "collection/mhd1280b.mtx",
                                        "collection/tumorAntiAngiogenesis_2.mtx", "collection/bcsstk01.mtx",
                                        "collection/494_bus.mtx"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        dla_matrix *a = read_public(names[i]);
        dense values = values_of(a);
        dla_factors *f = factored(a, i == 0 ? DLA_LDLT : DLA_LDLH, i % 2 ? DLA_UPPER : DLA_LOWER);
        check_factors_solve(values, f, dla_matrix_type(a), DLA_NO_TRANS, 2);
        if (i >= 3)
            check_inertia(f, values.rows, 0, 0);
    }
}
