#include "support/systems.h"
#include <lapacke.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct reference {
    dense x;
    double smallest, largest; /* of the singular values that count */
} reference;

/* A copy for LAPACK to overwrite. OpenBLAS's zgemv reads one stride beyond a vector, and so a column beyond
 * this. */
static dla_scalar *padded(dense a) {
    dense copy = dense_constant(a.rows, a.cols + 1, 0);
    EACH (a, i, j)
        AT(copy, i, j) = AT(a, i, j);
    return copy.entries;
}

/* The shortest of the best solutions, by LAPACK's SVD. */
static reference reference_solution(dense a, dense b, double tolerance) {
    int64_t ld = max64(1, max64(a.rows, a.cols));
    dense x = dense_constant(ld, max64(1, b.cols), 0);
    EACH (b, i, j)
        AT(x, i, j) = AT(b, i, j);
    double *values = case_memory(ld, sizeof *values);
    int rank = 0;
    CHECK(LAPACKE_zgelsd(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, (int)x.cols, padded(a),
                         (int)max64(1, a.rows), x.entries, (int)ld, values, tolerance, &rank) == 0);
    if (rank == 0)
        return (reference){dense_constant(a.cols, b.cols, 0), 1, 1};
    return (reference){dense_part(x, 0, 0, a.cols, b.cols), values[rank - 1], values[0]};
}

/* Against Wedin's bound on what a small backward error does to the solution. */
static void check_least_squares(dla_type type, dense a, const dla_factors *f, dla_op op, dense b) {
    dense seen = dense_op(op, a);
    dla_matrix *rhs = place(NULL, type, b);
    dla_matrix *x =
        a.rows == a.cols && draw(0, 1) ? rhs : place(NULL, type, dense_constant(seen.cols, b.cols, NAN));
    OK(dla_solve(f, op, rhs, x));
    double tolerance = (double)max64(a.rows, a.cols) * epsilon_of(type);
    reference best = reference_solution(seen, b, tolerance);
    /* The SVD's iteration stops at up to 100 roundings, more than dla is allowed, so its answer is refined.
     */
    dense left_over = dense_sum(1, b, -1, dense_product(seen, best.x));
    best.x = dense_sum(1, best.x, 1, reference_solution(seen, left_over, tolerance).x);
    double residual = dense_norm(left_over);
    double sensitivity = best.largest / best.smallest * (dense_norm(best.x) + residual / best.smallest);
    CHECK_BELOW(scaled_error(type, values_of(x), best.x, sensitivity), THRESHOLD);
    CHECK(x == rhs || dense_equal(values_of(rhs), b));
}

/* Its nonzero singular values are within a factor of 100. */
static dense of_rank(dla_type type, int64_t rows, int64_t cols, int64_t rank) {
    dense left = dense_random(type, rows, rank);
    dense right = dense_random(type, rank, cols);
    for (int64_t i = 0; i < rank; i++) {
        AT(left, rows - 1 - i, i) += 2 * sqrt((double)rank) + 1;
        AT(right, i, cols - 1 - i) += 2 * sqrt((double)rank) + 1;
    }
    return dense_rounded(type, dense_product(left, right));
}

TEST(qr, least_squares) {
    SWEEP (90) {
        dla_type type = draw_type();
        int64_t rows = draw_size(45);
        int64_t cols = draw(0, 3) ? draw_size(45) : rows;
        bool pivoted = draw(0, 1);
        int64_t rank = pivoted && draw(0, 2) ? draw(0, min64(rows, cols)) : min64(rows, cols);
        dense a = of_rank(type, rows, cols, rank);
        dla_factor_options options = {.tolerance = (double)draw(0, 1) * 1e-4};
        dla_factors *f;
        OK(dla_factor(place(NULL, type, a), pivoted ? DLA_QR_PIVOTED : DLA_QR, &options, &f));
        CHECK(dla_factors_rank(keep_factors(f)) == rank);
        for (int i = 0; i < 2; i++) {
            dla_op op = i ? (dla_op)draw(DLA_TRANS, DLA_CONJ_TRANS) : DLA_NO_TRANS;
            check_least_squares(type, a, f, op,
                                dense_random(type, i ? cols : rows, draw_size(draw(0, 1) ? 3 : 40)));
        }
    }
}

/* Subnormal numbers have fewer digits. */
static void check_scaled(dla_type type, dla_method method, double scale) {
    bool wide = draw(0, 1);
    dense a = dense_rounded(type, (dense){3, 2, (dla_scalar[]){scale, scale, 0, scale, 0, scale}});
    a = dense_op(wide ? DLA_TRANS : DLA_NO_TRANS, a);
    dense x = {a.cols, 1, (dla_scalar[]){0.5, 0.25, 0.25}}; /* in the span of a's rows */
    dla_matrix *found = place(NULL, type, dense_constant(x.rows, 1, NAN));
    OK(dla_solve(factored(place(NULL, type, a), method, 0), DLA_NO_TRANS,
                 place(NULL, type, dense_product(a, x)), found));
    CHECK_BELOW(scaled_error(type, values_of(found), x,
                             fmax(1, (type_is_single(type) ? 0x1p-126 : 0x1p-1022) / scale)),
                THRESHOLD);
}

static void check_singular(dla_type type, int64_t rows, int64_t cols) {
    dense a = dense_random(type, rows, cols);
    EACH (a, i, j)
        AT(a, i, j) *= (rows > cols ? j : i) != min64(rows, cols) - 1;
    dla_matrix *x = place(NULL, type, dense_constant(cols, 1, 7));
    dla_matrix *b = place(NULL, type, dense_random(type, rows, 1));
    FAILS(dla_solve(factored(place(NULL, type, a), DLA_QR, 0), DLA_NO_TRANS, b, x), DLA_ERR_SINGULAR,
          "singular");
    CHECK(dla_error_col() == min64(rows, cols) - 1 && dense_equal(values_of(x), dense_constant(cols, 1, 7)));
}

static int64_t rank_at(dla_factor_options options) {
    dense a = {3, 3, (dla_scalar[]){1e-30, 0, 0, 0, 0, 1, 0, 1e-3, 0}};
    dla_factors *f;
    OK(dla_factor(place(NULL, DLA_F64, a), DLA_QR_PIVOTED, &options, &f));
    return dla_factors_rank(keep_factors(f));
}

TEST_ON(qr, hard_systems, 4) {
    dla_grid *column;
    OK(dla_grid_create(dla_world(), world_size(), 1, &column));
    dense a = dense_random(DLA_F64, 40, 6);
    dla_matrix *laid = lay(keep_grid(column), DLA_F64, &(dla_layout){.block_rows = 10, .block_cols = 3}, a);
    check_least_squares(DLA_F64, a, factored(laid, DLA_QR, 0), DLA_NO_TRANS, dense_random(DLA_F64, 40, 2));
    CHECK(rank_at((dla_factor_options){0}) == 2);
    CHECK(rank_at((dla_factor_options){.tolerance = 0.01}) == 1);
    CHECK(rank_at((dla_factor_options){.has_tolerance = 1}) == 3);
    SWEEP (24) {
        dla_type type = draw_type();
        dla_method method = (dla_method)draw(DLA_QR, DLA_QR_PIVOTED);
        check_scaled(type, method, type_is_single(type) ? 1e-39 : 1e-310);
        check_scaled(type, method, type_is_single(type) ? 2.2e38 : 1.2e308);
        check_singular(type, 9, draw(0, 1) ? 5 : 14);
    }
}

static void check_public(const char *name, dla_method method, int64_t rank, const char *rhs) {
    dla_matrix *a = read_public(name);
    dense values = values_of(a);
    dla_factors *f = factored(a, method, 0);
    CHECK(dla_factors_rank(f) == rank);
    check_least_squares(DLA_F64, values, f, DLA_NO_TRANS,
                        rhs ? values_of(read_public(rhs)) : dense_random(DLA_F64, values.rows, 1));
}

BRIEF_TEST(qr, public_matrices) {
    check_public("collection/ash219.mtx", DLA_QR_PIVOTED, 85, NULL);
    check_public("collection/illc1033.mtx", DLA_QR, 320, "collection/illc1033_rhs1.mtx");
    check_public("collection/lp_e226.mtx", DLA_QR, 223, NULL);
    check_public("collection/gent113.mtx", DLA_QR_PIVOTED, 107, NULL);
    check_public("collection/Ragusa16.mtx", DLA_QR_PIVOTED, 18, NULL);
}

/* A table of numbers from a line of one of NIST's files on, without the first `indent` characters of each. */
static dense read_table(const char *name, int first_line, int indent, int64_t rows, int64_t cols) {
    dense table = dense_constant(rows, cols, 0);
    FILE *file = fopen(public_path(name), "r");
    CHECK(file);
    char line[256];
    for (int64_t i = 1 - first_line; i < rows; i++) {
        CHECK(fgets(line, sizeof line, file));
        char *next = line + indent;
        for (int64_t j = 0; j < cols && i >= 0; j++)
            AT(table, i, j) = strtod(next, &next);
    }
    fclose(file);
    return table;
}

static double correct_digits(dense x, dense certified) {
    double worst = 1e-15;
    EACH (certified, i, j) {
        double error = cabs(AT(x, i, j) / AT(certified, i, j) - 1);
        worst = error <= worst ? worst : error;
        CHECK(!isnan(error));
    }
    return -log10(worst);
}

/* The order of the sums moves LAPACK's own result by up to a digit. */
static void check_certified(dense a, dense b, dense certified) {
    dense lapack = dense_op(DLA_NO_TRANS, b);
    CHECK(LAPACKE_zgels(LAPACK_COL_MAJOR, 'N', (int)a.rows, (int)a.cols, 1, padded(a), (int)a.rows,
                        lapack.entries, (int)a.rows) == 0);
    dla_matrix *x = place(NULL, DLA_F64, dense_constant(a.cols, 1, NAN));
    dla_factors *f = factored(place(NULL, DLA_F64, a), (dla_method)draw(DLA_QR, DLA_QR_PIVOTED), 0);
    OK(dla_solve(f, DLA_NO_TRANS, place(NULL, DLA_F64, b), x));
    CHECK_BELOW(correct_digits(lapack, certified) - correct_digits(values_of(x), certified), 1);
    OK(dla_matrix_fill_constant(x, 0));
    OK(dla_linsolve(place(NULL, DLA_F64, a), place(NULL, DLA_F64, b), x, NULL, NULL));
    CHECK_BELOW(correct_digits(lapack, certified) - correct_digits(values_of(x), certified), 1);
}

BRIEF_TEST(qr, public_regressions) {
    SWEEP (12) {
        dense longley = read_table("nist_strd/Longley.dat", 61, 0, 16, 7);
        dense employment = dense_part(longley, 0, 0, 16, 1);
        for (int64_t i = 0; i < longley.rows; i++)
            AT(longley, i, 0) = 1;
        check_certified(longley, employment, read_table("nist_strd/Longley.dat", 31, 10, 7, 1));

        dense wampler = read_table("nist_strd/Wampler1.dat", 61, 0, 21, 2);
        dense powers = dense_constant(21, 6, 0);
        EACH (powers, i, j)
            AT(powers, i, j) = pow(creal(AT(wampler, i, 1)), (double)j);
        check_certified(powers, dense_part(wampler, 0, 0, 21, 1),
                        read_table("nist_strd/Wampler1.dat", 31, 10, 6, 1));
    }
}
