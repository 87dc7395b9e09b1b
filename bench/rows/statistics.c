#include "scalapack.h"

#include <math.h>

void pdgelqf_(const int *m, const int *n, MATRIX_PARAMETERS, double *tau, double *work,
              const int *work_length, int *info);
void pdgels_(const char *op, const int *m, const int *n, const int *count, MATRIX_PARAMETERS,
             MATRIX_PARAMETERS, double *work, const int *work_length, int *info, size_t op_length);
void pdgemv_(const char *op, const int *m, const int *n, const double *alpha, MATRIX_PARAMETERS,
             MATRIX_PARAMETERS, const int *x_step, const double *beta, MATRIX_PARAMETERS, const int *y_step,
             size_t op_length);

enum { LARGEST_BLOCK = 256, RIDGE = 4 };

static int64_t work_length(const trial *t) {
    return (2 * (t->m + t->n) + 4LL * LARGEST_BLOCK) * LARGEST_BLOCK;
}

static void prepare(trial *t) {
    t->a = trial_matrix(t, t->m, t->n, 1);
    t->work = trial_memory(t, t->m + work_length(t), sizeof(double));
}

static void factor_lq(trial *t) {
    must(dla_factor(t->a, DLA_LQ, NULL, &t->factors));
}

static void factor_lq_peer(trial *t) {
    pdgelqf_(BY_REFERENCE(t->m), BY_REFERENCE(t->n), WHOLE(t->a), t->work, (double *)t->work + t->m,
             BY_REFERENCE(work_length(t)), &(int){0});
}

/* L L^T x is A A^T x. */
static double check_lq(trial *t) {
    dla_matrix *x = trial_matrix(t, t->m, 1, 2), *y = trial_matrix(t, t->n, 1, 0),
               *b = trial_matrix(t, t->m, 1, 0);
    must(dla_keep_triangle(DLA_LOWER, t->a));
    must(dla_gemm(DLA_TRANS, DLA_NO_TRANS, 1, t->a, x, 0, y));
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, t->a, y, 0, b));
    must(dla_matrix_fill_random(t->a, 1));
    must(dla_gemm(DLA_TRANS, DLA_NO_TRANS, 1, t->a, x, 0, y));
    return solve_residual(DLA_NO_TRANS, t->a, y, b);
}

static dla_matrix *rows_of(trial *t, dla_matrix *a, int64_t first, int64_t count) {
    dla_matrix *part;
    must(dla_matrix_view(a, first, 0, count, dla_matrix_cols(a), &part));
    return trial_adopt(t, part);
}

/* The peer's matrix has the ridge's rows under it already. */
static void prepare_ridge(trial *t) {
    int64_t added = t->is_peer ? t->n : 0;
    t->a = trial_matrix(t, t->m + added, t->n, 0);
    t->b = trial_matrix(t, t->m + added, 1, 0);
    must(dla_matrix_fill_random(rows_of(t, t->a, 0, t->m), 1));
    must(dla_matrix_fill_random(rows_of(t, t->b, 0, t->m), 2));
    must(dla_shift_diagonal(sqrt(RIDGE), rows_of(t, t->a, t->m, added)));
    t->c = t->is_peer ? rows_of(t, t->b, 0, t->n) : trial_matrix(t, t->n, 1, 0);
    t->work = trial_memory(t, work_length(t), sizeof(double));
}

static void fit(trial *t) {
    must(dla_linsolve(t->a, t->b, t->c, &(dla_linsolve_options){.ridge = RIDGE}, NULL));
}

static void fit_peer(trial *t) {
    pdgels_("N", BY_REFERENCE(t->m + t->n), BY_REFERENCE(t->n), BY_REFERENCE(1), WHOLE(t->a), WHOLE(t->b),
            t->work, BY_REFERENCE(work_length(t)), &(int){0}, 1);
}

/* A^T (b - A x) is ridge x. */
static double check_fit(trial *t) {
    dla_matrix *a = trial_matrix(t, t->m, t->n, 1), *r = trial_matrix(t, t->m, 1, 2);
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, -1, a, t->c, 1, r));
    must(dla_scale(RIDGE, t->c));
    return solve_residual(DLA_TRANS, a, r, t->c);
}

static void prepare_sums(trial *t) {
    t->a = trial_matrix(t, t->m, t->n, 1);
    must(dla_matrix_fill_constant(t->b = trial_matrix(t, t->m, 1, 0), 1));
    t->c = trial_matrix(t, t->n, 1, 0);
}

static void sum(trial *t) {
    dla_vector *sums;
    must(dla_matrix_view_col(t->c, 0, &sums));
    must(dla_col_sums(t->a, sums));
    dla_vector_destroy(sums);
}

static void sum_peer(trial *t) {
    pdgemv_("T", BY_REFERENCE(t->m), BY_REFERENCE(t->n), &(double){1}, WHOLE(t->a), WHOLE(t->b),
            BY_REFERENCE(1), &(double){0}, WHOLE(t->c), BY_REFERENCE(1), 1);
}

static double check_sums(trial *t) {
    return solve_residual(DLA_TRANS, t->a, t->b, t->c);
}

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"lq", "pdgelqf", DLA_F64, .m = 2000, .n = 8000, .prepare = prepare, .run = factor_lq,
         .run_peer = factor_lq_peer, .residual = check_lq},
        {"ridge", "pdgels", DLA_F64, .m = 20000, .n = 1000, .prepare = prepare_ridge, .run = fit,
         .run_peer = fit_peer, .residual = check_fit},
        {"col-sums", "pdgemv", DLA_F64, .m = 4000, .n = 4000, .prepare = prepare_sums, .run = sum,
         .run_peer = sum_peer, .residual = check_sums},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
