#include "ops/schur/checks.h"
#include "support/operands.h"

static dla_eig_options draw_options(int64_t n) {
    dla_eig_options o = {(dla_eig_order)draw(DLA_BY_REAL_PART, DLA_BY_DISTANCE), (int)draw(0, 1),
                         .no_balancing = !draw(0, 4)};
    o.target_real = o.order == DLA_BY_DISTANCE ? (double)draw(-2, 2) : 0;
    o.target_imaginary = o.target_real / 2;
    o.first = draw(0, 1) * draw(0, n);
    o.count = draw(0, 1) * draw(0, n - o.first);
    return o;
}

TEST(eig, sweep) {
    SWEEP (36) {
        dla_type type = draw_type();
        int64_t n = draw_size(60);
        avoid_lapack(draw(0, 2));
        check_eig(type, at_any_magnitude(type, draw_general(type, n)), NULL, draw_options(n));
    }
}

TEST(eig, pencils) {
    SWEEP (28) {
        dla_type type = draw_type();
        int64_t n = draw_size(50);
        dense a, b;
        draw_pencil(type, n, &a, &b);
        avoid_lapack(draw(0, 2));
        check_eig(type, a, &b, draw_options(n));
    }
}

/* One side, or the condition numbers alone, are as with all results. */
TEST(eig, fewer_results) {
    SWEEP (10) {
        dla_type type = draw_type();
        int64_t n = draw(1, 50), which = draw(0, 3);
        dense a = dense_random(type, n, n);
        eigensystem all = check_eig(type, a, NULL, (dla_eig_options){0});
        dla_matrix *v = place_unset(complex_type(type), n, n);
        dla_scalar *values = case_memory(n, sizeof *values);
        double *conditions = case_memory(n, sizeof *conditions), limit = sqrt(epsilon_of(type)) * 30;
        OK(dla_eig(place(NULL, type, a), values, which == 0 ? v : NULL, which == 1 ? v : NULL,
                   which == 2 ? conditions : NULL, NULL));
        CHECK_BELOW(spectrum_distance(n, values, all.alpha), limit);
        if (which < 2)
            CHECK_BELOW(dense_norm(dense_sum(1, values_of(v), -1,
                                             dense_part(which ? all.right : all.left, 0, 0, n, n))),
                        limit);
        for (int64_t i = 0; i < n && which == 2; i++)
            CHECK_BELOW(fabs(conditions[i] / all.conditions[i] - 1), limit);
    }
}

static void check_spectrum(dla_type type, dense a, const dla_scalar *expected, double limit) {
    a = dense_rounded(type, a);
    CHECK_BELOW(spectrum_distance(a.rows, check_schur(type, a, DLA_NO_REGION), expected),
                limit * epsilon_of(type));
    CHECK_BELOW(spectrum_distance(a.rows, check_eig(type, a, NULL, (dla_eig_options){0}).alpha, expected),
                limit * epsilon_of(type));
}

/* With 4 blocks it is Day's example. More of them reach beyond one window. */
TEST(eig, stalling) {
    SWEEP (8) {
        int64_t blocks = sweep_case % 2 ? 4 : draw(20, 40), n = 2 * blocks;
        dense a = dense_constant(n, n, 0);
        dla_scalar *expected = case_memory(n, sizeof *expected);
        for (int64_t k = 0; k < blocks; k++) {
            AT(a, 2 * k, 2 * k + 1) = AT(a, 2 * k + 1, 2 * k) = 1;
            AT(a, (2 * k + 2) % n, 2 * k + 1) = 1e-9;
            expected[2 * k] = csqrt(1 + 1e-9 * cexp(2 * M_PI * I * (double)k / (double)blocks));
            expected[2 * k + 1] = -expected[2 * k];
        }
        avoid_lapack(draw(0, 2));
        check_spectrum(draw_type(), a, expected, 100);
    }
}

TEST(eig, equal_moduli) {
    SWEEP (8) {
        int64_t n = sweep_case % 2 ? 8 : 64;
        dense shift = dense_constant(n, n, 0), hadamard = dense_constant(n, n, 0);
        dla_scalar *roots = case_memory(2 * n, sizeof *roots), *signs = roots + n;
        EACH (shift, i, j) {
            AT(shift, i, j) = i == (j + 1) % n;
            AT(hadamard, i, j) = __builtin_parityll((uint64_t)(i & j)) ? -1 : 1;
            roots[i] = cexp(2 * M_PI * I * (double)i / (double)n);
            signs[i] = (i % 2 ? -1 : 1) * sqrt((double)n);
        }
        avoid_lapack(draw(0, 2));
        check_spectrum(draw_type(), shift, roots, 100);
        check_spectrum(draw_type(), hadamard, signs, 100 * sqrt((double)n));
    }
}

/* The vectors' entries would grow by 1 / epsilon in every row. */
TEST(eig, defective) {
    SWEEP (12) {
        dla_type type = draw_type();
        int64_t n = draw(40, 70);
        dense a = dense_constant(n, n, 0);
        EACH (a, i, j)
            AT(a, i, j) = sweep_case % 3 < 2 ? (i + 1 == j) + 2 * (i == j)
                          : i < j            ? 1
                                             : (i == j) * ldexp(1, (int)-i);
        AT(a, n - 1, 0) = sweep_case % 3 == 1 ? 1e-10 : 0;
        avoid_lapack(draw(0, 2));
        eigensystem e = check_eig(type, dense_rounded(type, a), NULL, (dla_eig_options){0});
        for (int64_t i = 0; i < n && sweep_case % 3 == 0; i++)
            CHECK(e.alpha[i] == 2 && e.conditions[i] > 1 / epsilon_of(type));
    }
}

TEST(eig, singular_pencil) {
    SWEEP (8) {
        dla_type type = draw_type();
        dense a = dense_constant(4, 4, 0), b = dense_constant(4, 4, 0);
        EACH (a, i, j) {
            AT(a, i, j) = 4 * pow(2, (double)i) + 8 * pow(3, (double)j);
            AT(b, i, j) = pow(2, (double)i) + pow(3, (double)j);
        }
        eigensystem e = check_eig(type, a, &b, (dla_eig_options){0});
        for (int by_qz = 0; by_qz < 2; by_qz++) {
            CHECK((by_qz ? check_qz(type, a, b, DLA_LEFT_HALF_PLANE, e.alpha, e.beta) : e.status) ==
                  DLA_ERR_SINGULAR);
            int zeros = 0;
            for (int i = 0; i < 4; i++)
                zeros += cabs(e.alpha[i]) + e.beta[i] < THRESHOLD * epsilon_of(type) * dense_norm(a);
            CHECK(zeros == 2);
            dla_scalar quotients[4];
            for (int i = 0; i < 4; i++)
                quotients[i] = e.beta[i] > 1e-3 ? e.alpha[i] / e.beta[i] : 0;
            CHECK_BELOW(spectrum_distance(4, quotients, (dla_scalar[]){4, 8, 0, 0}),
                        sqrt(epsilon_of(type)) * 30);
        }
    }
}

/* With k constraints, 2 k eigenvalues are infinite, and not just large, wherever they are moved. */
TEST(eig, infinite) {
    SWEEP (10) {
        dla_type type = draw_type();
        int64_t n = sweep_case ? draw(3, 60) : 100, k = draw(1, n / 3);
        dense a = dense_random(type, n, n), b = dense_identity(n);
        EACH (dense_constant(k, k, 0), i, j)
            AT(a, i, j) = AT(b, i, j) = 0;
        avoid_lapack(sweep_case % 2);
        eigensystem e = check_eig(type, a, &b, (dla_eig_options){0});
        CHECK(e.status == DLA_OK && e.beta[n - 2 * k - 1] > 0 && e.beta[n - 2 * k] == 0);
        dla_region where = (dla_region)draw(DLA_LEFT_HALF_PLANE, DLA_OUTSIDE_UNIT_CIRCLE);
        CHECK(check_qz(type, a, b, where, e.alpha, e.beta) == DLA_OK);
        int64_t zeros = 0;
        for (int64_t i = 0; i < n; i++)
            zeros += e.beta[i] == 0;
        CHECK(zeros == 2 * k);
    }
}

TEST(eig, balancing) {
    SWEEP (12) {
        dla_type type = draw_type();
        int64_t n = draw(3, 50);
        dense core = dense_random(type, n, n), scaled = dense_constant(n, n, 0),
              permuted = dense_constant(n, n, 0);
        dla_scalar *diagonal = case_memory(n, sizeof *diagonal);
        EACH (core, i, j) {
            AT(scaled, i, j) = AT(core, i, j) * ldexp(1, (int)(4 * (i % 7 - j % 7)));
            AT(permuted, i * 53 % n, j * 53 % n) = i <= j ? AT(core, i, j) : 0;
            diagonal[i] = AT(core, i, i);
        }
        avoid_lapack(draw(0, 2));
        check_spectrum(type, permuted, diagonal, 1e-300);
        dla_scalar *values = case_memory(n, sizeof *values);
        OK(dla_eig(place(NULL, type, scaled), values, NULL, NULL, NULL, NULL));
        CHECK_BELOW(spectrum_distance(n, values, check_schur(type, core, DLA_NO_REGION)),
                    1000 * (double)n * epsilon_of(type));

        double *beta = case_memory(n, sizeof *beta);
        OK(dla_eig_generalized(place(NULL, type, scaled), place(NULL, type, dense_identity(n)), values, beta,
                               NULL, NULL, NULL, NULL));
        for (int64_t i = 0; i < n; i++)
            values[i] /= beta[i];
        CHECK_BELOW(spectrum_distance(n, values, check_schur(type, core, DLA_NO_REGION)),
                    1000 * (double)n * epsilon_of(type));

        /* Scaling would make this symmetric, and spoil the vectors (Watkins, 2006). */
        dense spoilt = dense_constant(n, n, 0);
        EACH (spoilt, i, j)
            AT(spoilt, i, j) = i == j  ? (double)(i % 4) * (double)(sweep_case % 2)
                               : i < j ? AT(core, i, j)
                                       : (i == j + 1) * 0x1p-20;
        check_eig(type, spoilt, NULL, (dla_eig_options){0});
    }
}

/* A star's Laplacian has the eigenvalue 1 for all but two of its vertices, and ones have 0 for all but one.
 */
TEST(eig, multiple) {
    SWEEP (12) {
        dla_type type = draw_type();
        int64_t n = sweep_case < 2 ? 8 : draw(4, 40);
        dense a = dense_identity(n), b = dense_identity(n);
        for (int64_t i = 0; i < n; i++)
            AT(a, i, 0) = AT(a, 0, i) = i ? -1 : (double)n - 1;
        a = sweep_case % 3 == 2 ? dense_constant(n, n, 1) : a;
        avoid_lapack(draw(0, 2));
        dense x = check_eig(type, a, sweep_case % 2 ? &b : NULL, (dla_eig_options){0}).right;
        double *sizes = case_memory(n, sizeof *sizes);
        OK(dla_svd(place(NULL, DLA_C128, x), sizes, NULL, NULL));
        CHECK(sizes[n - 1] > 0.01);
    }
}

/* Only balancing finds the small roots, and it spoils the large ones' vectors. Twins have independent
 * vectors. */
TEST(eig, graded_roots) {
    SWEEP (12) {
        dla_type type = draw_type();
        int64_t bits = draw(1, 3), degree = type_is_single(type) ? 8 - bits : 24 - 4 * bits;
        int64_t twins = draw(1, 2), n = twins * degree;
        double *coefficients = case_memory(degree + 1, sizeof *coefficients);
        for (int64_t k = 0; k <= degree; k++)
            coefficients[k] = k == 0;
        for (int64_t k = 0; k < degree; k++)
            for (int64_t i = degree; i > 0; i--)
                coefficients[i] += ldexp(coefficients[i - 1], (int)(-bits * k));
        dense a = dense_constant(n, n, 0);
        EACH (a, i, j)
            if (i / degree == j / degree)
                AT(a, i, j) = i % degree == 0 ? -coefficients[j % degree + 1] : i == j + 1;
        avoid_lapack(draw(0, 2));
        eigensystem e = check_eig(type, dense_rounded(type, a), NULL, (dla_eig_options){0});
        for (int64_t i = 0; i < n; i++)
            CHECK_BELOW(cabs(e.alpha[i] * ldexp(1, (int)(bits * (i / twins))) + 1), sqrt(epsilon_of(type)));
        dense overlaps = dense_product(dense_op(DLA_CONJ_TRANS, e.right), e.right);
        for (int64_t i = 0; i < n && twins == 2 && !type_is_single(type); i += 2)
            CHECK_BELOW(cabs(AT(overlaps, i, i + 1)), 1 - 1e-10);
    }
}

TEST_ON(eig, public_matrices, 2, 4) {
    const char *names[] = {"west0067", "gent113",       "Ragusa16", "west0479",
                           "olm500",   "qc324_from_rb", "young1c"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char path[80];
        snprintf(path, sizeof path, "collection/%s.mtx", names[i]);
        dla_matrix *a = read_public(path);
        int64_t n = dla_matrix_rows(a);
        if (n < 600)
            check_schur(dla_matrix_type(a), values_of(a), DLA_NO_REGION);
        check_eig(dla_matrix_type(a), values_of(a), NULL,
                  (dla_eig_options){.descending = true, .count = min64(n, 12)});
    }
}

BRIEF_TEST(eig, selection_costs_in_proportion) {
    int64_t n = 320, counts[] = {1, n / 8, n};
    dla_matrix *a = place(NULL, DLA_C128, dense_random(DLA_C128, n, n)), *v = place_unset(DLA_C128, n, n);
    double flops[3];
    take_flops();
    for (int i = 0; i < 3; i++) {
        OK(dla_eig(a, NULL, NULL, v, NULL, &(dla_eig_options){.count = counts[i]}));
        flops[i] = take_flops();
    }
    CHECK(flops[1] > flops[0]);
    CHECK_BELOW((flops[1] - flops[0]) / (flops[2] - flops[0]), 0.3);
}

TEST(eig, refusals) {
    dense values = dense_random(DLA_F64, 6, 6);
    dla_matrix *a = place(NULL, DLA_F64, values), *v = place_unset(DLA_C128, 6, 2);
    FAILS(dla_eig(a, NULL, NULL, place_unset(DLA_F64, 6, 6), NULL, NULL), DLA_ERR_ARGUMENT, "need DLA_C128");
    FAILS(dla_eig(a, NULL, NULL, v, NULL, NULL), DLA_ERR_ARGUMENT, "must be 6 x 6");
    FAILS(dla_eig(a, NULL, v, v, NULL, &(dla_eig_options){.count = 2}), DLA_ERR_ARGUMENT, "overlaps");
    FAILS(dla_eig(a, NULL, NULL, v, NULL, &(dla_eig_options){.first = 5, .count = 2}), DLA_ERR_ARGUMENT,
          "not among");
    FAILS(dla_eig(a, NULL, NULL, NULL, NULL, &(dla_eig_options){.first = 7}), DLA_ERR_ARGUMENT, "first is 7");
    FAILS(dla_eig(a, NULL, NULL, NULL, NULL, &(dla_eig_options){.target_real = 1}), DLA_ERR_ARGUMENT,
          "DLA_BY_DISTANCE");
    FAILS(dla_eig_generalized(a, NULL, NULL, NULL, NULL, NULL, NULL, NULL), DLA_ERR_ARGUMENT, "b is NULL");
    AT(values, 1, 4) = INFINITY;
    FAILS(dla_eig(place(NULL, DLA_F64, values), NULL, NULL, NULL, NULL, NULL), DLA_ERR_NOT_FINITE,
          "(1, 4) of a is infinite");
}
