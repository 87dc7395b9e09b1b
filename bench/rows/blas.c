/* Products and triangular solves. Each result is checked on a random vector. */
#include "scalapack.h"

typedef void product_routine(const char *op_a, const char *op_b, const int *m, const int *n, const int *k,
                             const void *alpha, MATRIX_PARAMETERS, MATRIX_PARAMETERS, const void *beta,
                             MATRIX_PARAMETERS);
product_routine ALL_TYPES(gemm);
void pdgemv_(const char *op, const int *m, const int *n, const double *alpha, MATRIX_PARAMETERS,
             MATRIX_PARAMETERS, const int *x_step, const double *beta, MATRIX_PARAMETERS, const int *y_step);
void pdsyrk_(const char *part, const char *op, const int *n, const int *k, const double *alpha,
             MATRIX_PARAMETERS, const double *beta, MATRIX_PARAMETERS);
void pdsymm_(const char *side, const char *part, const int *m, const int *n, const double *alpha,
             MATRIX_PARAMETERS, MATRIX_PARAMETERS, const double *beta, MATRIX_PARAMETERS);
typedef void triangular_routine(const char *side, const char *part, const char *op, const char *diagonal,
                                const int *m, const int *n, const void *alpha, MATRIX_PARAMETERS,
                                MATRIX_PARAMETERS);
triangular_routine ALL_TYPES(trsm), ALL_TYPES(trmm);
void pdtran_(const int *m, const int *n, const double *alpha, MATRIX_PARAMETERS, const double *beta,
             MATRIX_PARAMETERS);

enum { TRANSPOSE_A = 1, TRANSPOSE_B = 2, FOX = 4, SOLVE = 8, SUMMA = 16, REPLICATED = 32 };

static const double ONE[2] = {1}, ZERO[2];

/* Real or complex, in the row's precision. */
static const void *one_for(const trial *t) {
    static const float single[2] = {1};
    return t->row->type == DLA_F32 || t->row->type == DLA_C64 ? (const void *)single : ONE;
}

static dla_op op_for(const trial *t, int flag) {
    return t->row->variant & flag ? DLA_TRANS : DLA_NO_TRANS;
}

static const char *letter_for(const trial *t, int flag) {
    return t->row->variant & flag ? "T" : "N";
}

static double product_flops(const trial *t) {
    return 2 * (double)t->m * (double)t->n * (double)t->k;
}

static double triangle_flops(const trial *t) {
    return product_flops(t) / 2;
}

/* By another algorithm than the one that is timed. */
static dla_matrix *times(trial *t, dla_op op, const dla_matrix *a, const dla_matrix *x) {
    dla_matrix *y = trial_matrix(t, op == DLA_NO_TRANS ? dla_matrix_rows(a) : dla_matrix_cols(a), 1, 0);
    must(dla_gemm_using(t->n < 100 ? DLA_ALGORITHM_SUMMA : DLA_ALGORITHM_AUTO, op, DLA_NO_TRANS, 1, a, x, 0,
                        y));
    return y;
}

/* Of C = op(A) op(B). */
static double product_residual(trial *t, dla_op op_a, const dla_matrix *a, dla_op op_b, const dla_matrix *b,
                               const dla_matrix *c) {
    const dla_matrix *x = trial_matrix(t, dla_matrix_cols(c), 1, 9);
    return solve_residual(op_a, a, times(t, op_b, b, x), times(t, DLA_NO_TRANS, c, x));
}

static dla_matrix *operand_for(trial *t, int flag, int64_t rows, int64_t cols) {
    return t->row->variant & flag ? trial_matrix(t, cols, rows, (uint64_t)flag)
                                  : trial_matrix(t, rows, cols, (uint64_t)flag);
}

static void prepare_product(trial *t) {
    t->a = operand_for(t, TRANSPOSE_A, t->m, t->k);
    t->b = operand_for(t, TRANSPOSE_B, t->k, t->n);
    t->c = trial_matrix(t, t->m, t->n, 0);
}

static dla_algorithm algorithm_of(const trial *t) {
    int variant = t->row->variant;
    return variant & FOX          ? DLA_ALGORITHM_FOX
           : variant & SUMMA      ? DLA_ALGORITHM_SUMMA
           : variant & REPLICATED ? DLA_ALGORITHM_REPLICATED
                                  : DLA_ALGORITHM_AUTO;
}

static void gemm(trial *t) {
    if (t->is_peer)
        FOR_TYPE(t, gemm)
    (letter_for(t, TRANSPOSE_A), letter_for(t, TRANSPOSE_B), BY_REFERENCE(t->m), BY_REFERENCE(t->n),
     BY_REFERENCE(t->k), one_for(t), WHOLE(t->a), WHOLE(t->b), ZERO, WHOLE(t->c));
    else must(dla_gemm_using(algorithm_of(t), op_for(t, TRANSPOSE_A), op_for(t, TRANSPOSE_B), 1, t->a, t->b,
                             0, t->c));
}

static double check_product(trial *t) {
    return product_residual(t, op_for(t, TRANSPOSE_A), t->a, op_for(t, TRANSPOSE_B), t->b, t->c);
}

static void prepare_gemv(trial *t) {
    t->n = 1;
    prepare_product(t);
}

static void gemv(trial *t) {
    if (t->is_peer) {
        pdgemv_(letter_for(t, TRANSPOSE_A), BY_REFERENCE(t->m), BY_REFERENCE(t->k), ONE, WHOLE(t->a),
                WHOLE(t->b), BY_REFERENCE(1), ZERO, WHOLE(t->c), BY_REFERENCE(1));
        return;
    }
    dla_vector *x, *y;
    must(dla_matrix_view_col(t->b, 0, &x));
    must(dla_matrix_view_col(t->c, 0, &y));
    must(dla_gemv(op_for(t, TRANSPOSE_A), 1, t->a, x, 0, y));
    dla_vector_destroy(x);
    dla_vector_destroy(y);
}

static void symm(trial *t) {
    if (t->is_peer)
        pdsymm_("L", "L", BY_REFERENCE(t->m), BY_REFERENCE(t->n), ONE, WHOLE(t->a), WHOLE(t->b), ZERO,
                WHOLE(t->c));
    else
        must(dla_symm(DLA_LEFT, DLA_LOWER, 1, t->a, t->b, 0, t->c));
}

static double check_symm(trial *t) {
    must(dla_mirror_triangle(DLA_LOWER, DLA_TRANS, t->a));
    return check_product(t);
}

static void prepare_pair(trial *t) {
    t->a = trial_matrix(t, t->n, t->n, 1);
    t->c = trial_matrix(t, t->n, t->n, 2);
}

static void syrk(trial *t) {
    if (t->is_peer)
        pdsyrk_("L", "N", BY_REFERENCE(t->n), BY_REFERENCE(t->n), ONE, WHOLE(t->a), ZERO, WHOLE(t->c));
    else
        must(dla_syrk(DLA_LOWER, DLA_NO_TRANS, 1, t->a, 0, t->c));
}

static double check_syrk(trial *t) {
    must(dla_mirror_triangle(DLA_LOWER, DLA_TRANS, t->c));
    return product_residual(t, DLA_NO_TRANS, t->a, DLA_TRANS, t->a, t->c);
}

static void prepare_triangle(trial *t) {
    prepare_pair(t);
    must(dla_shift_diagonal((double)t->n, t->a));
}

static void apply_triangle(trial *t) {
    bool solving = t->row->variant & SOLVE;
    if (t->is_peer)
        (solving ? FOR_TYPE(t, trsm) : FOR_TYPE(t, trmm))(
            "L", "L", "N", "N", BY_REFERENCE(t->n), BY_REFERENCE(t->n), one_for(t), WHOLE(t->a), WHOLE(t->c));
    else
        must((solving ? dla_trsm : dla_trmm)(DLA_LEFT, DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, 1, t->a, t->c));
}

static double check_triangle(trial *t) {
    bool solving = t->row->variant & SOLVE;
    const dla_matrix *before = trial_matrix(t, t->n, t->n, 2);
    must(dla_keep_triangle(DLA_LOWER, t->a));
    return product_residual(t, DLA_NO_TRANS, t->a, DLA_NO_TRANS, solving ? t->c : before,
                            solving ? before : t->c);
}

static void transpose(trial *t) {
    if (t->is_peer)
        pdtran_(BY_REFERENCE(t->n), BY_REFERENCE(t->n), ONE, WHOLE(t->a), ZERO, WHOLE(t->c));
    else
        must(dla_transpose(DLA_TRANS, t->a, t->c));
}

static double check_transpose(trial *t) {
    const dla_matrix *x = trial_matrix(t, t->n, 1, 9);
    return solve_residual(DLA_TRANS, t->a, x, times(t, DLA_NO_TRANS, t->c, x));
}

#define CUBE .m = 4000, .n = 4000, .k = 4000
#define STEPS(preparing, running, checking)                                                                  \
    .prepare = (preparing), .run = (running), .run_peer = (running), .residual = (checking)
#define GEMM .flops = product_flops, STEPS(prepare_product, gemm, check_product)
#define GEMV .flops = product_flops, STEPS(prepare_gemv, gemv, check_product)
#define TRIANGULAR .flops = triangle_flops, STEPS(prepare_triangle, apply_triangle, check_triangle)

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"gemm", "p?gemm", DLA_F64, CUBE, .any_type = true, GEMM},
        {"gemm-tn", "pdgemm", DLA_F64, CUBE, .variant = TRANSPOSE_A, GEMM},
        {"gemm-nt", "pdgemm", DLA_F64, CUBE, .variant = TRANSPOSE_B, GEMM},
        {"gemm-tt", "pdgemm", DLA_F64, CUBE, .variant = TRANSPOSE_A | TRANSPOSE_B, GEMM},
        {"gemm-inner", "pdgemm", DLA_F64, .m = 256, .n = 256, .k = 200000, GEMM},
        {"gemm-inner-tn", "pdgemm", DLA_F64, .m = 256, .n = 256, .k = 200000, .variant = TRANSPOSE_A, GEMM},
        {"gemm-thin", "pdgemm", DLA_F64, .m = 8000, .n = 16, .k = 8000, GEMM},
        {"summa", "pdgemm", DLA_F64, CUBE, .variant = SUMMA, GEMM},
        {"replicated", "pdgemm", DLA_F64, CUBE, .variant = REPLICATED, GEMM},
        {"fox", "pdgemm", DLA_F64, CUBE, .variant = FOX, GEMM},
        {"fox-2x1", "pdgemm", DLA_F64, CUBE, .variant = FOX, .grid_rows = 2, GEMM},
        {"gemv", "pdgemv", DLA_F64, CUBE, GEMV},
        {"gemv-t", "pdgemv", DLA_F64, CUBE, .variant = TRANSPOSE_A, GEMV},
        {"symm", "pdsymm", DLA_F64, CUBE, .flops = product_flops, STEPS(prepare_product, symm, check_symm)},
        {"syrk", "pdsyrk", DLA_F64, CUBE, .flops = triangle_flops, STEPS(prepare_pair, syrk, check_syrk)},
        {"trmm", "p?trmm", DLA_F64, CUBE, .any_type = true, TRIANGULAR},
        {"trsm", "p?trsm", DLA_F64, CUBE, .any_type = true, .variant = SOLVE, TRIANGULAR},
        {"transpose", "pdtran", DLA_F64, .n = 4000, STEPS(prepare_pair, transpose, check_transpose)},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
