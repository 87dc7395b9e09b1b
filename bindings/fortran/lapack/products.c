/* The BLAS. */
#include "lapack/drivers.h"

void dlaf_gemm(routine *r, const char *transa, const char *transb, int m, int n, int k, const void *alpha,
               void *a, int lda, void *b, int ldb, const void *beta, void *c, int ldc) {
    dla_op op_a = dlaf_check_op(r, 1, transa);
    dla_op op_b = dlaf_check_op(r, 2, transb);
    dlaf_check_size(r, 3, m);
    dlaf_check_size(r, 4, n);
    dlaf_check_size(r, 5, k);
    dla_scalar scale = dlaf_coefficient(r, 6, alpha);
    operand *left = dlaf_operand(r, 7, a, op_a ? k : m, op_a ? m : k, lda, false);
    operand *right = dlaf_operand(r, 9, b, op_b ? n : k, op_b ? k : n, ldb, false);
    dla_scalar weight = dlaf_coefficient(r, 11, beta);
    operand *product = dlaf_operand(r, 12, c, m, n, ldc, true);
    if (scale == 0 || m == 0 || n == 0)
        left->read_rows = right->read_rows = 0;
    if (weight == 0)
        product->read_rows = 0;
    if (dlaf_open(r))
        dlaf_step(r, dla_gemm(op_a, op_b, scale, left->matrix, right->matrix, weight, product->matrix));
}

void dlaf_trsm(routine *r, const char *side, const char *uplo, const char *transa, const char *diag, int m,
               int n, const void *alpha, void *a, int lda, void *b, int ldb) {
    bool from_right = dlaf_check_letter(r, 1, side, "LR");
    dla_triangle triangle = dlaf_check_triangle(r, 2, uplo);
    dla_op op = dlaf_check_op(r, 3, transa);
    bool unit = dlaf_check_letter(r, 4, diag, "NU");
    dlaf_check_size(r, 5, m);
    dlaf_check_size(r, 6, n);
    dla_scalar scale = dlaf_coefficient(r, 7, alpha);
    int order = from_right ? n : m;
    operand *matrix = dlaf_operand(r, 8, a, order, order, lda, false);
    matrix->triangle = triangle;
    matrix->has_unit_diagonal = unit;
    operand *sides = dlaf_operand(r, 10, b, m, n, ldb, true);
    bool is_trivial = scale == 0 || m == 0 || n == 0;
    if (is_trivial)
        matrix->read_rows = sides->read_rows = 0;
    if (dlaf_open(r))
        dlaf_step(r, is_trivial
                         ? dla_matrix_fill_constant(sides->matrix, 0)
                         : dla_trsm(from_right ? DLA_RIGHT : DLA_LEFT, triangle, op,
                                    unit ? DLA_UNIT : DLA_NON_UNIT, scale, matrix->matrix, sides->matrix));
}
