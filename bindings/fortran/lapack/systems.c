/* Square systems. */
#include "lapack/drivers.h"
#include "lapack/sytrf.h"
#include "ops/factor/sytrf.h"

static dla_factors *factor(routine *r, const operand *a, dla_method method,
                           const dla_factor_options *options) {
    dla_factors *factors = NULL;
    dlaf_step_on(r, a, dla_factor(a->matrix, method, options, &factors));
    return factors;
}

static dla_factors *factor_lu(routine *r, const operand *a, int *ipiv) {
    dla_factors *lu = factor(r, a, DLA_LU, NULL);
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
    if (dlaf_open(r) && dlaf_check_finite(r, sides))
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
    dla_op op = dlaf_check_op(r, 1, trans);
    dlaf_check_size(r, 2, n);
    dlaf_check_size(r, 3, nrhs);
    operand *matrix = dlaf_operand(r, 4, a, n, n, lda, false);
    const int *pivots = dlaf_pivot_list(r, 6, ipiv, n, false);
    operand *sides = dlaf_operand(r, 7, b, n, nrhs, ldb, true);
    if (dlaf_open(r) && dlaf_check_finite(r, sides))
        solve_and_destroy(r, wrap(r, matrix, DLA_LU, NULL, pivots), op, sides);
}

static void solve_definite(routine *r, bool factored, const char *uplo, int n, int nrhs, void *a, int lda,
                           void *b, int ldb) {
    dla_factor_options options = {.triangle = dlaf_check_triangle(r, 1, uplo)};
    dlaf_check_size(r, 2, n);
    dlaf_check_size(r, 3, nrhs);
    operand *matrix = dlaf_operand(r, 4, a, n, n, lda, !factored);
    read_as_hermitian(r, matrix, options.triangle);
    matrix->is_hermitian &= !factored;
    operand *sides = dlaf_operand(r, 6, b, n, nrhs, ldb, true);
    if (!dlaf_open(r) || !dlaf_check_finite(r, sides))
        return;
    dla_factors *factors =
        factored ? wrap(r, matrix, DLA_CHOLESKY, &options, NULL) : factor(r, matrix, DLA_CHOLESKY, &options);
    solve_and_destroy(r, factors, DLA_NO_TRANS, sides);
}

void dlaf_posv(routine *r, const char *uplo, int n, int nrhs, void *a, int lda, void *b, int ldb) {
    solve_definite(r, false, uplo, n, nrhs, a, lda, b, ldb);
}

void dlaf_potrs(routine *r, const char *uplo, int n, int nrhs, void *a, int lda, void *b, int ldb) {
    solve_definite(r, true, uplo, n, nrhs, a, lda, b, ldb);
}

void dlaf_potrf(routine *r, const char *uplo, int n, void *a, int lda) {
    dla_factor_options options = {.triangle = dlaf_check_triangle(r, 1, uplo)};
    dlaf_check_size(r, 2, n);
    operand *matrix = dlaf_operand(r, 3, a, n, n, lda, true);
    read_as_hermitian(r, matrix, options.triangle);
    if (dlaf_open(r))
        dla_factors_destroy(factor(r, matrix, DLA_CHOLESKY, &options));
}

void dlaf_getri(routine *r, int n, void *a, int lda, void *ipiv, room work) {
    dlaf_check_size(r, 1, n);
    r->is_query = work.length == -1;
    operand *matrix = dlaf_operand(r, 2, a, n, n, lda, true);
    const int *pivots = dlaf_pivot_list(r, 4, ipiv, r->is_query ? 0 : n, false);
    dlaf_workspace(r, 5, work.array, r->type, work.length);
    if (!dlaf_open(r) || !dlaf_check_finite(r, matrix))
        return;
    dla_factors *lu = wrap(r, matrix, DLA_LU, NULL, pivots);
    if (routine_ok(r))
        dlaf_step(r, dla_inverse(lu, matrix->matrix));
    dla_factors_destroy(lu);
}

void dlaf_sysv(routine *r, dla_method method, const char *uplo, int n, int nrhs, void *a, int lda, void *ipiv,
               void *b, int ldb, room work) {
    dla_factor_options options = {.triangle = dlaf_check_triangle(r, 1, uplo)};
    dlaf_check_size(r, 2, n);
    dlaf_check_size(r, 3, nrhs);
    r->is_query = work.length == -1;
    operand *matrix = dlaf_operand(r, 4, a, n, n, lda, true);
    read_as_hermitian(r, matrix, options.triangle);
    matrix->is_hermitian &= method == DLA_LDLH;
    int *pivots = dlaf_pivot_list(r, 6, ipiv, r->is_query ? 0 : n, true);
    operand *sides = dlaf_operand(r, 7, b, n, nrhs, ldb, true);
    dlaf_workspace(r, 9, work.array, r->type, work.length);
    void *beside = dlaf_temporary(&r->twin, r->is_query ? 0 : n, sizeof(dla_scalar));
    if (!dlaf_open(r) || !dlaf_check_finite(r, sides))
        return;
    dla_factors *ldl = NULL;
    if (dlaf_step_on(r, matrix, dlai_factor_as_sytrf(matrix->matrix, method, &options, &ldl)))
        dlaf_step(r, dla_solve(ldl, DLA_NO_TRANS, sides->matrix, sides->matrix));
    if (ldl) {
        dlaf_step(r, dla_factors_unwrap(ldl, DLA_AS_LAPACK, pivots, beside));
        dlaf_step(r, dlaf_store_as_sytrf(matrix->matrix, options.triangle, pivots, beside));
    }
    dla_factors_destroy(ldl);
}
