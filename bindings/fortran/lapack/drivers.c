#include "lapack/drivers.h"

#include <math.h>

static dla_op check_op(routine *r, int position, const char *trans) {
    return (dla_op)dlaf_check_letter(r, position, trans, "NTC");
}

static dla_factor_options check_triangle(routine *r, const char *uplo) {
    return (dla_factor_options){.triangle = dlaf_check_letter(r, 1, uplo, "LU") ? DLA_UPPER : DLA_LOWER};
}

/* As in LAPACKE, an array that holds NaN is an illegal argument. */
static dla_factors *factor(routine *r, dla_matrix *a, dla_method method, const dla_factor_options *options) {
    dla_factors *factors = NULL;
    dlaf_step(r, dla_factor(a, method, options, &factors));
    if (r->twin.status == DLA_ERR_NOT_FINITE)
        r->info = -r->operands[0].position;
    return factors;
}

static dla_factors *factor_lu(routine *r, const operand *a, int *ipiv) {
    dla_factors *lu = factor(r, a->matrix, DLA_LU, NULL);
    if (lu)
        dlaf_step(r, dla_factors_unwrap(lu, DLA_AS_LAPACK, ipiv, NULL));
    return lu;
}

static dla_factors *wrap(routine *r, const operand *a, dla_method method, const dla_factor_options *options,
                         const int *ipiv) {
    dla_factors *factors = NULL;
    dlaf_step(r, dla_factors_wrap(a->matrix, method, options, DLA_AS_LAPACK, ipiv, NULL, -1, &factors));
    if (ipiv && r->twin.status == DLA_ERR_ARGUMENT)
        r->info = -(a->position + 2);
    return factors;
}

/* Before A is overwritten. */
static bool check_finite(routine *r, const operand *b) {
    double largest = 0;
    if (dlaf_step(r, dla_norm(DLA_NORM_MAX, b->matrix, &largest)) && !isfinite(largest))
        dlaf_refuse(r, b->position, "holds NaN or infinity");
    return routine_ok(r);
}

static void solve_and_destroy(routine *r, dla_factors *factors, dla_op op, const operand *b) {
    if (routine_ok(r))
        dlaf_step(r, dla_solve(factors, op, b->matrix, b->matrix));
    dla_factors_destroy(factors);
}

void dlaf_gesv(routine *r, int n, int nrhs, void *a, int lda, void *ipiv, void *b, int ldb) {
    dlaf_check_size(r, 1, n);
    dlaf_check_size(r, 2, nrhs);
    operand *matrix = dlaf_operand(r, 3, a, n, n, lda, true);
    int *pivots = dlaf_pivot_list(r, 5, ipiv, n, true);
    operand *sides = dlaf_operand(r, 6, b, n, nrhs, ldb, true);
    if (dlaf_open(r) && check_finite(r, sides))
        solve_and_destroy(r, factor_lu(r, matrix, pivots), DLA_NO_TRANS, sides);
}

void dlaf_getrf(routine *r, int m, int n, void *a, int lda, void *ipiv) {
    dlaf_check_size(r, 1, m);
    dlaf_check_size(r, 2, n);
    operand *matrix = dlaf_operand(r, 3, a, m, n, lda, true);
    int *pivots = dlaf_pivot_list(r, 5, ipiv, m < n ? m : n, true);
    if (dlaf_open(r))
        dla_factors_destroy(factor_lu(r, matrix, pivots));
}

void dlaf_getrs(routine *r, const char *trans, int n, int nrhs, void *a, int lda, void *ipiv, void *b,
                int ldb) {
    dla_op op = check_op(r, 1, trans);
    dlaf_check_size(r, 2, n);
    dlaf_check_size(r, 3, nrhs);
    operand *matrix = dlaf_operand(r, 4, a, n, n, lda, false);
    const int *pivots = dlaf_pivot_list(r, 6, ipiv, n, false);
    operand *sides = dlaf_operand(r, 7, b, n, nrhs, ldb, true);
    if (dlaf_open(r) && check_finite(r, sides))
        solve_and_destroy(r, wrap(r, matrix, DLA_LU, NULL, pivots), op, sides);
}

static void solve_definite(routine *r, bool factored, const char *uplo, int n, int nrhs, void *a, int lda,
                           void *b, int ldb) {
    dla_factor_options options = check_triangle(r, uplo);
    dlaf_check_size(r, 2, n);
    dlaf_check_size(r, 3, nrhs);
    operand *matrix = dlaf_operand(r, 4, a, n, n, lda, !factored);
    matrix->triangle = options.triangle;
    operand *sides = dlaf_operand(r, 6, b, n, nrhs, ldb, true);
    if (!dlaf_open(r) || !check_finite(r, sides))
        return;
    dla_factors *factors = factored ? wrap(r, matrix, DLA_CHOLESKY, &options, NULL)
                                    : factor(r, matrix->matrix, DLA_CHOLESKY, &options);
    solve_and_destroy(r, factors, DLA_NO_TRANS, sides);
}

void dlaf_posv(routine *r, const char *uplo, int n, int nrhs, void *a, int lda, void *b, int ldb) {
    solve_definite(r, false, uplo, n, nrhs, a, lda, b, ldb);
}

void dlaf_potrs(routine *r, const char *uplo, int n, int nrhs, void *a, int lda, void *b, int ldb) {
    solve_definite(r, true, uplo, n, nrhs, a, lda, b, ldb);
}

void dlaf_potrf(routine *r, const char *uplo, int n, void *a, int lda) {
    dla_factor_options options = check_triangle(r, uplo);
    dlaf_check_size(r, 2, n);
    operand *matrix = dlaf_operand(r, 3, a, n, n, lda, true);
    matrix->triangle = options.triangle;
    if (dlaf_open(r))
        dla_factors_destroy(factor(r, matrix->matrix, DLA_CHOLESKY, &options));
}

/* With T = Q R, minimizes |T X - B| or finds the shortest X with T^H X = B. It works in place, because
 * LAPACK leaves the residual's components in B below a least-squares solution. */
static void solve_tall(routine *r, dla_matrix *tall, bool adjoint, dla_matrix *b) {
    int64_t m = dla_matrix_rows(tall);
    int64_t n = dla_matrix_cols(tall);
    int64_t nrhs = dla_matrix_cols(b);
    dla_matrix *upper = NULL, *top = NULL, *rest = NULL;
    dlaf_step(r, dla_matrix_view(tall, 0, 0, n, n, &upper));
    dlaf_step(r, dla_matrix_view(b, 0, 0, n, nrhs, &top));
    dlaf_step(r, dla_matrix_view(b, n, 0, m - n, nrhs, &rest));
    dla_factors *qr = factor(r, tall, DLA_QR, NULL);
    if (qr && !adjoint && dlaf_step(r, dla_qr_apply_q(qr, DLA_LEFT, DLA_CONJ_TRANS, b)))
        dlaf_step(r, dla_trsm(DLA_LEFT, DLA_UPPER, DLA_NO_TRANS, DLA_NON_UNIT, 1, upper, top));
    if (qr && adjoint &&
        dlaf_step(r, dla_trsm(DLA_LEFT, DLA_UPPER, DLA_CONJ_TRANS, DLA_NON_UNIT, 1, upper, top)) &&
        dlaf_step(r, dla_matrix_fill_constant(rest, 0)))
        dlaf_step(r, dla_qr_apply_q(qr, DLA_LEFT, DLA_NO_TRANS, b));
    dla_factors_destroy(qr);
    dla_matrix_destroy(upper);
    dla_matrix_destroy(top);
    dla_matrix_destroy(rest);
}

/* LAPACK's LQ factors of A are the adjoint of the QR factors of A^H. */
static void solve_wide(routine *r, const operand *a, bool adjoint, dla_matrix *b) {
    dla_matrix *tall = NULL;
    if (dlaf_step(r, dla_matrix_create(r->grid, r->type, a->cols, a->rows, NULL, &tall)) &&
        dlaf_step(r, dla_transpose(DLA_CONJ_TRANS, a->matrix, tall)))
        solve_tall(r, tall, !adjoint, b);
    if (routine_ok(r) || r->info > 0)
        dlaf_step(r, dla_transpose(DLA_CONJ_TRANS, tall, a->matrix));
    dla_matrix_destroy(tall);
}

/* The first entry nearly always spares a pass over the matrix. */
static bool is_zero(routine *r, const operand *a) {
    dla_scalar first = 0;
    double largest = 0;
    if (a->rows > 0 && a->cols > 0 && dlaf_step(r, dla_matrix_get(a->matrix, 0, 0, &first)) && first == 0)
        dlaf_step(r, dla_norm(DLA_NORM_MAX, a->matrix, &largest));
    return first == 0 && largest == 0;
}

void dlaf_gels(routine *r, const char *trans, int m, int n, int nrhs, void *a, int lda, void *b, int ldb,
               void *work, int lwork) {
    bool adjoint = dlaf_check_letter(r, 1, trans, r->type == dlaf_real_type(r->type) ? "NT" : "NC");
    dlaf_check_size(r, 2, m);
    dlaf_check_size(r, 3, n);
    dlaf_check_size(r, 4, nrhs);
    r->is_query = lwork == -1;
    operand *matrix = dlaf_operand(r, 5, a, m, n, lda, !r->is_query);
    operand *sides = dlaf_operand(r, 7, b, m > n ? m : n, nrhs, ldb, !r->is_query);
    sides->read_rows = adjoint ? n : m;
    if (lwork < 1 && !r->is_query)
        dlaf_refuse(r, 10, "is below 1");
    else if ((work = dlaf_workspace(r, 9, work)))
        dlaf_set_element(r->type, work, 0, 1);
    if (r->is_query || !dlaf_open(r))
        return;
    bool is_trivial = nrhs == 0 || is_zero(r, matrix);
    if (!routine_ok(r))
        return;
    if (is_trivial)
        dlaf_step(r, dla_matrix_fill_constant(sides->matrix, 0));
    else if (m >= n)
        solve_tall(r, matrix->matrix, adjoint, sides->matrix);
    else
        solve_wide(r, matrix, adjoint, sides->matrix);
}

void dlaf_gemm(routine *r, const char *transa, const char *transb, int m, int n, int k, const void *alpha,
               void *a, int lda, void *b, int ldb, const void *beta, void *c, int ldc) {
    dla_op op_a = check_op(r, 1, transa);
    dla_op op_b = check_op(r, 2, transb);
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
