#include "scalapack.h"

typedef void factor_routine(const int *m, const int *n, MATRIX_PARAMETERS, void *tau, void *work,
                            const int *work_size, int *info);
void pdgeqpf_(const int *m, const int *n, MATRIX_PARAMETERS, int *pivots, double *tau, double *work,
              const int *work_size, int *info);
typedef void apply_routine(const char *side, const char *op, const int *m, const int *n, const int *k,
                           MATRIX_PARAMETERS, const void *tau, MATRIX_PARAMETERS, void *work,
                           const int *work_size, int *info, size_t side_length, size_t op_length);
factor_routine ALL_TYPES(geqrf);
apply_routine psormqr_, pdormqr_, pcunmqr_, pzunmqr_;

enum { PLAIN, PIVOTED, CORRELATED };

static double flops(const trial *t) {
    return 2 * (double)t->n * (double)t->n * ((double)t->m - (double)t->n / 3);
}

static double apply_flops(const trial *t) {
    return 2 * (double)t->n * (double)t->n * (2 * (double)t->m - (double)t->n);
}

/* The peer's work array, which follows its tau. */
static int64_t work_size(const trial *t) {
    return (t->layout.block_cols + 4) * (t->m + t->n + 2 * t->layout.block_cols);
}

static void *work_of(const trial *t) {
    return (char *)t->work + t->n * dla_type_size(t->row->type);
}

/* Random columns are nearly orthogonal, which halves the work of the tree. Their running sums are not. */
static dla_matrix *input(trial *t) {
    dla_matrix *random = trial_matrix(t, t->m, t->n, 1);
    if (t->row->variant != CORRELATED)
        return random;
    dla_matrix *summing = trial_matrix(t, t->n, t->n, 0);
    dla_matrix *sums = trial_matrix(t, t->m, t->n, 0);
    must(dla_matrix_fill_constant(summing, 1));
    must(dla_keep_triangle(DLA_UPPER, summing));
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, random, summing, 0, sums));
    return sums;
}

static void prepare(trial *t) {
    t->a = input(t);
    t->pivots = trial_memory(t, t->n, sizeof(int));
    t->work = trial_memory(t, t->n + work_size(t), dla_type_size(t->row->type));
}

static void factor(trial *t) {
    if (!t->is_peer)
        must(dla_factor(t->a, t->row->variant == PIVOTED ? DLA_QR_PIVOTED : DLA_QR, NULL, &t->factors));
    else if (t->row->variant != PIVOTED)
        FOR_TYPE(t, geqrf)
    (BY_REFERENCE(t->m), BY_REFERENCE(t->n), WHOLE(t->a), t->work, work_of(t), BY_REFERENCE(work_size(t)),
     &(int){0});
    else pdgeqpf_(BY_REFERENCE(t->m), BY_REFERENCE(t->n), WHOLE(t->a), t->pivots, t->work, work_of(t),
                  BY_REFERENCE(work_size(t)), &(int){0});
}

static void multiply_by_q(trial *t, dla_op op, dla_matrix *c) {
    static apply_routine *const peers[] = {psormqr_, pdormqr_, pcunmqr_, pzunmqr_};
    if (t->is_peer)
        peers[t->row->type - DLA_F32]("L", op == DLA_NO_TRANS ? "N" : "T", BY_REFERENCE(t->m),
                                      BY_REFERENCE(dla_matrix_cols(c)), BY_REFERENCE(t->n), WHOLE(t->a),
                                      t->work, WHOLE(c), work_of(t), BY_REFERENCE(work_size(t)), &(int){0}, 1,
                                      1);
    else
        must(dla_qr_apply_q(t->factors, DLA_LEFT, op, c));
}

/* Compares Q R x with A x. With pivoting x is all ones, which no permutation changes. */
static double check_factors(trial *t) {
    dla_matrix *x = trial_matrix(t, t->n, 1, 2);
    dla_matrix *b = trial_matrix(t, t->m, 1, 0);
    dla_matrix *r = trial_matrix(t, t->m, t->n, 0);
    if (t->row->variant == PIVOTED)
        must(dla_matrix_fill_constant(x, 1));
    must(dla_redistribute(t->a, r));
    must(dla_keep_triangle(DLA_UPPER, r));
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, r, x, 0, b));
    multiply_by_q(t, DLA_NO_TRANS, b);
    return solve_residual(DLA_NO_TRANS, input(t), x, b);
}

static void prepare_product(trial *t) {
    prepare(t);
    factor(t);
    t->c = trial_matrix(t, t->m, t->n, 1);
}

static void apply(trial *t) {
    multiply_by_q(t, DLA_TRANS, t->c);
}

/* Q^T A is R. */
static double check_product(trial *t) {
    dla_matrix *x = trial_matrix(t, t->n, 1, 2);
    dla_matrix *b = trial_matrix(t, t->m, 1, 0);
    must(dla_keep_triangle(DLA_UPPER, t->a));
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, t->c, x, 0, b));
    return solve_residual(DLA_NO_TRANS, t->a, x, b);
}

#define FACTORING                                                                                            \
    .flops = flops, .prepare = prepare, .run = factor, .run_peer = factor, .residual = check_factors

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"qr", "p?geqrf", DLA_F64, .m = 4000, .n = 4000, .any_type = true, FACTORING},
        {"qr-8000", "pdgeqrf", DLA_F64, .m = 8000, .n = 8000, FACTORING},
        {"qr-2x1", "pdgeqrf", DLA_F64, .m = 4000, .n = 4000, .grid_rows = 2, FACTORING},
        {"qr-tall", "pdgeqrf", DLA_F64, .m = 200000, .n = 128, .grid_rows = 2, FACTORING},
        {"qr-tall-1x2", "pdgeqrf", DLA_F64, .m = 200000, .n = 128, .grid_rows = 1, FACTORING},
        {"qr-tall-correlated", "pdgeqrf", DLA_F64, .m = 200000, .n = 128, .variant = CORRELATED,
         .grid_rows = 2, FACTORING},
        {"qr-pivoted", "pdgeqpf", DLA_F64, .m = 2000, .n = 2000, .variant = PIVOTED, FACTORING},
        {"qr-apply", "pdormqr", DLA_F64, .m = 4000, .n = 4000, .flops = apply_flops,
         .prepare = prepare_product, .run = apply, .run_peer = apply, .residual = check_product},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
