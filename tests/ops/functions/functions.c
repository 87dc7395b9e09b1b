#include "ops/schur/checks.h"
#include "support/operands.h"

typedef dla_status (*matrix_function)(const dla_matrix *a, dla_matrix *x);

static dense apply(matrix_function function, dla_type type, dense a) {
    dla_matrix *input = place(NULL, type, a), *x = draw(0, 2) ? place_unset(type, a.rows, a.cols) : input;
    OK(function(input, x));
    CHECK(x == input || dense_equal(values_of(input), a));
    return values_of(x);
}

static void check_refused(matrix_function function, dla_type type, dense a, dla_status status,
                          const char *words) {
    dla_matrix *x = place(NULL, type, a);
    FAILS(function(x, x), status, words);
    CHECK(dense_equal(values_of(x), dense_rounded(type, a)));
}

/* Taylor's series for exp(A / 2^s), and squares of that. */
static dense exponential_of(dense a) {
    int squarings = (int)max64(0, ilogb(dense_norm(a) + DBL_MIN) + 2);
    dense identity = dense_identity(a.rows), sum = dense_constant(a.rows, a.rows, 0);
    for (int k = 16; k > 0; k--)
        sum = dense_product(dense_scaled(ldexp(1.0 / k, -squarings), a), dense_sum(1, sum, 1, identity));
    for (sum = dense_sum(1, sum, 1, identity); squarings > 0; squarings--)
        sum = dense_product(sum, sum);
    return sum;
}

static dense with_norm(dla_type type, dense a, double norm) {
    return dense_rounded(type, dense_scaled(dense_norm(a) > 0 ? norm / dense_norm(a) : 0, a));
}

static void check_relative(dla_type type, dense got, dense expected, double growth) {
    CHECK_BELOW(scaled_error(type, got, expected, growth * dense_norm(expected)), THRESHOLD);
}

TEST(functions, exponential) {
    SWEEP (24) {
        dla_type type = draw_type();
        double norm = ldexp(1, (int)draw(-6, 5));
        dense a = with_norm(type, draw_general(type, draw_size(50)), norm);
        check_relative(type, apply(dla_expm, type, a), exponential_of(a), 1 + norm);
    }
}

/* In other units it is the same; and a fast decay does not swamp a slow one. */
TEST(functions, badly_scaled_exponential) {
    SWEEP (12) {
        dla_type type = draw_type();
        int64_t n = draw(2, 30), bits = draw(10, type_is_single(type) ? 108 : 800);
        dense a = with_norm(type, dense_random(type, n, n), 3), expected = exponential_of(a);
        EACH (a, i, j)
            AT(a, i, j) *= ldexp(1, (int)(bits * i / n - bits * j / n));
        dense x = apply(dla_expm, type, a);
        EACH (x, i, j)
            AT(x, i, j) /= ldexp(1, (int)(bits * i / n - bits * j / n));
        check_relative(type, x, expected, 4);
        x = apply(dla_expm, type, dense_of(2, (double[]){-0x1p70, 1, 1, -1}));
        CHECK_BELOW(cabs(AT(x, 1, 1) - exp(-1)) / epsilon_of(type), THRESHOLD);
    }

    dense decayed = apply(dla_expm, DLA_F64, dense_of(2, (double[]){-800, 1e100, 0, -800}));
    CHECK_BELOW(cabs(AT(decayed, 0, 1) / exp(-400) / exp(-400) / 1e100 - 1), 1e-13);

    check_refused(dla_expm, DLA_F64, dense_of(2, (double[]){1, 1e300, 1e-300, 1}), DLA_ERR_RANGE, "span");

    /* Balanced, this one is tiny, but its far entries need the squarings. */
    dense chain = dense_constant(60, 60, 0);
    EACH (chain, i, j)
        AT(chain, i, j) = i + 1 == j ? 30 : (i == j + 1) * 1e-20;
    check_relative(DLA_F64, apply(dla_expm, DLA_F64, chain), exponential_of(chain), 30);
}

/* Eigenvalues in the right half plane, some of them small; or anywhere in a complex matrix. */
static dense draw_rootable(dla_type type, int64_t n) {
    if (type == DLA_C128 && draw(0, 1))
        return dense_random(type, n, n);
    dense a = with_norm(type, draw_general(type, n), 1);
    return dense_rounded(type, dense_sum(1, a, draw(0, 1) ? 2 : 1.05, dense_identity(n)));
}

TEST(functions, square_root) {
    SWEEP (24) {
        dla_type type = draw_type();
        int64_t n = draw_size(60);
        double scale = draw_magnitude(type) * (double)draw(1, 2);
        dense a = dense_rounded(type, dense_scaled(scale, draw_rootable(type, n)));
        dense x = dense_scaled(1 / sqrt(scale), apply(dla_sqrtm, type, a));
        CHECK_BELOW(scaled_error(type, dense_product(x, x), dense_scaled(1 / scale, a),
                                 (double)n * pow(dense_norm(x), 2)),
                    THRESHOLD);
        dla_scalar *values = case_memory(n, sizeof *values);
        OK(dla_eig(place(NULL, DLA_C128, x), values, NULL, NULL, NULL, NULL));
        CHECK(n == 0 || creal(values[0]) > 0);
    }
}

TEST(functions, logarithm) {
    SWEEP (20) {
        dla_type type = draw_type();
        int64_t n = draw_size(50);
        dense x = with_norm(type, draw_general(type, n), ldexp(3, (int)-draw(0, 4)));
        double scale = draw_magnitude(type);
        dense a = dense_rounded(type, dense_scaled(scale, exponential_of(x)));
        dense expected = dense_sum(1, x, log(scale), dense_identity(n));
        CHECK_BELOW(scaled_error(type, apply(dla_logm, type, a), expected,
                                 (double)n * exp(dense_norm(x)) + fabs(log(scale))),
                    THRESHOLD);
    }
}

/* Each entry has its own digits. */
TEST(functions, stiff_exponential) {
    double p = 247, q = 6283;
    for (dla_op op = DLA_NO_TRANS; op <= DLA_TRANS; op++) {
        dense a = dense_op(op, dense_of(2, (double[]){-p, 0, q, -q}));
        dense x = dense_op(op, apply(dla_expm, op ? DLA_C128 : DLA_F64, a));
        CHECK_BELOW(cabs(AT(x, 0, 0) / exp(-p) - 1), 1e-15);
        CHECK_BELOW(cabs(AT(x, 1, 0) / exp(-p) * (q - p) / q - 1), 1e-14);
        CHECK(AT(x, 0, 1) == 0 && AT(x, 1, 1) == 0);
        CHECK(dense_norm(apply(dla_expm, DLA_F32, a)) == 0);
    }
    dense far = apply(dla_expm, DLA_F64, dense_of(2, (double[]){1, 1e100, 0, -1}));
    CHECK_BELOW(cabs(AT(far, 0, 1) / 1e100 - sinh(1)), 1e-14);
    CHECK(dense_norm(apply(dla_expm, DLA_F64, dense_of(2, (double[]){-2e300, 1e300, 1e300, -2e300}))) == 0);
    check_refused(dla_expm, DLA_F32, dense_constant(3, 3, 40), DLA_ERR_RANGE, "overflows");
}

TEST(functions, singular_roots) {
    SWEEP (12) {
        dla_type type = draw_type();
        dense corners = dense_constant(4, 4, 0);
        AT(corners, 0, 0) = AT(corners, 0, 3) = AT(corners, 3, 0) = AT(corners, 3, 3) = 1;
        check_relative(type, apply(dla_sqrtm, type, corners), dense_scaled(sqrt(0.5), corners), 1);
        check_refused(dla_sqrtm, type, dense_of(2, (double[]){0, 1, 0, 0}), DLA_ERR_SINGULAR, "defective");
        check_refused(dla_logm, type, corners, DLA_ERR_SINGULAR, "singular");
        dla_matrix *nilpotent =
            place(NULL, DLA_C128, dense_of(3, (double[]){5, -3, 2, 15, -9, 6, 10, -6, 4}));
        FAILS(dla_sqrtm(nilpotent, nilpotent), DLA_ERR_SINGULAR, "defective");

        int64_t n = draw(20, 50);
        dense factor = dense_random(type, n, draw(1, n / 2));
        dense a = dense_rounded(type, dense_product(factor, dense_op(DLA_CONJ_TRANS, factor)));
        dense x = apply(dla_sqrtm, type, a);
        check_relative(type, dense_product(x, x), a, (double)n);
    }
}

TEST(functions, real_logarithm) {
    dense a = dense_of(2, (double[]){30, 20, -50, -30});
    for (dla_type type = DLA_F32; type <= DLA_C128; type++)
        check_relative(type, apply(dla_logm, type, a), dense_sum(M_PI / 20, a, log(10), dense_identity(2)),
                       10);
}

/* A Hermitian matrix's negative eigenvalues all take the upper side, whatever rounding does to them. */
TEST(functions, negative_eigenvalues) {
    SWEEP (8) {
        dla_type type = draw_type();
        int64_t n = draw(2, 40);
        double *signs = case_memory(n, sizeof *signs);
        for (int64_t i = 0; i < n; i++)
            signs[i] = i == 0 || (type_is_complex(type) && i % 2) ? -1 : 1;
        dense a = dense_rounded(type, with_spectrum(type, n, n, signs, true)), identity = dense_identity(n);
        if (!type_is_complex(type)) {
            check_refused(dla_sqrtm, type, a, DLA_ERR_RANGE, "negative eigenvalue -");
            check_refused(dla_logm, type, a, DLA_ERR_RANGE, "use a complex type");
            continue;
        }
        check_relative(type, apply(dla_sqrtm, type, a), dense_sum((1 - I) / 2, a, (1 + I) / 2, identity),
                       (double)n);
        check_relative(type, apply(dla_logm, type, a), dense_sum(-M_PI * I / 2, a, M_PI * I / 2, identity),
                       (double)n);
    }
}

TEST(functions, refusals) {
    matrix_function functions[] = {dla_expm, dla_sqrtm, dla_logm};
    dense a = dense_identity(5);
    AT(a, 3, 1) = -INFINITY;
    for (int i = 0; i < 3; i++) {
        check_refused(functions[i], DLA_C64, a, DLA_ERR_NOT_FINITE, "(3, 1) of a is infinite");
        check_refused(functions[i], DLA_F64, dense_constant(2, 3, 1), DLA_ERR_ARGUMENT, "square");
    }
}
