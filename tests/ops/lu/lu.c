#include "core/settings.h"
#include "support/samples.h"
#include <lapacke.h>

/* |P A - L U| / (|A| n epsilon). */
static double residual_within(double growth, dla_type type, dense original, const dla_matrix *a,
                              const dla_factors *lu) {
    int64_t steps = min64(original.rows, original.cols);
    int64_t *pivots = case_memory(steps, sizeof *pivots);
    OK(dla_factors_pivots(lu, pivots));
    dense packed = values_of(a);
    dense l = dense_triangle(dense_part(packed, 0, 0, packed.rows, steps), DLA_LOWER, 0);
    dense u = dense_triangle(dense_part(packed, 0, 0, steps, packed.cols), DLA_UPPER, 0);
    dense swapped = dense_op(DLA_NO_TRANS, original);
    for (int64_t i = 0; i < steps; i++) {
        AT(l, i, i) = 1;
        CHECK(pivots[i] >= i && pivots[i] < packed.rows);
        int pivot = (int)(pivots[i] - i + 1);
        LAPACKE_zlaswp_work(LAPACK_COL_MAJOR, (int)swapped.cols, &AT(swapped, i, 0), (int)swapped.rows, 1, 1,
                            &pivot, 1);
    }
    EACH (l, i, j) /* what partial pivoting by |re| + |im| guarantees */
        CHECK_BELOW(cabs(AT(l, i, j)), growth * (type_is_complex(type) ? sqrt(2) : 1) + 8 * epsilon_of(type));
    return scaled_error(type, dense_product(l, u), swapped, dense_norm(original) * (double)packed.cols);
}

static double factor_residual(dla_type type, dense original, const dla_matrix *a, const dla_factors *lu) {
    return residual_within(1, type, original, a, lu);
}

static void check_solve(dla_type type, dense a, const dla_factors *lu, dla_op op, int64_t count) {
    dense b = dense_random(type, a.rows, count);
    dla_matrix *rhs = place(NULL, type, b);
    dla_matrix *x = draw(0, 1) ? rhs : place(NULL, type, dense_constant(b.rows, b.cols, NAN));
    OK(dla_solve(lu, op, rhs, x));
    CHECK_BELOW(solve_residual(type, dense_op(op, a), values_of(x), b), THRESHOLD);
    CHECK(x == rhs || dense_equal(values_of(rhs), b));
}

static dla_factors *factor(dla_matrix *a) {
    dla_factors *lu;
    OK(dla_factor(a, DLA_LU, NULL, &lu));
    return keep_factors(lu);
}

static int note_progress(void *context, const char *task, double fraction) {
    double *latest = context;
    CHECK(task[0] == 'f' && fraction >= *latest && fraction <= 1);
    *latest = fraction;
    return 0;
}

TEST(lu, sweep) {
    SWEEP (150) {
        dla_type type = draw_type();
        int64_t rows = draw_size(draw(0, 9) ? 60 : 200);
        dense values = dense_random(type, rows, draw(0, 2) ? rows : draw_size(60));
        dla_matrix *a = place(NULL, type, values);
        double progress = 0;
        bool listening = draw(0, 1);
        dla_set_progress(listening ? note_progress : NULL, &progress);
        dla_factors *lu = factor(a);
        dla_set_progress(NULL, NULL);
        CHECK(progress == listening);
        CHECK_BELOW(factor_residual(type, values, a, lu), THRESHOLD);
        for (int op = DLA_NO_TRANS; op <= DLA_CONJ_TRANS && values.rows == values.cols; op++)
            check_solve(type, values, lu, (dla_op)op, draw_size(draw(0, 1) ? 3 : 50));
    }
}

static void check_singular(int64_t zero) {
    dense values = dense_random(DLA_F64, 137, 137);
    for (int64_t i = 0; i < values.rows; i++)
        AT(values, i, zero) = 0;
    dla_matrix *a = lay(dla_world(), DLA_F64, &(dla_layout){.block_rows = 32, .block_cols = 32}, values);
    dla_factors *lu;
    FAILS(dla_factor(a, DLA_LU, NULL, &lu), DLA_ERR_SINGULAR, "singular");
    CHECK(dla_error_col() == zero);
    CHECK_BELOW(factor_residual(DLA_F64, values, a, keep_factors(lu)), THRESHOLD);
    dla_matrix *b = place(NULL, DLA_F64, dense_constant(137, 1, 1));
    FAILS(dla_solve(lu, DLA_NO_TRANS, b, b), DLA_ERR_SINGULAR, "singular");
}

static void check_scaled(dla_type type, double scale) {
    dense values = dense_rounded(type, (dense){2, 2, (dla_scalar[]){2 * scale, scale, scale, 2 * scale}});
    dla_matrix *b = place(NULL, type, dense_product(values, dense_constant(2, 1, 1)));
    OK(dla_solve(factor(place(NULL, type, values)), draw_op(), b, b));
    /* Subnormal numbers have fewer digits. */
    double spacing = fmax(1, (type_is_single(type) ? 0x1p-126 : 0x1p-1022) / scale);
    CHECK_BELOW(scaled_error(type, values_of(b), dense_constant(2, 1, 1), spacing), THRESHOLD);
}

static void check_not_finite(dla_type type) {
    dense values = dense_random(type, 30, 20);
    int64_t row = draw(0, 29);
    int64_t col = draw(0, 19);
    double poison = draw(0, 1) ? NAN : -INFINITY;
    AT(values, row, col) = type_is_complex(type) ? make_scalar(1, poison) : poison;
    dla_matrix *a = place(NULL, type, values);
    dla_factors *lu;
    FAILS(dla_factor(a, DLA_LU, NULL, &lu), DLA_ERR_NOT_FINITE, "dla_factor");
    CHECK(!lu && dla_error_row() == row && dla_error_col() == col && dense_equal(values_of(a), values));
}

static void check_unaligned_view(void) {
    dense whole = dense_random(DLA_F64, 9, 9);
    dla_matrix *parent = lay(dla_world(), DLA_F64, &(dla_layout){.block_rows = 2, .block_cols = 2}, whole);
    dla_matrix *a;
    OK(dla_matrix_view(parent, 1, 1, 7, 7, &a));
    CHECK_BELOW(factor_residual(DLA_F64, dense_part(whole, 1, 1, 7, 7), a, factor(keep(a))), THRESHOLD);
    dense after = values_of(parent);
    EACH (whole, i, j)
        CHECK((i % 8 && j % 8) || AT(after, i, j) == AT(whole, i, j));
}

/* Every pivot search in Wilkinson's matrix is a tie, and LAPACK takes the first row. */
static void check_ties(dla_type type) {
    enum { N = 20 };
    dense values = dense_constant(N, N, 0);
    EACH (values, i, j)
        AT(values, i, j) = i == j || j == N - 1 ? 1 : -(i > j);
    int64_t pivots[N];
    OK(dla_factors_pivots(factor(place(NULL, type, values)), pivots));
    for (int64_t i = 0; i < N; i++)
        CHECK(pivots[i] == i);
}

static bool has_pivots_of_lapack(dense values, const dla_factors *lu) {
    int64_t steps = min64(values.rows, values.cols), *pivots = case_memory(steps, sizeof *pivots);
    int *theirs = case_memory(steps, sizeof *theirs);
    OK(dla_factors_pivots(lu, pivots));
    dense copy = dense_op(DLA_NO_TRANS, values);
    LAPACKE_zgetrf_work(LAPACK_COL_MAJOR, (int)copy.rows, (int)copy.cols, copy.entries, (int)copy.rows,
                        theirs);
    for (int64_t i = 0; i < steps; i++)
        if (pivots[i] + 1 != theirs[i])
            return false;
    return true;
}

TEST(lu, pivots_are_lapacks) {
    SWEEP (40) {
        dla_type type = draw(0, 1) ? DLA_F64 : DLA_C128;
        dense values = dense_random(type, draw(1, 90), draw(1, 90));
        CHECK(has_pivots_of_lapack(values, factor(place(draw_tall_grid(), type, values))));
    }
}

/* Half of the matrices have dependent columns, whose pivots are rounding errors. */
TEST(lu, tournament) {
    SWEEP (80) {
        dla_type type = draw_type();
        int64_t rows = draw(1, 70), cols = draw(0, 1) ? rows : draw(1, 70), rank = draw(1, min64(rows, cols));
        bool deficient = sweep_case % 2;
        dense values = deficient ? dense_rounded(type, dense_product(dense_random(type, rows, rank),
                                                                     dense_random(type, rank, cols)))
                                 : dense_random(type, rows, cols);
        dla_matrix *a = place(draw_tall_grid(), type, values);
        dla_factors *lu;
        dla_status status = dla_factor(a, DLA_LU, &(dla_factor_options){.tournament = 1}, &lu);
        CHECK(status == DLA_OK || (deficient && status == DLA_ERR_SINGULAR));
        CHECK_BELOW(residual_within(10, type, values, a, keep_factors(lu)), THRESHOLD);
    }
    dense values = dense_random(DLA_F64, 200, 200);
    dla_matrix *a = lay(draw_tall_grid(), DLA_F64, NULL, values);
    dla_factors *lu;
    dlai_tuning.keeps_layouts = true;
    OK(dla_factor(a, DLA_LU, &(dla_factor_options){.tournament = 1}, &lu));
    CHECK(has_pivots_of_lapack(values, keep_factors(lu)) == (world_size() == 1));
}

TEST(lu, ties) {
    SWEEP (12)
        check_ties(draw_type());
}

TEST(lu, hard_cases) {
    check_unaligned_view();
    check_singular(0);
    check_singular(13);
    check_singular(136);
    SWEEP (40) {
        dla_type type = draw_type();
        check_scaled(type, type_is_single(type) ? 1e-39 : 1e-310);
        check_scaled(type, type_is_single(type) ? 1e37 : 1e307);
        check_not_finite(type);
        dla_factors *lu;
        dla_matrix *growing = place(NULL, DLA_F64, (dense){2, 2, (dla_scalar[]){1, -1, 1e308, 1e308}});
        FAILS(dla_factor(growing, DLA_LU, NULL, &lu), DLA_ERR_RANGE, "overflow");
    }
}

TEST_ON(lu, groups_and_memory, 2, 5) {
    dla_grid *grid;
    OK(dla_grid_split(dla_world(), world_rank() < 2, &grid));
    dense all = dense_random(DLA_F64, 90, 90);
    dense mine = dense_part(all, 0, 0, world_rank() < 2 ? 70 : 80, world_rank() < 2 ? 70 : 80);
    dla_matrix *x = lay(keep_grid(grid), DLA_F64, NULL, dense_identity(mine.rows));
    OK(dla_solve(factor(lay(grid, DLA_F64, NULL, mine)), DLA_NO_TRANS, x, x));
    CHECK_BELOW(solve_residual(DLA_F64, mine, values_of(x), dense_identity(mine.rows)), THRESHOLD);

    dla_matrix *a = lay(dla_world(), DLA_F64, &(dla_layout){.block_rows = 1, .block_cols = 1}, all);
    dla_factors *lu;
    x = place(NULL, DLA_F64, dense_identity(90));
    SURVIVES_ALLOCATION_FAILURES(dla_factor(a, DLA_LU, NULL, &lu));
    keep_factors(lu);
    SURVIVES_ALLOCATION_FAILURES(dla_solve(lu, DLA_TRANS, x, x));
    CHECK_BELOW(solve_residual(DLA_F64, dense_op(DLA_TRANS, all), values_of(x), dense_identity(90)),
                THRESHOLD);
    FAILS(dla_solve(lu, DLA_NO_TRANS, a, a), DLA_ERR_ARGUMENT, "overlap");
    OK(dla_matrix_set(a, 89, 89, 1));
    FAILS(dla_solve(lu, DLA_NO_TRANS, x, x), DLA_ERR_STALE, "written");
}

BRIEF_TEST(lu, public_matrices) {
    static const char *const names[] = {"collection/west0067.mtx", "collection/west0479.mtx",
                                        "collection/olm500.mtx", "collection/young1c.mtx",
                                        "collection/qc324_from_rb.mtx"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        dla_matrix *a = read_public(names[i]);
        dense values = values_of(a);
        check_solve(dla_matrix_type(a), values, factor(a), DLA_NO_TRANS, 2);
    }
}

TEST(lu, an_overflow_counts_before_a_zero_pivot) {
    SWEEP (12) {
        dla_type type = draw_type();
        int64_t n = draw(3, 30), i = draw(1, n - 2);
        dense a = dense_identity(n);
        AT(a, 0, 0) = 0;
        AT(a, i, i) = AT(a, i, n - 1) = AT(a, i + 1, n - 1) = 0.75 * type_largest(type);
        AT(a, i + 1, i) = -AT(a, i, i);
        dla_factors *lu;
        FAILS(dla_factor(place(NULL, type, a), DLA_LU, NULL, &lu), DLA_ERR_RANGE, "overflow");
        CHECK(!lu);
    }
}
