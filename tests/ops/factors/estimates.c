/* The distributed estimator takes the steps of LAPACK's. */
#include "support/bands.h"
#include "support/systems.h"
#include <lapacke.h>

static double lapack_estimate(dla_type type, dense m) {
    int n = (int)m.rows, wanted = 0, saved[3] = {0}, *signs = case_memory(n, sizeof *signs);
    double estimate = 0, *reals = case_memory(2 * m.rows, sizeof *reals);
    dense x = dense_constant(n, 1, 0), spare = dense_constant(n, 1, 0);
    for (;;) {
        if (type_is_complex(type)) {
            LAPACKE_zlacn2_work(n, spare.entries, x.entries, &estimate, &wanted, saved);
        } else {
            for (int i = 0; i < n; i++)
                reals[i] = creal(x.entries[i]);
            LAPACKE_dlacn2_work(n, reals + n, reals, signs, &estimate, &wanted, saved);
            for (int i = 0; i < n; i++)
                x.entries[i] = reals[i];
        }
        if (wanted == 0)
            return estimate;
        x = dense_product(dense_op(wanted == 1 ? DLA_NO_TRANS : DLA_CONJ_TRANS, m), x);
    }
}

static void check_estimate(dla_type type, dense a, dla_matrix *stored) {
    dla_factors *f = factored(stored, DLA_LU, 0);
    for (int by_rows = 0; by_rows < 2; by_rows++) {
        double rcond, norm = 1024;
        OK(dla_rcond(f, by_rows ? DLA_NORM_INF : DLA_NORM_ONE, norm, &rcond));
        double theirs =
            lapack_estimate(type, dense_op(by_rows ? DLA_CONJ_TRANS : DLA_NO_TRANS, dense_inverse(a)));
        CHECK_BELOW(fabs(rcond * norm * theirs - 1), 1e-8);
    }
}

/* The bands are wide, so that no sign is that of a rounding error. */
TEST(factors, estimates_as_lapack) {
    SWEEP (40) {
        dla_type type = draw(0, 1) ? DLA_F64 : DLA_C128;
        band_sample s = random_band(type, 1 + draw_size(90), draw(3, 6), draw(3, 6));
        check_estimate(type, s.values, draw(0, 1) ? place_band(NULL, s) : place(NULL, type, s.values));
    }
}

/* The climb stops at the first column of this inverse, and only the alternating vector sees the others. */
BRIEF_TEST(factors, estimate_by_alternating_vector) {
    dense a = dense_inverse((dense){3, 3, (dla_scalar[]){2, 1, 1, 1, 9, -8, 1, -8.5, 9}});
    CHECK(lapack_estimate(DLA_F64, dense_inverse(a)) > 8);
    check_estimate(DLA_F64, a, place(NULL, DLA_F64, a));
}
