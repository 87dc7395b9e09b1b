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
        EACH (a, i, j)
            AT(a, i, j) *= i - j <= lower && j - i <= upper;
        dense skew = dense_sum(1, a, -1, dense_op(op, a));
        double gap = 0, size = DBL_MIN, got = NAN;
        EACH (a, i, j) {
            gap = fmax(gap, scalar_size(AT(skew, i, j)));
            size = fmax(size, cabs(AT(a, i, j)));
        }
        dla_matrix *given = place(NULL, type, a), *band;
        OK(dla_band_from_dense(given, DLA_NARROWEST, DLA_NARROWEST, &band));
        OK(dla_asymmetry(op, sweep_case % 2 ? band : given, &got));
        dla_matrix_destroy(band);
        CHECK(fabs(got - gap / size) <= 4 * epsilon_of(type) * gap / size);
    }
    double got;
    FAILS(dla_asymmetry(DLA_TRANS, place(NULL, DLA_F64, dense_constant(2, 2, NAN)), &got), DLA_ERR_NOT_FINITE,
          "(0, 0)");
    FAILS(dla_asymmetry(DLA_NO_TRANS, place(NULL, DLA_F64, dense_identity(2)), &got), DLA_ERR_ARGUMENT, "op");
}
