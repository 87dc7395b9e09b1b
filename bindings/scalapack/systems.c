/* LU, Cholesky, and the solves and inverses that follow from them. */
#include "request.h"

#include <stdlib.h>
#include <sys/param.h>

/* IPIV goes with the rows of the whole array, and counts within it. */
typedef struct held_pivots {
    int *first;
    int count, offset;
} held_pivots;

static held_pivots pivots_of(const operand *a, int *pivots) {
    axis rows = a->axes[ROWS];
    int skipped = held_before(rows, rows.start);
    int end = rows.start + MIN(rows.count, a->axes[COLS].count);
    return (held_pivots){pivots + skipped, held_before(rows, end) - skipped, rows.start};
}

/* Returns INFO. There are no factors if the matrix is not finite. */
static int factor_lu(const operand *a, int *pivots, dla_factors **factors) {
    dla_status status = dla_factor(a->matrix, DLA_LU, NULL, factors);
    int info = status == DLA_ERR_SINGULAR ? failed_order() : 0;
    held_pivots held = pivots_of(a, pivots);
    if (*factors)
        require(dla_factors_unwrap(*factors, DLA_AS_SCALAPACK, held.first, NULL));
    else
        spoil_unless(status, BOTH_TRIANGLES, a->matrix);
    for (int i = 0; i < held.count; i++)
        held.first[i] =
            held.offset + (*factors ? held.first[i] : (int)dla_matrix_global_row(a->matrix, i) + 1);
    return info;
}

/* These two return the order of the first zero pivot, or 0. */
static int wrap(dla_matrix *a, dla_method method, dla_triangle part, const int *pivots,
                dla_factors **factors) {
    dla_factor_options options = {.triangle = part};
    dla_status status = dla_factors_wrap(a, method, &options, DLA_AS_SCALAPACK, pivots, NULL, -1, factors);
    return succeeded(status) ? 0 : failed_order();
}

static int wrap_lu(const operand *a, int *pivots, dla_factors **factors) {
    held_pivots held = pivots_of(a, pivots);
    int *within = zeroed(held.count, sizeof *within);
    for (int i = 0; i < held.count; i++)
        within[i] = held.first[i] - held.offset;
    int info = wrap(a->matrix, DLA_LU, DLA_LOWER, within, factors);
    free(within);
    return info;
}

static int factor_cholesky(const operand *a, const char *uplo, dla_factors **factors) {
    dla_factor_options options = {.triangle = triangle_named(uplo)};
    return succeeded(dla_factor(a->matrix, DLA_CHOLESKY, &options, factors)) ? 0 : failed_order();
}

static void solve(const dla_factors *factors, dla_op op, dla_matrix *b) {
    spoil_unless(factors ? dla_solve(factors, op, b, b) : DLA_ERR_NOT_FINITE, BOTH_TRIANGLES, b);
}

/* An inverse that has overflowed stays as it is. */
static void finish_inverse(dla_status status, dla_triangle part, dla_matrix *a) {
    if (status != DLA_ERR_RANGE)
        spoil_unless(status, part, a);
}

void serve_getrf(request *r, void *arguments) {
    getrf_arguments *x = arguments;
    operand *a = declare(r, x->a, *x->m, *x->n, WRITTEN);
    if (!accept_after_empty_call(r, &x->m, x->info))
        return;
    dla_factors *factors;
    *x->info = factor_lu(a, x->pivots, &factors);
    dla_factors_destroy(factors);
}

static bool accept_system(request *r, solve_arguments *x, bool factoring) {
    declare(r, x->a, *x->n, *x->n, factoring);
    declare(r, x->b, *x->n, *x->nrhs, WRITTEN);
    return accept_after_empty_call(r, &x->n, x->info);
}

void serve_getrs(request *r, void *arguments) {
    solve_arguments *x = arguments;
    if (!accept_system(r, x, false))
        return;
    dla_factors *factors;
    wrap_lu(&r->operands[0], x->pivots, &factors);
    solve(factors, op_named(x->option), r->operands[1].matrix);
    dla_factors_destroy(factors);
}

void serve_gesv(request *r, void *arguments) {
    solve_arguments *x = arguments;
    if (!accept_system(r, x, true))
        return;
    dla_factors *factors;
    *x->info = factor_lu(&r->operands[0], x->pivots, &factors);
    if (*x->info == 0)
        solve(factors, DLA_NO_TRANS, r->operands[1].matrix);
    dla_factors_destroy(factors);
}

void serve_getri(request *r, void *arguments) {
    getri_arguments *x = arguments;
    operand *a = declare(r, x->a, *x->n, *x->n, WRITTEN);
    work_demand demands[] = {{&x->work, r->type, AS_QUERIED}, {&x->iwork, DLA_I32, AS_QUERIED}};
    if (!accept_after_query(r, demands, 2, x->info))
        return;
    dla_factors *factors;
    *x->info = wrap_lu(a, x->pivots, &factors);
    if (*x->info == 0)
        finish_inverse(dla_inverse(factors, a->matrix), BOTH_TRIANGLES, a->matrix);
    dla_factors_destroy(factors);
}

void serve_potrs(request *r, void *arguments) {
    solve_arguments *x = arguments;
    if (!accept_system(r, x, false))
        return;
    dla_factors *factors;
    wrap(r->operands[0].matrix, DLA_CHOLESKY, triangle_named(x->option), NULL, &factors);
    solve(factors, DLA_NO_TRANS, r->operands[1].matrix);
    dla_factors_destroy(factors);
}

void serve_posv(request *r, void *arguments) {
    solve_arguments *x = arguments;
    if (!accept_system(r, x, true))
        return;
    dla_factors *factors;
    *x->info = factor_cholesky(&r->operands[0], x->option, &factors);
    if (*x->info == 0)
        solve(factors, DLA_NO_TRANS, r->operands[1].matrix);
    dla_factors_destroy(factors);
}

static operand *accept_triangle(request *r, triangle_arguments *x) {
    operand *a = declare(r, x->a, *x->n, *x->n, WRITTEN);
    return accept_after_empty_call(r, &x->n, x->info) ? a : NULL;
}

void serve_potrf(request *r, void *arguments) {
    triangle_arguments *x = arguments;
    const operand *a = accept_triangle(r, x);
    if (!a)
        return;
    dla_factors *factors;
    *x->info = factor_cholesky(a, x->uplo, &factors);
    dla_factors_destroy(factors);
}

void serve_potri(request *r, void *arguments) {
    triangle_arguments *x = arguments;
    const operand *a = accept_triangle(r, x);
    if (!a)
        return;
    dla_factors *factors;
    *x->info = wrap(a->matrix, DLA_CHOLESKY, triangle_named(x->uplo), NULL, &factors);
    if (*x->info == 0)
        finish_inverse(dla_inverse_triangle(factors, a->matrix), triangle_named(x->uplo), a->matrix);
    dla_factors_destroy(factors);
}

void serve_trtri(request *r, void *arguments) {
    triangle_arguments *x = arguments;
    const operand *a = accept_triangle(r, x);
    if (!a)
        return;
    dla_status status = dla_trtri(triangle_named(x->uplo), diagonal_named(x->diagonal), a->matrix);
    if (status == DLA_ERR_SINGULAR)
        *x->info = failed_order();
    else
        finish_inverse(status, triangle_named(x->uplo), a->matrix);
}
