#include "support/bands.h"
#include "support/operands.h"

TEST(blas, asymmetry) {
    SWEEP (30) {
        dla_type type = draw_type();
        int64_t n = draw_size(40);
        dla_op op = draw(0, 1) ? DLA_TRANS : DLA_CONJ_TRANS;
        dense a = dense_random(type, n, n);
        int64_t lower = draw(0, n), upper = draw(0, 1) ? lower : draw(0, n);
        a = draw(0, 1) ? a : mirrored(DLA_LOWER, op, a);
        if (n > 0 && draw(0, 1))
            AT(a, draw(0, n - 1), draw(0, n - 1)) *= 2;
        double *sizes = case_memory(n, sizeof *sizes), big = ldexp(1, (int)(draw(0, 1) * draw(0, 100)));
        EACH (a, i, j) {
            AT(a, i, j) *= (i - j <= lower && j - i <= upper) * (i == 1 && j == 1 ? big : 1);
            sizes[i] = fmax(sizes[i], cabs(AT(a, i, j)));
            sizes[j] = fmax(sizes[j], cabs(AT(a, i, j)));
        }
        dense skew = dense_sum(1, a, -1, dense_op(op, a));
        double gap = 0, got = NAN;
        EACH (a, i, j)
            gap = fmax(gap, scalar_size(AT(skew, i, j)) / sqrt(sizes[i] * sizes[j]));
        dla_matrix *given = place(NULL, type, a), *band;
        OK(dla_band_from_dense(given, DLA_NARROWEST, DLA_NARROWEST, &band));
        OK(dla_asymmetry(op, sweep_case % 2 ? band : given, &got));
        dla_matrix_destroy(band);
        CHECK((got == 0) == (gap == 0) && fabs(got - gap) <= 8 * epsilon_of(type));
    }
    double got;
    dense huge = dense_constant(2, 2, 1e308);
    AT(huge, 0, 1) = -1e308;
    OK(dla_asymmetry(DLA_TRANS, place(NULL, DLA_F64, huge), &got));
    CHECK_BELOW(fabs(got - 2), 1e-14);
    FAILS(dla_asymmetry(DLA_TRANS, place(NULL, DLA_F64, dense_constant(2, 2, NAN)), &got), DLA_ERR_NOT_FINITE,
          "(0, 0)");
    FAILS(dla_asymmetry(DLA_NO_TRANS, place(NULL, DLA_F64, dense_identity(2)), &got), DLA_ERR_ARGUMENT, "op");
}
