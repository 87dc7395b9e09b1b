/* What factors must refuse, where they could only give garbage. */
#include "core/block/watch.h"
#include "support/bands.h"
#include "support/systems.h"

BRIEF_TEST(factors, solutions_are_finite) {
    SWEEP (20) {
        dla_type type = draw_type();
        dla_method method = sweep_case % 10 < 8 ? (dla_method)(DLA_LU + sweep_case % 10)
                            : sweep_case % 2    ? DLA_LU
                                                : DLA_CHOLESKY;
        int64_t n = draw(1, 30), row = draw(0, n - 1);
        dense a = dense_sum(type_smallest(type), dense_identity(n), 0, dense_identity(n));
        dla_factors *f = factored(sweep_case % 10 < 8 ? place(NULL, type, a)
                                                      : place_band(NULL, (band_sample){type, 1, 1, a}),
                                  method, DLA_LOWER);
        dense b = dense_constant(n, 2, 0), before = dense_constant(n, 2, 7);
        dla_matrix *x = place(NULL, type, before);
        AT(b, row, 1) = draw(0, 1) ? NAN : INFINITY;
        FAILS(dla_solve(f, draw_op(), place(NULL, type, b), x), DLA_ERR_NOT_FINITE, "of b is");
        CHECK(dla_error_row() == row && dla_error_col() == 1 && dense_equal(values_of(x), before));
        AT(b, row, 1) = 8;
        FAILS(dla_solve(f, draw_op(), place(NULL, type, b), x), DLA_ERR_RANGE, "solution overflows");
    }
}

BRIEF_TEST(factors, triangular_inverses_are_finite) {
    dense t = {2, 2, (dla_scalar[]){1e-200, 1e200, NAN, 1}};
    FAILS(dla_trtri(DLA_LOWER, DLA_NON_UNIT, place(NULL, DLA_F64, t)), DLA_ERR_RANGE, "inverse overflows");
    dla_matrix *a = place(NULL, DLA_F64, t);
    FAILS(dla_trtri(DLA_UPPER, DLA_UNIT, a), DLA_ERR_NOT_FINITE, "(0, 1) of a is NaN");
    CHECK(dense_equal(values_of(a), t));
    OK(dla_trtri(DLA_LOWER, DLA_UNIT, place(NULL, DLA_F64, (dense){2, 2, (dla_scalar[]){NAN, 1, NAN, NAN}})));
}

/* An intercept beside all of a group's indicators, or a difference of large columns. */
TEST(factors, dependent_columns) {
    SWEEP (24) {
        dla_type type = draw_type();
        int64_t n = draw(3, 12), m = draw(0, 2) ? n + draw(0, 1) * draw(0, 40) : draw(1000, 5000);
        int64_t last = draw(2, n - 1), first = draw(0, last - 2);
        dense a = dense_random(type, m, n);
        for (int64_t i = 0; i < m; i++) {
            AT(a, i, first) = sweep_case % 2 ? 1 : (double)(10000 + draw(0, 1000));
            AT(a, i, last - 1) = sweep_case % 2 ? (double)(i % 2) : AT(a, i, first) - (double)draw(100, 400);
            AT(a, i, last) = (AT(a, i, first) - AT(a, i, last - 1)) * 0x1p-20;
        }
        bool wide = m > n && draw(0, 2) == 0;
        dla_factors *f = factored(place(NULL, type, wide ? dense_op(DLA_TRANS, a) : a), DLA_QR, 0);
        dla_op op = draw_op();
        bool long_b = wide != (op == DLA_NO_TRANS);
        dense before = dense_constant(long_b ? n : m, 1, 7);
        dla_matrix *x = place(NULL, type, before);
        CHECK(dla_solve(f, op, place(NULL, type, dense_random(type, long_b ? m : n, 1)), x) ==
              DLA_ERR_SINGULAR);
        CHECK((wide || dla_error_col() == last) && dense_equal(values_of(x), before));
        if (m == n)
            CHECK(dla_inverse(f, place(NULL, type, a)) == DLA_ERR_SINGULAR);
    }
}

/* The condition number is a few hundredths of 1 / epsilon, which LAPACK solves to a digit or two. */
BRIEF_TEST(factors, ill_conditioned_is_not_dependent) {
    int64_t n = 400;
    dense v = dense_constant(n, 1, 0), u = dense_constant(n, 1, 0);
    EACH (v, i, j) {
        AT(v, i, j) = (double)(2 * draw(0, 1) - 1) / sqrt((double)n);
        AT(u, i, j) = (double)(2 * draw(0, 1) - 1) / sqrt((double)n);
    }
    dense projector = dense_sum(1, dense_identity(n), 50 * epsilon_of(DLA_F32) - 1,
                                dense_product(v, dense_op(DLA_TRANS, v)));
    dense reflector = dense_sum(1, dense_identity(n), -2, dense_product(u, dense_op(DLA_TRANS, u)));
    dense a = dense_rounded(DLA_F32, dense_product(reflector, projector));
    check_factors_solve(a, factored(lay(dla_world(), DLA_F32, NULL, a), DLA_QR, 0), DLA_F32, DLA_NO_TRANS, 1);
}

static dla_matrix *wrapped_like(const dla_matrix *a, dla_local *local) {
    dla_layout layout;
    dla_matrix *twin;
    OK(dla_matrix_layout(a, &layout) || dla_matrix_local(a, local));
    dla_type type = dla_matrix_type(a);
    local->data = case_memory(local->ld * local->cols, type_size(type));
    OK(dla_matrix_wrap(dla_matrix_grid(a), type, dla_matrix_rows(a), dla_matrix_cols(a), &layout, local->data,
                       local->ld, &twin));
    OK(dla_redistribute(a, keep(twin)));
    return twin;
}

/* store_values() writes as a program does through its pointer. */
TEST(factors, refilled_arrays) {
    SWEEP (32) {
        dla_type type = draw_type();
        dla_method method = (dla_method)(DLA_LU + sweep_case % DLA_TRIANGULAR);
        dla_triangle part = draw_triangle();
        int64_t n = draw(4, 60);
        dense values = dense_for(method, part, type, n);
        dla_matrix *a = lay(draw_grid(), type, NULL, values);
        dla_local local;
        bool wrapping = draw(0, 1);
        a = wrapping ? wrapped_like(a, &local) : a;
        dla_factors *f = factored(a, method, part);
        OK(dla_matrix_local(wrapping ? lay(dla_world(), type, NULL, values) : a, &local));
        if (method != DLA_LU && method != DLA_QR && method != DLA_QR_PIVOTED)
            store_values(a, dense_triangle(values_of(a), part, 3));
        check_factors_solve(values, f, type, DLA_NO_TRANS, 1);
        dense refill = values_of(a);
        int64_t changed = draw(0, n - 1);
        EACH (refill, i, j)
            AT(refill, i, j) += (bool[]){i == changed, j == changed, i != j, true}[sweep_case / 8 % 4];
        store_values(a, refill);
        dla_matrix *x = place(NULL, type, dense_random(type, n, 1));
        FAILS(dla_solve(f, DLA_NO_TRANS, x, x), DLA_ERR_STALE, "written");
        FAILS(dla_log_determinant(f, NULL, NULL), DLA_ERR_STALE, "written");
    }
}

static block draw_patch(char *array, int64_t side) {
    int64_t ld = draw(0, 3) ? side : side / 2, rows = draw(1, 6), cols = draw(1, 6);
    block all = block_packed(DLA_F32, array, ld, side);
    return block_part(all, draw(0, ld - rows), draw(0, side - cols), rows, cols);
}

/* Against a look at every watch. */
BRIEF_TEST(factors, many_watches) {
    enum { SIDE = 100, COUNT = 300 };
    SWEEP (10) {
        char *array = case_memory((int64_t)SIDE * SIDE, sizeof(float));
        watch *watches = case_memory(COUNT, sizeof *watches);
        block *watched = case_memory(COUNT, sizeof *watched);
        bool *stale = case_memory(COUNT, sizeof *stale);
        for (int step = 0; step < 4 * COUNT; step++) {
            int64_t k = draw(0, COUNT - 1);
            dlai_watch_stop(&watches[k]);
            dlai_watch_start(&watches[k], watched[k] = draw_patch(array, SIDE));
            stale[k] = false;
            block written = draw_patch(array, SIDE);
            dlai_note_write(written);
            for (k = 0; k < COUNT; k++) {
                stale[k] = stale[k] || dlai_blocks_overlap(watched[k], written);
                CHECK(watches[k].overwritten == stale[k]);
            }
        }
        for (int k = 0; k < COUNT; k++)
            dlai_watch_stop(&watches[k]);
    }
}
