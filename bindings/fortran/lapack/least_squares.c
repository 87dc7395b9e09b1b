/* QR factors, and least squares. */
#include "lapack/drivers.h"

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
    dla_factors *qr = NULL;
    dlaf_step_on(r, &r->operands[0], dla_factor(tall, DLA_QR, NULL, &qr));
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
               room work) {
    bool adjoint = dlaf_check_letter(r, 1, trans, routine_is_real(r) ? "NT" : "NC");
    dlaf_check_size(r, 2, m);
    dlaf_check_size(r, 3, n);
    dlaf_check_size(r, 4, nrhs);
    r->is_query = work.length == -1;
    operand *matrix = dlaf_operand(r, 5, a, m, n, lda, true);
    operand *sides = dlaf_operand(r, 7, b, m > n ? m : n, nrhs, ldb, true);
    sides->read_rows = adjoint ? n : m;
    dlaf_workspace(r, 9, work.array, r->type, work.length);
    if (!dlaf_open(r))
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

void dlaf_geqrf(routine *r, int m, int n, void *a, int lda, void *tau, room work) {
    dlaf_check_size(r, 1, m);
    dlaf_check_size(r, 2, n);
    r->is_query = work.length == -1;
    operand *matrix = dlaf_operand(r, 3, a, m, n, lda, true);
    void *scalars = dlaf_result_list(r, 5, tau, r->type, m < n ? m : n);
    dlaf_workspace(r, 6, work.array, r->type, work.length);
    dla_factors *qr = NULL;
    if (dlaf_open(r) && dlaf_step_on(r, matrix, dla_factor(matrix->matrix, DLA_QR, NULL, &qr)))
        dlaf_step(r, dla_factors_unwrap(qr, DLA_AS_LAPACK, NULL, scalars));
    dla_factors_destroy(qr);
}
