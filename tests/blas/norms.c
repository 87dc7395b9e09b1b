#include "support/samples.h"
#include <lapacke.h>

TEST(blas, norms) {
    SWEEP (80) {
        dla_type type = draw_type();
        int64_t rows = draw_size(40);
        dense a = dense_random(type, rows, draw_size(40));
        double scale = pow(type_is_single(type) ? 1e30 : 1e300, (double)draw(-1, 1));
        a = dense_rounded(type, dense_sum(scale, a, 0, a));
        bool poisoned = a.rows && a.cols && !draw(0, 4);
        if (poisoned)
            a.entries[draw(0, a.rows * a.cols - 1)] = NAN;
        dla_matrix *placed = place(NULL, type, a);
        for (int kind = DLA_NORM_ONE; kind <= DLA_NORM_MAX; kind++) {
            double got;
            OK(dla_norm((dla_norm_kind)kind, placed, &got));
            double expected =
                LAPACKE_zlange_work(LAPACK_COL_MAJOR, " OIFM"[kind], (int)a.rows, (int)a.cols, a.entries,
                                    (int)max64(1, a.rows), case_memory(a.rows, sizeof(double)));
            CHECK(poisoned ? isnan(got) : fabs(got - expected) <= THRESHOLD * epsilon_of(type) * expected);
        }
    }
}
