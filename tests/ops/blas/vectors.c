#include "core/block/blas.h"
#include "support/operands.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static dense single(dla_scalar value) {
    return dense_constant(1, 1, value);
}

static void check_measures(dla_type type, dense u, const dla_vector *x) {
    double sum = 0, squares = 0, got;
    int64_t largest = u.rows ? 0 : -1, index;
    for (int64_t i = 0; i < u.rows; i++) {
        sum += scalar_size(u.entries[i]);
        squares += creal(u.entries[i] * conj(u.entries[i]));
        largest = scalar_size(u.entries[i]) > scalar_size(u.entries[largest]) ? i : largest;
    }
    OK(dla_asum(x, &got));
    CHECK_CLOSE(type, single(got), single(sum), u.rows);
    OK(dla_nrm2(x, &got));
    CHECK_CLOSE(type, single(got), single(sqrt(squares)), u.rows);
    OK(dla_iamax(x, &index));
    CHECK(index == largest);
}

static void check_level_one(dla_type type, int64_t n) {
    dense u = dense_random(type, n, 1);
    dense v = dense_random(type, n, 1);
    dla_vector *x = place_vector(type, u);
    dla_vector *y = place_vector(type, v);
    check_measures(type, u, x);
    dla_op op = draw(0, 1) ? DLA_TRANS : DLA_CONJ_TRANS;
    dla_scalar dot;
    OK((op == DLA_TRANS ? dla_dot : dla_dotc)(x, y, &dot));
    CHECK_CLOSE(type, single(dot), dense_product(dense_op(op, u), v), n);
    OK(dla_swap(x, y));
    CHECK(dense_equal(column_of_vector(x), v) && dense_equal(column_of_vector(y), u));
    dla_scalar alpha = draw_scalar(type);
    dla_scalar beta = draw_scalar(type);
    OK(dla_scal(beta, y));
    OK(dla_axpy(alpha, x, y));
    CHECK_CLOSE(type, column_of_vector(y), dense_sum(alpha, v, beta, u), 1);
    OK(dla_copy(x, y));
    CHECK(dense_equal(column_of_vector(y), v));
}

static void check_level_two(dla_type type, int64_t m, int64_t n) {
    dla_op op = draw_op();
    dla_scalar alpha = draw_scalar(type);
    dla_scalar beta = draw_scalar(type);
    dense a = dense_random(type, m, n);
    dense u = dense_random(type, n, 1);
    dense v = random_unless_ignored(beta, type, m, 1);
    dla_vector *x = place_vector(type, u);
    dla_vector *y = place_vector(type, v);
    OK(dla_gemv(op, alpha, place(NULL, type, dense_op(op, a)), x, beta, y));
    CHECK_CLOSE(type, column_of_vector(y), dense_sum(alpha, dense_product(a, u), beta, v), n);
    dla_matrix *sum = place(NULL, type, a);
    op = draw(0, 1) ? DLA_TRANS : DLA_CONJ_TRANS;
    OK((op == DLA_TRANS ? dla_ger : dla_gerc)(alpha, y, x, sum));
    CHECK_CLOSE(type, values_of(sum),
                dense_sum(alpha, dense_product(column_of_vector(y), dense_op(op, u)), 1, a), 2);
}

TEST(blas, vectors) {
    SWEEP (120) {
        dla_type type = draw_type();
        int64_t n = draw_size(70);
        if (sweep_case % 3)
            check_level_two(type, n, draw_size(70));
        else
            check_level_one(type, n);
    }
}

BRIEF_TEST(blas, vector_extremes) {
    dla_scalar dot;
    OK(dla_dotc(place_vector(DLA_C64, single(1 + 2 * I)), place_vector(DLA_C64, single(3 + 4 * I)), &dot));
    CHECK(dot == 11 - 2 * I);
    for (int exponent = -1060; exponent <= 1020; exponent += 1040) {
        double norm;
        OK(dla_nrm2(place_vector(DLA_F64, dense_constant(25, 1, ldexp(1, exponent))), &norm));
        CHECK(norm == ldexp(5, exponent));
    }
    dense u = dense_constant(40, 1, 1);
    u.entries[13] = u.entries[30] = -2;
    int64_t index;
    OK(dla_iamax(place_vector(DLA_F32, u), &index));
    CHECK(index == 13);
    u.entries[21] = u.entries[35] = NAN;
    OK(dla_iamax(place_vector(DLA_F32, u), &index));
    CHECK(index == 21);
}

BRIEF_TEST(blas, vector_refusals) {
    dla_matrix *a = place(NULL, DLA_F64, dense_constant(9, 9, 1));
    dla_vector *row, *col;
    OK(dla_matrix_view_row(a, 2, &row));
    OK(dla_matrix_view_col(a, 5, &col));
    dla_vector *x = place_vector(DLA_F64, dense_constant(9, 1, 2));
    FAILS(dla_swap(keep_vector(row), keep_vector(col)), DLA_ERR_ARGUMENT, "y overlaps x");
    FAILS(dla_gemv(DLA_NO_TRANS, 1, a, x, 0, x), DLA_ERR_ARGUMENT, "y overlaps x");
    FAILS(dla_ger(1, x, row, a), DLA_ERR_ARGUMENT, "a overlaps y");
    FAILS(dla_axpy(1, x, place_vector(DLA_F64, single(1))), DLA_ERR_ARGUMENT, "must be 9 x 1");
    FAILS(dla_dot(x, x, NULL), DLA_ERR_ARGUMENT, "result is NULL");
    FAILS(dla_dot(x, (dla_vector *)a, &(dla_scalar){0}), DLA_ERR_ARGUMENT, "y is not a handle");
    OK(dla_axpy(1, x, x));
    SURVIVES_ALLOCATION_FAILURES(dla_gemv(DLA_TRANS, 1, a, row, 1, x));
    SURVIVES_ALLOCATION_FAILURES(dla_swap(x, row));
    CHECK(dense_equal(column_of_vector(row), dense_constant(9, 1, 13)));
}

static void unmap_pages(void *pages) {
    munmap(pages, 2 * (size_t)getpagesize());
}

BRIEF_TEST(blas, gemv_stays_within_x) {
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    defer(unmap_pages, pages);
    for (int64_t n = 1; n < 7; n++) {
        dense a = dense_random(DLA_C128, 6, n);
        dense x = {n, 1, (dla_scalar *)(void *)(pages + page) - n};
        dense y = dense_constant(6, 1, 1);
        memcpy(x.entries, a.entries, (size_t)n * sizeof *x.entries);
        dense expected = dense_sum(2, dense_product(a, dense_op(DLA_NO_TRANS, x)), I, y);
        dlai_block_gemm(2, block_packed(DLA_C128, a.entries, 6, n), block_packed(DLA_C128, x.entries, n, 1),
                        I, block_packed(DLA_C128, y.entries, 6, 1));
        CHECK_CLOSE(DLA_C128, y, expected, n);
    }
}
