#include "support/exact.h"
#include "support/operands.h"
#include "support/packed.h"
#include "support/peer.h"
#include "support/systems.h"

static dense on_side(dla_side side, dense a, dense b) {
    return side == DLA_LEFT ? dense_product(a, b) : dense_product(b, a);
}

static dense beside(dla_side side, dla_type type, int64_t n) {
    int64_t count = draw_size(20);
    return dense_random(type, side == DLA_LEFT ? n : count, side == DLA_LEFT ? count : n);
}

TEST(packed, products) {
    SWEEP (60) {
        dla_type type = draw_type();
        dla_structure kind = draw_structure();
        dla_triangle part = draw_triangle();
        dla_side side = (dla_side)draw(DLA_LEFT, DLA_RIGHT);
        bool general = kind == DLA_STRUCTURE_TRIANGULAR || draw(0, 1);
        dla_op op = general ? draw_op() : DLA_NO_TRANS;
        int64_t n = draw_size(40);
        dense values = dense_random(type, n, n), b = beside(side, type, n);
        dla_scalar alpha = draw_scalar(type), beta = draw_scalar(type);
        dense start = random_unless_ignored(beta, type, b.rows, b.cols);
        dla_matrix *a = place_packed(type, kind, part, values), *x = place(NULL, type, b),
                   *c = place(NULL, type, start);
        if (!general)
            OK((kind == DLA_STRUCTURE_HERMITIAN ? dla_hemm : dla_symm)(side, part, alpha, a, x, beta, c));
        else if (side == DLA_LEFT)
            OK(dla_gemm(op, DLA_NO_TRANS, alpha, a, x, beta, c));
        else
            OK(dla_gemm(DLA_NO_TRANS, op, alpha, x, a, beta, c));
        dense expected = on_side(side, dense_op(op, whole_of(kind, part, values)), b);
        CHECK_CLOSE(type, values_of(c), dense_sum(alpha, expected, beta, beta == 0 ? b : start), n);
    }
}

TEST(packed, triangles) {
    SWEEP (40) {
        dla_type type = draw_type();
        dla_triangle part = draw_triangle();
        dla_side side = (dla_side)draw(DLA_LEFT, DLA_RIGHT);
        dla_op op = draw_op();
        dla_diagonal diagonal = (dla_diagonal)draw(DLA_NON_UNIT, DLA_UNIT);
        int64_t n = draw_size(40);
        dense t = dense_rounded(
            type, dense_sum(0x1p-4, dense_for(DLA_TRIANGULAR, part, type, n), 0, dense_identity(n)));
        dense b = beside(side, type, n), meant = diagonal == DLA_UNIT ? with_diagonal(t, 1) : t;
        dla_matrix *a = place_packed(type, DLA_STRUCTURE_TRIANGULAR, part,
                                     diagonal == DLA_UNIT ? with_diagonal(t, NAN) : t);
        dla_matrix *x = place(NULL, type, b);
        OK(dla_trmm(side, part, op, diagonal, 2, a, x));
        CHECK_CLOSE(type, values_of(x), dense_sum(2, on_side(side, dense_op(op, meant), b), 0, b), n);
        OK(dla_trsm(side, part, op, diagonal, 0.5, a, x));
        CHECK_CLOSE(type, values_of(x), b, n);
        if (diagonal == DLA_NON_UNIT)
            check_factors_solve(t, factored(a, DLA_TRIANGULAR, 0), type, op, 2);
        OK(dla_trtri(part, diagonal, a));
        dense inverse = values_of_any(a);
        CHECK_CLOSE(type, diagonal == DLA_UNIT ? with_diagonal(inverse, 1) : inverse, dense_inverse(meant),
                    n);
    }
}

TEST(packed, rank_updates) {
    SWEEP (40) {
        dla_type type = draw_type();
        dla_triangle part = draw_triangle();
        bool hermitian = draw(0, 1), twice = draw(0, 1);
        dla_structure kind = hermitian ? DLA_STRUCTURE_HERMITIAN : DLA_STRUCTURE_SYMMETRIC;
        dla_op mirror = hermitian ? DLA_CONJ_TRANS : DLA_TRANS, op = draw(0, 1) ? mirror : DLA_NO_TRANS;
        int64_t n = draw_size(40), k = draw_size(20);
        dense x = dense_random(type, n, k), y = twice ? dense_random(type, n, k) : x,
              start = dense_random(type, n, n);
        dla_scalar alpha = hermitian && !twice ? 2 : draw_scalar(type);
        double beta = (double)draw(0, 2);
        dla_matrix *c = place_packed(type, kind, part, start);
        dla_matrix *a = place(NULL, type, dense_op(op, x)), *b = place(NULL, type, dense_op(op, y));
        if (twice)
            OK(hermitian ? dla_her2k(part, op, alpha, a, b, beta, c)
                         : dla_syr2k(part, op, alpha, a, b, beta, c));
        else
            OK(hermitian ? dla_herk(part, op, creal(alpha), a, beta, c)
                         : dla_syrk(part, op, alpha, a, beta, c));
        dense term = dense_sum(alpha, dense_product(x, dense_op(mirror, y)), 0, start);
        term = dense_sum(1, term, twice, dense_op(mirror, term));
        CHECK_CLOSE(type, values_of_any(c), dense_sum(1, term, beta, whole_of(kind, part, start)), k);
    }
}

static void check_derived(dense values, dla_matrix *a, const dla_factors *f) {
    dla_type type = dla_matrix_type(a);
    dla_triangle part = dla_packed_triangle(a);
    const dla_factors *full = factored(place(NULL, type, values), DLA_CHOLESKY, part);
    double found[2][2];
    for (int i = 0; i < 2; i++) {
        OK(dla_log_determinant(i ? full : f, &found[0][i], NULL));
        OK(dla_rcond(i ? full : f, DLA_NORM_ONE, dense_norm(values), &found[1][i]));
    }
    double n = (double)values.rows;
    CHECK_BELOW(fabs(found[0][0] - found[0][1]), 10 * (n * n + 1) * epsilon_of(type));
    CHECK_BELOW(fabs(found[1][0] / found[1][1] - 1), 0.5);
    dense junk = dense_constant(values.rows, values.rows, NAN);
    dla_matrix *x = draw(0, 2) == 0 ? a
                    : draw(0, 1)    ? place(NULL, type, junk)
                                    : place_packed(type, DLA_STRUCTURE_HERMITIAN, part, junk);
    OK(dla_inverse(f, x));
    CHECK_BELOW(solve_residual(type, values, values_of_any(x), dense_identity(values.rows)), THRESHOLD);
    if (x == a && values.rows > 0)
        FAILS(dla_log_determinant(f, NULL, NULL), DLA_ERR_STALE, "written");
}

TEST(packed, cholesky) {
    SWEEP (50) {
        dla_type type = draw_type();
        dla_triangle part = draw_triangle();
        dense values = dense_definite(type, draw_size(draw(0, 9) ? 50 : 150));
        dla_structure kind =
            type_is_complex(type) || draw(0, 1) ? DLA_STRUCTURE_HERMITIAN : DLA_STRUCTURE_SYMMETRIC;
        dla_matrix *a = place_packed(type, kind, part, values);
        double progress = 0;
        bool listening = draw(0, 1);
        dla_set_progress(listening ? keep_progress : NULL, &progress);
        dla_factors *f = factored(a, DLA_CHOLESKY, draw(0, 1) ? part : 0), *loaded;
        dla_set_progress(NULL, NULL);
        CHECK(progress == listening && dla_factors_triangle(f) == part);
        dense l =
            dense_op(part == DLA_LOWER ? DLA_NO_TRANS : DLA_CONJ_TRANS, values_of_any(dla_factors_matrix(f)));
        CHECK_BELOW(scaled_error(type, dense_product(l, dense_op(DLA_CONJ_TRANS, l)), values,
                                 dense_norm(values) * (double)l.rows),
                    THRESHOLD);
        OK(dla_factors_save(f, temporary_path("factors")));
        OK(dla_factors_load(draw_grid(), temporary_path("factors"), NULL, &loaded));
        CHECK(dla_packed_triangle(dla_factors_matrix(keep_factors(loaded))) == part);
        check_factors_solve(values, loaded, type, draw_op(), draw_size(draw(0, 1) ? 3 : 40));
        check_derived(values, a, f);
    }
}

static int cancel_early(void *context, const char *task, double fraction) {
    (void)context, (void)task;
    return fraction < 1;
}

TEST(packed, failures_of_cholesky) {
    SWEEP (20) {
        dla_type type = draw_type();
        dla_triangle part = draw_triangle();
        dense values = dense_definite(type, draw(2, 40));
        int64_t index = draw(0, values.rows - 1), other = draw(0, index);
        dla_factors *none;
        AT(values, index, index) = -1;
        dla_matrix *a = place_packed(type, DLA_STRUCTURE_HERMITIAN, part, values);
        FAILS(dla_factor(a, DLA_CHOLESKY, &(dla_factor_options){.restore = 1}, &none), DLA_ERR_NOT_DEFINITE,
              "pivot");
        CHECK(dla_error_col() == index && dense_equal(values_of_any(a), values));
        dla_matrix *b = place(NULL, type, dense_constant(values.rows, 1, 1));
        FAILS(dla_linsolve(a, b, b, NULL, NULL), DLA_ERR_NOT_DEFINITE, "pivot");
        FAILS(dla_factor(a, DLA_LU, NULL, &none), DLA_ERR_UNSUPPORTED, "packed");
        OK(dla_matrix_set(a, index, other, INFINITY));
        FAILS(dla_factor(a, DLA_CHOLESKY, NULL, &none), DLA_ERR_NOT_FINITE, "infinite");
        CHECK(dla_error_row() == (part == DLA_LOWER ? index : other) &&
              dla_error_col() == (part == DLA_LOWER ? other : index));
        OK(dla_matrix_fill_identity(a));
        dla_set_progress(cancel_early, NULL);
        FAILS(dla_factor(a, DLA_CHOLESKY, NULL, &none), DLA_ERR_CANCELLED, "cancelled");
        dla_set_progress(NULL, NULL);
    }
}

TEST(accuracy, packed_systems) {
    SWEEP (40) {
        int64_t n = draw(1, 40);
        form kind = draw(0, 3) ? DEFINITE : (form)draw(LOWER_TRIANGULAR, UPPER_TRIANGULAR);
        hard h = roughened(draw_core(draw_type(), kind, n, n, n));
        if (h.condition * epsilon_of(h.type) >= 1e-4)
            continue;
        dla_triangle part = kind == DEFINITE           ? draw_triangle()
                            : kind == LOWER_TRIANGULAR ? DLA_LOWER
                                                       : DLA_UPPER;
        dla_matrix *a = place_packed(
            h.type, kind == DEFINITE ? DLA_STRUCTURE_HERMITIAN : DLA_STRUCTURE_TRIANGULAR, part, h.a);
        dense b = draw_right_hand_sides(h, 2);
        dla_matrix *x = place(NULL, h.type, b);
        dla_report report;
        bool mixed = draw(0, 2) == 0;
        OK(dla_linsolve(a, x, x, &(dla_linsolve_options){.mixed_precision = mixed}, &report));
        CHECK(reported_error(values_of(x), exact_solution(h, wide_of(b))) <= report.forward_error);
        if (!mixed)
            CHECK_AS_LAPACK(h, backward_error(h, true, values_of(x), b),
                            backward_error(h, true, lapack_expert_solve(h, b), b), 1 + (double)n / 16);
    }
}
