#include "core/settings.h"
#include "ops/schur/checks.h"
#include "support/operands.h"

static dla_region draw_region(void) {
    return draw(0, 1) ? DLA_NO_REGION : (dla_region)draw(DLA_LEFT_HALF_PLANE, DLA_OUTSIDE_UNIT_CIRCLE);
}

TEST(schur, sweep) {
    SWEEP (40) {
        dla_type type = draw_type();
        avoid_lapack(draw(0, 2));
        check_schur(type, at_any_magnitude(type, draw_general(type, draw_size(90))), DLA_NO_REGION);
    }
}

TEST(schur, regions) {
    SWEEP (20) {
        dla_type type = draw_type();
        int64_t n = draw_size(80);
        avoid_lapack(draw(0, 2));
        check_schur(type,
                    dense_rounded(type, dense_scaled(2 / sqrt((double)n + 1), dense_random(type, n, n))),
                    (dla_region)draw(DLA_LEFT_HALF_PLANE, DLA_OUTSIDE_UNIT_CIRCLE));
    }
}

TEST(schur, pencils) {
    SWEEP (40) {
        dla_type type = draw_type();
        int64_t n = draw_size(70);
        dense a, b;
        draw_pencil(type, n, &a, &b);
        avoid_lapack(draw(0, 2));
        check_qz(type, at_any_magnitude(type, a), b, DLA_NO_REGION, case_memory(n, sizeof(dla_scalar)),
                 case_memory(n, sizeof(double)));
    }
}

TEST(schur, pencil_regions) {
    SWEEP (16) {
        dla_type type = draw_type();
        int64_t n = draw_size(60);
        avoid_lapack(draw(0, 2));
        CHECK(check_qz(type, dense_random(type, n, n), dense_random(type, n, n), draw_region(),
                       case_memory(n, sizeof(dla_scalar)), case_memory(n, sizeof(double))) == DLA_OK);
    }
}

/* Without passes, all is left to the rotations, and the infinite eigenvalues to the iteration. */
BRIEF_TEST(schur, rotations) {
    SWEEP (16) {
        dla_type type = draw_type();
        int64_t n = draw_size(50);
        dense a, b;
        draw_pencil(type, n, &a, &b);
        dlai_tuning.triangular_passes = draw(0, 1);
        avoid_lapack(true);
        check_qz(type, a, b, DLA_NO_REGION, case_memory(n, sizeof(dla_scalar)),
                 case_memory(n, sizeof(double)));
    }
}

/* Each result alone is what it is with all the others. */
TEST(schur, fewer_results) {
    SWEEP (12) {
        dla_type type = draw_type();
        int64_t n = draw_size(70);
        dense a = dense_random(type, n, n),
              b = dense_sum(1, dense_random(type, n, n), (double)n + 1, dense_identity(n));
        avoid_lapack(draw(0, 2));
        dla_scalar *all = check_schur(type, a, DLA_NO_REGION), *alone = case_memory(n, sizeof *alone);
        double limit = 1000 * (double)(n + 1) * epsilon_of(type), *beta = case_memory(n, sizeof *beta);
        OK(dla_schur(place(NULL, type, a), draw(0, 1) ? place_unset(type, n, n) : NULL, NULL, alone, NULL,
                     NULL));
        CHECK_BELOW(spectrum_distance(n, alone, all), limit);
        dla_matrix *z = draw(0, 1) ? place_unset(type, n, n) : NULL;
        OK(dla_qz(place(NULL, type, dense_rounded(type, dense_product(b, a))),
                  place(NULL, type, dense_rounded(type, b)), NULL, NULL, NULL, z, alone, beta, NULL, NULL));
        for (int64_t i = 0; i < n; i++)
            alone[i] /= beta[i];
        CHECK_BELOW(spectrum_distance(n, alone, all), limit);
        CHECK(!z || orthogonality(type, values_of(z), values_of(z)) < THRESHOLD);
    }
}

TEST(schur, reorder) {
    SWEEP (24) {
        dla_type type = draw_type();
        int64_t n = draw_size(70), leading, count = 0;
        int *selected = case_memory(n, sizeof *selected);
        bool pencil = draw(0, 1);
        dense a = dense_random(type, n, n), b = dense_random(type, n, n);
        dense null = dense_constant(n, draw(0, 1) * n / 3, 0);
        EACH (null, i, j)
            AT(b, i, j) = 0;
        dla_matrix *s = place(NULL, type, a), *t = place(NULL, type, b), *q = place_unset(type, n, n),
                   *z = place_unset(type, n, n);
        dla_scalar *alpha = case_memory(n, sizeof *alpha), *expected = case_memory(n, sizeof *alpha);
        double *beta = case_memory(n, sizeof *beta);
        /* The infinite ones sink, to be raised again. */
        dla_schur_options first = {.region = null.cols > 0 ? DLA_INSIDE_UNIT_CIRCLE : DLA_NO_REGION};
        OK(pencil ? dla_qz(s, t, s, t, q, z, alpha, beta, &first, NULL)
                  : dla_schur(s, s, z, alpha, NULL, NULL));
        for (int64_t i = 0, odds = draw(1, 4); i < n; i++)
            selected[i] = draw(0, odds) == 0 ? (int)draw(-2, 2) : 0;
        for (int64_t i = 0; i < n; i++) {
            int64_t partner = type_is_complex(type) ? i : i + (cimag(alpha[i]) > 0) - (cimag(alpha[i]) < 0);
            if (selected[i] || selected[partner])
                expected[count++] = pencil ? alpha[i] / beta[i] : alpha[i];
        }
        OK(pencil ? dla_qz_reorder(s, t, q, z, selected, alpha, beta, &leading)
                  : dla_schur_reorder(s, z, selected, alpha, &leading));
        CHECK(leading == count);
        check_form(type, a, values_of(pencil ? q : z), values_of(s), values_of(z), true);
        if (pencil)
            check_form(type, b, values_of(q), values_of(t), values_of(z), false);
        for (int64_t i = 0; i < count; i++) {
            if (!scalar_is_finite(expected[i]))
                CHECK(beta[i] == 0);
            else
                CHECK_BELOW(cabs((pencil ? alpha[i] / beta[i] : alpha[i]) - expected[i]) /
                                (1 + pow(cabs(expected[i]), 2)),
                            1000 * epsilon_of(type));
        }
    }
}

/* With the windows that programs get. */
TEST_ON(schur, default_sizes, 2, 4) {
    for (dla_type type = DLA_F32; type <= DLA_C128; type++) {
        int64_t n = 200 + draw(0, 30);
        dense a = dense_random(type, n, n), b = dense_random(type, n, n);
        avoid_lapack(true);
        check_schur(type, a, DLA_LEFT_HALF_PLANE);
        if (!type_is_single(type))
            CHECK(check_qz(type, a, b, DLA_INSIDE_UNIT_CIRCLE, case_memory(n, sizeof(dla_scalar)),
                           case_memory(n, sizeof(double))) == DLA_OK);
    }
}

TEST(schur, refusals) {
    dense a = dense_random(DLA_F64, 9, 9), bad = dense_op(DLA_NO_TRANS, a);
    AT(bad, 6, 2) = NAN;
    dla_matrix *good = place(NULL, DLA_F64, a), *t = place(NULL, DLA_F64, a),
               *broken = place(NULL, DLA_F64, bad);
    int selected[9] = {0};
    FAILS(dla_schur(broken, t, NULL, NULL, NULL, NULL), DLA_ERR_NOT_FINITE, "(6, 2) of a is NaN");
    FAILS(dla_qz(good, broken, t, NULL, NULL, NULL, NULL, NULL, NULL, NULL), DLA_ERR_NOT_FINITE,
          "(6, 2) of b");
    CHECK(dla_error_row() == 6 && dla_error_col() == 2);
    FAILS(dla_schur(good, t, t, NULL, NULL, NULL), DLA_ERR_ARGUMENT, "z overlaps form");
    FAILS(dla_schur(place_unset(DLA_F64, 3, 2), NULL, NULL, NULL, NULL, NULL), DLA_ERR_ARGUMENT, "square");
    FAILS(dla_schur(good, place_unset(DLA_F64, 8, 8), NULL, NULL, NULL, NULL), DLA_ERR_ARGUMENT,
          "must be 9 x 9");
    FAILS(dla_schur(good, t, NULL, NULL, &(dla_schur_options){.region = 5}, NULL), DLA_ERR_ARGUMENT,
          "region");
    FAILS(dla_schur_reorder(t, NULL, selected, NULL, NULL), DLA_ERR_ARGUMENT, "not a Schur form");
    FAILS(dla_schur_reorder(t, NULL, NULL, NULL, NULL), DLA_ERR_ARGUMENT, "selected is NULL");
    dense hessenberg = dense_of(3, (double[]){1, 2, 3, 4, 5, 6, 0, 7, 8});
    FAILS(dla_schur_reorder(place(NULL, DLA_F64, hessenberg), NULL, selected, NULL, NULL), DLA_ERR_ARGUMENT,
          "(2, 1)");
    FAILS(dla_schur(place(NULL, DLA_F64, dense_constant(9, 9, 1e308)), t, NULL, NULL, NULL, NULL),
          DLA_ERR_RANGE, "overflows");
    if (world_size() > 1)
        FAILS(dla_schur(good, world_rank() ? t : NULL, NULL, NULL, NULL, NULL), DLA_ERR_ARGUMENT,
              "differs between ranks");
    CHECK(dense_equal(values_of(t), a));
}

TEST(schur, no_convergence) {
    dense a = dense_random(DLA_F64, 200, 200);
    dla_matrix *t = place(NULL, DLA_F64, a);
    tuning usual = dlai_tuning;
    dlai_tuning.schur_patience = 1;
    avoid_lapack(true);
    FAILS(dla_schur(t, t, NULL, NULL, NULL, NULL), DLA_ERR_NO_CONVERGENCE, "QR iteration did not converge");
    FAILS(
        dla_eig_generalized(t, place(NULL, DLA_F64, dense_identity(200)), NULL, NULL, NULL, NULL, NULL, NULL),
        DLA_ERR_NO_CONVERGENCE, "QZ");
    CHECK(dense_equal(values_of(t), a));
    dlai_tuning = usual;
}
