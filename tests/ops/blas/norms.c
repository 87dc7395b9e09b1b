#include "support/operands.h"
#include <lapacke.h>

static void check_norm(dla_type type, dla_norm_kind kind, dense a, double got) {
    double expected =
        LAPACKE_zlange_work(LAPACK_COL_MAJOR, " OIFM"[kind], (int)a.rows, (int)a.cols, a.entries,
                            (int)max64(1, a.rows), case_memory(a.rows, sizeof(double)));
    CHECK(isnan(dense_norm(a)) ? isnan(got)
                               : fabs(got - expected) <= THRESHOLD * epsilon_of(type) * expected);
}

static void check_general(dla_type type, dla_norm_kind kind, dense a) {
    double got;
    OK(dla_norm(kind, place(NULL, type, a), &got));
    check_norm(type, kind, a, got);
}

static void check_symmetric(dla_type type, dla_norm_kind kind, dense a) {
    a = dense_part(a, 0, 0, min64(a.rows, a.cols), min64(a.rows, a.cols));
    dla_triangle part = draw_triangle();
    bool hermitian = draw(0, 1);
    double got;
    OK((hermitian ? dla_norm_hermitian
                  : dla_norm_symmetric)(kind, part, place(NULL, type, dense_triangle(a, part, NAN)), &got));
    check_norm(type, kind, mirrored(part, hermitian ? DLA_CONJ_TRANS : DLA_TRANS, a), got);
}

static void check_triangular(dla_type type, dla_norm_kind kind, dense a) {
    dla_triangle part = draw_triangle();
    bool unit = draw(0, 1);
    const dla_matrix *placed = place(NULL, type, dense_triangle(unit ? with_diagonal(a, NAN) : a, part, NAN));
    double got;
    OK(dla_norm_triangular(kind, part, unit ? DLA_UNIT : DLA_NON_UNIT, placed, &got));
    check_norm(type, kind, dense_triangle(unit ? with_diagonal(a, 1) : a, part, 0), got);
}

static void check_lines(dla_type type, dla_norm_kind kind, dense a) {
    bool rows = draw(0, 1);
    dla_vector *norms = place_vector(draw(0, 1)             ? type
                                     : type_is_single(type) ? DLA_F32
                                                            : DLA_F64,
                                     dense_constant(a.cols, 1, NAN));
    OK((rows ? dla_row_norms : dla_col_norms)(kind, place(NULL, type, rows ? dense_op(DLA_TRANS, a) : a),
                                              norms));
    dense got = column_of_vector(norms);
    for (int64_t j = 0; j < a.cols; j++)
        check_norm(type, kind, dense_part(a, 0, j, a.rows, 1), creal(got.entries[j]));
}

TEST(blas, norms) {
    static void (*const checks[])(dla_type, dla_norm_kind, dense) = {check_general, check_symmetric,
                                                                     check_triangular, check_lines};
    SWEEP (192) {
        dla_type type = draw_type();
        int64_t rows = draw_size(40);
        dense a = dense_random(type, rows, draw_size(40));
        double scale = pow(type_is_single(type) ? 1e30 : 1e300, (double)draw(-1, 1));
        a = dense_rounded(type, dense_sum(scale, a, 0, a));
        if (a.rows && a.cols && !draw(0, 4))
            a.entries[draw(0, a.rows * a.cols - 1)] = NAN;
        checks[sweep_case % 4](type, (dla_norm_kind)(DLA_NORM_ONE + sweep_case / 4 % 4), a);
    }
}
