#include "bench.h"

#include <float.h>

bool is_complex(dla_type type) {
    return type == DLA_C64 || type == DLA_C128;
}

double epsilon_of(dla_type type) {
    return type == DLA_F32 || type == DLA_C64 ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
}

double norm_of(const dla_matrix *a) {
    double norm;
    must(dla_norm(DLA_NORM_ONE, a, &norm));
    return norm;
}

double solve_residual(dla_op op, const dla_matrix *a, const dla_matrix *x, dla_matrix *b) {
    must(dla_gemm(op, DLA_NO_TRANS, -1, a, x, 1, b));
    double scale = norm_of(a) * norm_of(x) * (double)dla_matrix_rows(x) * epsilon_of(dla_matrix_type(a));
    return norm_of(b) / scale;
}
