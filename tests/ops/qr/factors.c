#include "dist/handles/factors.h"
#include "support/systems.h"
#include <lapacke.h>

static dla_method draw_method(void) {
    return draw(0, 1) ? DLA_QR : DLA_QR_PIVOTED;
}

/* The first `count` columns of Q, as LAPACK reads them from the factors. */
static dense lapack_q(dense packed, const dla_factors *f, int64_t count) {
    int64_t steps = min64(f->scalars.rows, count);
    dense q = dense_constant(packed.rows, count, 0);
    dense tau = dense_constant(steps, 1, 0);
    for (int64_t j = 0; j < steps; j++) {
        AT(tau, j, 0) = dlai_block_get(f->scalars, j, 0);
        for (int64_t i = 0; i < q.rows; i++)
            AT(q, i, j) = AT(packed, i, j);
    }
    CHECK(LAPACKE_zungqr(LAPACK_COL_MAJOR, (int)q.rows, (int)count, (int)steps, q.entries,
                         (int)max64(1, q.rows), tau.entries) == 0);
    return q;
}

static dense permuted_columns(dense a, const dla_factors *f) {
    dense permuted = dense_constant(a.rows, a.cols, 0);
    bool *seen = case_memory(a.cols, sizeof *seen);
    for (int64_t j = 0; j < a.cols; j++) {
        CHECK(f->pivots[j] >= 0 && f->pivots[j] < a.cols && !seen[f->pivots[j]]);
        seen[f->pivots[j]] = true;
        for (int64_t i = 0; i < a.rows; i++)
            AT(permuted, i, j) = AT(a, i, f->pivots[j]);
    }
    return permuted;
}

/* Each pivot is the largest of the norms that remained, to the half of the digits that downdating keeps. */
static void check_pivot_order(dla_type type, dense r, double floor) {
    for (int64_t j = 0; j < r.cols; j++) {
        double norm = 0;
        for (int64_t i = r.rows - 1; i >= 0; i--) {
            norm = hypot(norm, cabs(AT(r, i, j)));
            CHECK(norm <= cabs(AT(r, i, i)) * (1 + THRESHOLD * sqrt(epsilon_of(type))) + floor);
        }
    }
}

static dla_factors *check_factors(dla_method method, dla_matrix *a) {
    dla_type type = dla_matrix_type(a);
    double spacing = type_is_single(type) ? 0x1p-149 : 0x1p-1074; /* of subnormal numbers */
    dense values = values_of(a);
    dla_factors *f = factored(a, method, 0);
    dense packed = values_of(a);
    int64_t steps = min64(values.rows, values.cols);
    dense q = lapack_q(packed, f, steps);
    dense r = dense_triangle(dense_part(packed, 0, 0, steps, values.cols), DLA_UPPER, 0);
    dense product = dense_product(q, r);
    dense permuted = permuted_columns(values, f);
    double m = (double)values.rows;
    for (int64_t j = 0; j < values.cols; j++) { /* Householder QR is stable column by column */
        dense column = dense_part(permuted, 0, j, values.rows, 1);
        double error = dense_norm(dense_sum(1, dense_part(product, 0, j, values.rows, 1), -1, column));
        CHECK(error <=
              THRESHOLD * m * (dense_norm(dense_sum(epsilon_of(type), column, 0, column)) + spacing));
    }
    /* Tighter than LAPACK's bound, which grows with m and would hide a Gram matrix's errors. */
    dense gram = dense_product(dense_op(DLA_CONJ_TRANS, q), q);
    CHECK_BELOW(scaled_error(type, gram, dense_identity(steps), (double)steps + sqrt(m)), THRESHOLD);
    if (method == DLA_QR_PIVOTED)
        check_pivot_order(type, r, m * spacing);
    return f;
}

static void check_parts(const dla_matrix *a, const dla_factors *f) {
    dla_type type = dla_matrix_type(a);
    dense packed = values_of(a);
    int64_t m = packed.rows;
    int64_t count = draw(0, 1) ? min64(m, packed.cols) : draw(0, 1) ? m : draw(0, m);
    dense q = lapack_q(packed, f, m);
    dla_matrix *formed = place(NULL, type, dense_constant(m, count, NAN));
    OK(dla_qr_form_q(f, formed));
    CHECK_BELOW(scaled_error(type, values_of(formed), dense_part(q, 0, 0, m, count), (double)m), THRESHOLD);
    dla_matrix *r = place(NULL, type, dense_constant(count, packed.cols, NAN));
    OK(dla_qr_form_r(f, r));
    CHECK(dense_equal(values_of(r),
                      dense_triangle(dense_part(packed, 0, 0, count, packed.cols), DLA_UPPER, 0)));

    dla_op op = draw_op();
    bool left = draw(0, 1);
    dense before = dense_op(left ? DLA_NO_TRANS : DLA_TRANS, dense_random(type, m, draw_size(30)));
    dla_matrix *c = place(NULL, type, before);
    OK(dla_qr_apply_q(f, left ? DLA_LEFT : DLA_RIGHT, op, c));
    dense expected = left ? dense_product(dense_op(op, q), before) : dense_product(before, dense_op(op, q));
    CHECK_BELOW(scaled_error(type, values_of(c), expected, dense_norm(before) * (double)m), THRESHOLD);
}

TEST(qr, factors) {
    SWEEP (80) {
        dla_type type = draw_type();
        dla_matrix *a =
            place(NULL, type, dense_random(type, draw_size(draw(0, 9) ? 50 : 120), draw_size(50)));
        double progress = 0;
        dla_set_progress(keep_progress, &progress);
        dla_factors *f = check_factors(draw_method(), a);
        dla_set_progress(NULL, NULL);
        CHECK(progress == 1);
        check_parts(a, f);
    }
}

/* What trips a tree, a reconstruction of its vectors, or the downdating of norms. */
static dense awkward(dla_type type, int64_t rows, int64_t cols) {
    dense a = dense_random(type, rows, cols);
    dense first = dense_part(a, 0, 0, rows, 1);
    double range = type_is_single(type) ? 30 : 300;
    int64_t kind = draw(0, 14);
    /* Across the limits at which a leaf takes a second Gram matrix, and none. */
    double likeness = pow(epsilon_of(type), (double)draw(-60, 5) / 100);
    EACH (a, i, j) {
        dla_scalar x = AT(a, i, j);
        const dla_scalar entries[] = {0,
                                      1,
                                      i == j,
                                      i <= j ? x : 0,
                                      j % 3 ? x : 0,
                                      AT(first, i, 0) + x * sqrt(epsilon_of(type)),
                                      x * pow(10, j % 2 ? range : -range),
                                      x * (type_is_single(type) ? 1e-41 : 1e-315),
                                      x * (type_is_single(type) ? 2e38 : 1e308) / sqrt((double)rows),
                                      1 / (double)(i + j + 1),
                                      x + likeness * AT(first, i, 0),
                                      x + likeness,
                                      i < rows / 2 ? x : AT(first, i, 0),
                                      x * pow(10, (double)(j % 7)),
                                      pow((double)i / (double)rows, (double)j)};
        AT(a, i, j) = entries[kind];
    }
    return dense_rounded(type, a);
}

TEST(qr, awkward_matrices) {
    SWEEP (140) {
        dla_type type = draw_type();
        bool tall = draw(0, 1);
        check_factors(draw_method(),
                      place(NULL, type, awkward(type, draw(1, tall ? 1500 : 30), draw(1, tall ? 12 : 30))));
    }
}

static void check_refused_entry(dla_type type) {
    dense values = dense_random(type, 9, 12);
    int64_t row = draw(0, 8);
    int64_t col = draw(0, 11);
    AT(values, row, col) = draw(0, 1) ? NAN : INFINITY;
    dla_matrix *a = place(NULL, type, values);
    dla_factors *f;
    FAILS(dla_factor(a, draw_method(), NULL, &f), DLA_ERR_NOT_FINITE, "of the matrix");
    CHECK(!f && dla_error_row() == row && dla_error_col() == col && dense_equal(values_of(a), values));
}

BRIEF_TEST(qr, refusals) {
    SWEEP (8) {
        dla_type type = draw_type();
        check_refused_entry(type);
        dla_factors *f;
        dla_matrix *huge = place(NULL, type, dense_constant(5, 2, type_is_single(type) ? 3e38 : 1e308));
        FAILS(dla_factor(huge, draw_method(), NULL, &f), DLA_ERR_RANGE, "overflows");
        CHECK(!f);

        dla_matrix *a = place(NULL, type, dense_random(type, 6, 4));
        dla_matrix *wide = place(NULL, type, dense_random(type, 6, 7));
        dla_matrix *tall = place(NULL, type, dense_random(type, 7, 4));
        f = factored(a, draw_method(), 0);
        FAILS(dla_qr_apply_q(f, DLA_RIGHT, DLA_TRANS, wide), DLA_ERR_ARGUMENT, "must be 6 x 6");
        FAILS(dla_qr_apply_q(f, DLA_LEFT, DLA_TRANS, tall), DLA_ERR_ARGUMENT, "must be 6 x 4");
        FAILS(dla_qr_form_q(f, wide), DLA_ERR_ARGUMENT, "must be 6 x 6");
        FAILS(dla_qr_form_r(f, tall), DLA_ERR_ARGUMENT, "must be 6 x 4");
        FAILS(dla_qr_form_q(f, a), DLA_ERR_ARGUMENT, "overlaps");
        FAILS(dla_qr_form_r(NULL, a), DLA_ERR_ARGUMENT, "NULL");
        FAILS(dla_qr_form_q(factored(tall, DLA_LU, 0), wide), DLA_ERR_ARGUMENT, "DLA_QR");
        OK(dla_matrix_set(a, 5, 3, 1));
        FAILS(dla_qr_apply_q(f, DLA_LEFT, DLA_TRANS, wide), DLA_ERR_STALE, "written");
    }
}

BRIEF_TEST(qr, memory) {
    dla_layout fine = {.block_rows = 1, .block_cols = 1};
    dense values = dense_random(DLA_F64, 40, 50);
    for (dla_method method = DLA_QR; method <= DLA_QR_PIVOTED; method++) {
        dla_matrix *a = lay(dla_world(), DLA_F64, &fine, values);
        dla_matrix *q = lay(dla_world(), DLA_F64, &fine, dense_identity(40));
        dla_matrix *x = lay(dla_world(), DLA_F64, NULL, dense_constant(50, 40, 0));
        dla_factors *f;
        SURVIVES_ALLOCATION_FAILURES(dla_factor(a, method, NULL, &f));
        keep_factors(f);
        SURVIVES_ALLOCATION_FAILURES(dla_solve(f, DLA_NO_TRANS, q, x));
        CHECK_BELOW(solve_residual(DLA_F64, values, values_of(x), dense_identity(40)), THRESHOLD);
        SURVIVES_ALLOCATION_FAILURES(dla_qr_form_q(f, q));
        SURVIVES_ALLOCATION_FAILURES(dla_qr_apply_q(f, DLA_RIGHT, DLA_TRANS, q));
        CHECK_BELOW(scaled_error(DLA_F64, values_of(q), dense_identity(40), 40), THRESHOLD);
    }
}
