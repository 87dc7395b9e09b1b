#include "ops/schur/checks.h"
#include "support/operands.h"

static dla_equation draw_kind(void) {
    return draw(0, 1) ? DLA_CONTINUOUS : DLA_DISCRETE;
}

/* Its eigenvalues are positive and below 1, so that either equation has one solution. */
static dense draw_tame(dla_type type, int64_t n) {
    dense a = draw_general(type, n);
    return dense_rounded(type,
                         dense_sum(dense_norm(a) > 0 ? 0.45 / dense_norm(a) : 0, a, 0.5, dense_identity(n)));
}

/* `b` is NULL for Lyapunov's. */
static dense solve(dla_type type, dla_equation kind, dense a, const dense *b, dense c) {
    dla_matrix *given = place(NULL, type, c), *x = draw(0, 2) ? place_unset(type, c.rows, c.cols) : given;
    OK(b ? dla_sylvester(kind, place(NULL, type, a), place(NULL, type, *b), given, x)
         : dla_lyapunov(kind, place(NULL, type, a), given, x));
    CHECK(x == given || dense_equal(values_of(given), c));
    return values_of(x);
}

static void check_residual(dla_type type, dla_equation kind, dense a, dense b, dense c, dense x) {
    bool discrete = kind == DLA_DISCRETE;
    dense ax = dense_product(a, x), image = discrete ? dense_sum(1, x, -1, dense_product(ax, b))
                                                     : dense_sum(1, ax, 1, dense_product(x, b));
    double size = discrete ? 1 + dense_norm(a) * dense_norm(b) : dense_norm(a) + dense_norm(b);
    CHECK_BELOW(scaled_error(type, image, c, size * dense_norm(x) * (double)max64(c.rows, c.cols)),
                THRESHOLD);
}

TEST(equations, sylvester) {
    SWEEP (24) {
        dla_type type = draw_type();
        dla_equation kind = draw_kind();
        int64_t m = draw_size(60), n = draw_size(60);
        double scale = kind == DLA_CONTINUOUS ? sqrt(draw_magnitude(type)) : 1;
        dense a = dense_rounded(type, dense_scaled(scale, draw_tame(type, m)));
        dense b = dense_rounded(type, dense_scaled(scale, draw_tame(type, n))), c = dense_random(type, m, n);
        check_residual(type, kind, a, b, c, solve(type, kind, a, &b, c));
    }
}

TEST(equations, lyapunov) {
    SWEEP (20) {
        dla_type type = draw_type();
        dla_equation kind = draw_kind();
        int64_t n = draw_size(60);
        bool hermitian = draw(0, 1);
        dense a = type_is_single(type) ? draw_tame(type, n) : dense_random(type, n, n),
              c = dense_random(type, n, n);
        c = hermitian ? mirrored(DLA_LOWER, DLA_CONJ_TRANS, c) : c;
        dense x = solve(type, kind, a, NULL, c);
        check_residual(type, kind, a, dense_op(DLA_CONJ_TRANS, a), c, x);
        CHECK(!hermitian || dense_equal(x, dense_op(DLA_CONJ_TRANS, x)));
    }
}

/* In other units, the solution is the same. */
TEST(equations, badly_scaled) {
    SWEEP (8) {
        dla_type type = draw(0, 1) ? DLA_F64 : DLA_C128;
        dla_equation kind = draw_kind();
        int64_t n = draw(8, 30);
        dense a =
            dense_rounded(type, dense_sum(0.2 / (double)n, dense_random(type, n, n), 0.5, dense_identity(n)));
        dense c = dense_random(type, n, n), expected = solve(type, kind, a, NULL, c);
        EACH (a, i, j) {
            AT(a, i, j) *= ldexp(1, (int)(20 * (i % 4 - j % 4)));
            AT(c, i, j) *= ldexp(1, (int)(20 * (i % 4 + j % 4)));
        }
        dense x = solve(type, kind, a, NULL, c);
        EACH (x, i, j)
            AT(x, i, j) *= ldexp(1, (int)(-20 * (i % 4 + j % 4)));
        CHECK_BELOW(dense_norm(dense_sum(1, x, -1, expected)) / dense_norm(expected), 1e-6);
    }
}

/* Masses on springs, whose covariance is that of equipartition. With no damping it has none. */
TEST(equations, light_damping) {
    int64_t m = 30;
    for (int damped = 0; damped < 2; damped++) {
        double damping = damped * 1e-4;
        dense a = dense_constant(2 * m, 2 * m, 0), c = dense_constant(2 * m, 2 * m, 0);
        for (int64_t i = 0; i < m; i++) {
            for (int64_t j = max64(0, i - 1); j < min64(m, i + 2); j++)
                AT(a, m + i, j) = i == j ? -2 : 1;
            AT(a, i, m + i) = 1;
            AT(a, m + i, m + i) = -damping;
            AT(c, m + i, m + i) = -2e-4;
        }
        dla_matrix *x = place(NULL, DLA_F32, c);
        CHECK(dla_lyapunov(DLA_CONTINUOUS, place(NULL, DLA_F32, a), x, x) ==
              (damped ? DLA_OK : DLA_ERR_SINGULAR));
        for (int64_t i = m; i < 2 * m && damped; i++)
            CHECK_BELOW(cabs(AT(values_of(x), i, i) - 1), 0.05);
    }
}

TEST(equations, rotation) {
    for (dla_type type = DLA_F32; type <= DLA_C128; type++) {
        dense x = solve(type, DLA_DISCRETE, dense_of(2, (double[]){0, 0.5, -0.5, 0}), NULL,
                        dense_of(2, (double[]){1, 0, 0, 0}));
        CHECK_CLOSE(type, x, dense_of(2, (double[]){16.0 / 15, 0, 0, 4.0 / 15}), 1);
    }
}

/* With integers of determinant 1, so that the eigenvalues stay exactly what they were. */
static dense mixed(dense a) {
    dense b = dense_op(DLA_NO_TRANS, a);
    for (int64_t k = 0; k < 2 * a.rows; k++) {
        int64_t i = draw(0, a.rows - 1), j = (i + draw(1, a.rows - 1)) % a.rows;
        for (int64_t m = 0; m < a.rows; m++)
            AT(b, i, m) += AT(b, j, m);
        for (int64_t m = 0; m < a.rows; m++)
            AT(b, m, j) -= AT(b, m, i);
    }
    return b;
}

TEST(equations, no_unique_solution) {
    SWEEP (16) {
        dla_type type = draw_type();
        dla_equation kind = draw_kind();
        int64_t n = sweep_case < 4 ? 2 : draw(3, 12);
        dense a = dense_constant(n, n, 0),
              b = dense_of(2, (double[]){kind == DLA_DISCRETE ? 1 : -1, 0, 0, 3});
        EACH (a, i, j)
            AT(a, i, j) = i == j ? (double)i + 1 : 0;
        if (sweep_case >= 10) /* a Jordan block */
            AT(a, 1, 1) = AT(a, 0, 1) = 1;
        dense ones = dense_constant(n, 2, 1);
        dla_matrix *c = place(NULL, type, ones);
        FAILS(dla_sylvester(kind, place(NULL, type, n > 2 ? mixed(a) : a), place(NULL, type, b), c, c),
              DLA_ERR_SINGULAR, "no unique solution");
        CHECK(dense_equal(values_of(c), ones));
        dla_matrix *turn = place(NULL, type, dense_of(2, (double[]){0, 1, -1, 0}));
        FAILS(dla_lyapunov(kind, turn, turn, place_unset(type, 2, 2)), DLA_ERR_SINGULAR, "its adjoint");
    }
}

TEST(equations, refusals) {
    dla_matrix *a = place(NULL, DLA_F64, dense_scaled(1e-300, dense_identity(3))),
               *x = place_unset(DLA_F64, 3, 3);
    FAILS(dla_lyapunov(0, a, a, x), DLA_ERR_ARGUMENT, "kind");
    FAILS(dla_lyapunov(DLA_CONTINUOUS, a, x, x), DLA_ERR_NOT_FINITE, "(0, 0) of c");
    FAILS(dla_sylvester(DLA_CONTINUOUS, a, place_unset(DLA_F64, 2, 2), a, x), DLA_ERR_ARGUMENT,
          "must be 3 x 2");
    FAILS(dla_lyapunov(DLA_CONTINUOUS, a, place(NULL, DLA_F64, dense_constant(3, 3, 1e300)), x),
          DLA_ERR_RANGE, "overflows");
    FAILS(dla_lyapunov(DLA_DISCRETE, place(NULL, DLA_F64, dense_scaled(1e200, dense_random(DLA_F64, 3, 3))),
                       a, x),
          DLA_ERR_RANGE, "products overflow");
}
