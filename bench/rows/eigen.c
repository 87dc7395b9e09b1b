/* The Hermitian eigenproblems and the SVD. */
#include "rows/eigen.h"

#include <math.h>
#include <stdlib.h>

void pdsyevd_(const char *job, const char *part, const int *n, MATRIX_PARAMETERS, double *values,
              MATRIX_PARAMETERS, double *work, const int *work_size, int *integers, const int *integer_count,
              int *info, size_t, size_t);
void pdsyev_(const char *job, const char *part, const int *n, MATRIX_PARAMETERS, double *values,
             MATRIX_PARAMETERS, double *work, const int *work_size, int *info, size_t, size_t);
void pzhegvx_(const int *form, const char *job, const char *range, const char *part, const int *n,
              MATRIX_PARAMETERS, MATRIX_PARAMETERS, const double *lower, const double *upper,
              const int *first, const int *last, const double *tolerance, int *found, int *vectors_found,
              double *values, const double *closeness, MATRIX_PARAMETERS, void *work, const int *work_size,
              double *reals, const int *real_count, int *integers, const int *integer_count, int *failures,
              int *clusters, double *gaps, int *info, size_t, size_t, size_t);
void pdgesvd_(const char *left, const char *right, const int *m, const int *n, MATRIX_PARAMETERS,
              double *values, MATRIX_PARAMETERS, MATRIX_PARAMETERS, double *work, const int *work_size,
              int *info, size_t, size_t);

/* More than any of the peers asks for, so that each takes its fastest path. Untouched pages cost nothing. */
static int ample(const trial *t) {
    return (int)(3 * (t->n + 512) * (t->n + 512));
}

static void *peer_work(trial *t) {
    return trial_memory(t, ample(t), 2 * sizeof(double));
}

static dla_matrix *hermitian_matrix(trial *t, uint64_t seed) {
    dla_matrix *a = trial_matrix(t, t->n, t->n, seed);
    must(dla_mirror_triangle(DLA_LOWER, DLA_CONJ_TRANS, a));
    return a;
}

static dla_matrix *definite_matrix(trial *t) {
    dla_matrix *b = hermitian_matrix(t, 2);
    must(dla_shift_diagonal(3 * sqrt((double)t->n), b));
    return b;
}

static void begin(trial *t) {
    static dla_grid *transposed; /* lasts as long as the program */
    if (!transposed)
        must(dla_grid_create(dla_world(), dla_grid_cols(dla_world()), 0, &transposed));
    if (t->is_peer) {
        t->layout.block_rows = t->layout.block_cols = abs(t->row->variant);
        t->grid = t->row->variant < 0 ? transposed : t->grid;
    }
    t->work = trial_memory(t, t->n, sizeof(double));
}

void prepare_eigenvalues(trial *t) {
    begin(t);
    t->a = hermitian_matrix(t, 1);
}

void prepare_eigenpairs(trial *t) {
    prepare_eigenvalues(t);
    t->c = trial_matrix(t, t->n, t->n, 0);
}

void find_eigenpairs(trial *t) {
    must(dla_eigh(t->a, t->work, t->c, NULL, NULL));
}

static void run_pdsyevd(trial *t) {
    pdsyevd_("V", "L", BY_REFERENCE(t->n), WHOLE(t->a), t->work, WHOLE(t->c), peer_work(t), &(int){ample(t)},
             peer_work(t), &(int){ample(t)}, &(int){0}, 1, 1);
}

static void run_pdsyev(trial *t) {
    pdsyev_("N", "L", BY_REFERENCE(t->n), WHOLE(t->a), t->work, WHOLE(t->a), peer_work(t), &(int){ample(t)},
            &(int){0}, 1, 1);
}

static double unit_of(const trial *t) {
    return (double)t->n * epsilon_of(t->row->type);
}

/* The values' sum is the trace, and the sum of their squares is that of the entries. */
double check_eigenvalues(trial *t) {
    const double *values = t->work;
    dla_matrix *a = hermitian_matrix(t, 1);
    dla_scalar trace;
    double norm;
    double squares = 0;
    must(dla_trace(a, &trace));
    must(dla_norm(DLA_NORM_FROBENIUS, a, &norm));
    for (int64_t i = 0; i < t->n; i++) {
        trace -= values[i];
        squares += values[i] * values[i];
    }
    return (fabs((double)trace) + fabs(sqrt(squares) - norm)) / (norm * unit_of(t));
}

/* |A X - B Y diag(values)| on random combinations of the columns, which saves full products. B may be NULL.
 */
static double pair_residual(trial *t, const dla_matrix *a, const dla_matrix *x, const dla_matrix *b,
                            dla_matrix *y) {
    int64_t count = dla_matrix_cols(x);
    dla_matrix *mix = trial_matrix(t, count, 1, 3);
    dla_matrix *mixed = trial_matrix(t, t->n, 1, 0);
    dla_matrix *error = trial_matrix(t, t->n, 1, 0);
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, x, mix, 0, mixed));
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, mixed, 0, error));
    double scale = norm_of(a) * norm_of(mixed) * unit_of(t);
    dla_vector *values;
    must(dla_vector_create(t->grid, DLA_F64, count, NULL, &values));
    must(dla_matrix_scatter(dla_vector_matrix(values), 0, t->work, count));
    must(dla_scale_rows(values, mix));
    dla_vector_destroy(values);
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, -1, y, mix, b ? 0 : 1, b ? mixed : error));
    if (b)
        must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, b, mixed, 1, error));
    return norm_of(error) / scale;
}

static double orthogonality(trial *t, const dla_matrix *x) {
    dla_matrix *mix = trial_matrix(t, t->n, 1, 4);
    dla_matrix *mixed = trial_matrix(t, t->n, 1, 0);
    double scale = norm_of(mix) * unit_of(t);
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, x, mix, 0, mixed));
    must(dla_gemm(DLA_CONJ_TRANS, DLA_NO_TRANS, 1, x, mixed, -1, mix));
    return norm_of(mix) / scale;
}

double check_eigenpairs(trial *t) {
    return pair_residual(t, hermitian_matrix(t, 1), t->c, NULL, t->c) + orthogonality(t, t->c);
}

static void prepare_generalized(trial *t) {
    prepare_eigenpairs(t);
    t->b = definite_matrix(t);
}

static void find_lowest(trial *t) {
    dla_eigh_options lowest = {.subset = DLA_SUBSET_INDEX, .count = t->k};
    must(dla_eigh_generalized(DLA_FORM_AX_LBX, t->a, t->b, t->work, t->c, &lowest, NULL));
}

static void run_pzhegvx(trial *t) {
    const int *size = &(int){ample(t)};
    pzhegvx_(&(int){1}, "V", "I", "L", BY_REFERENCE(t->n), WHOLE(t->a), WHOLE(t->b), &(double){0},
             &(double){0}, &(int){1}, BY_REFERENCE(t->k), &(double){0}, &(int){0}, &(int){0}, t->work,
             &(double){-1}, WHOLE(t->c), peer_work(t), size, peer_work(t), size, peer_work(t), size,
             peer_work(t), peer_work(t), peer_work(t), &(int){0}, 1, 1, 1);
}

static double check_lowest(trial *t) {
    dla_matrix *x;
    must(dla_matrix_view(t->c, 0, 0, t->n, t->k, &x));
    trial_adopt(t, x);
    return pair_residual(t, hermitian_matrix(t, 1), x, definite_matrix(t), x);
}

static void prepare_svd(trial *t) {
    begin(t);
    t->a = trial_matrix(t, t->n, t->n, 1);
    t->b = trial_matrix(t, t->n, t->n, 0);
    t->c = trial_matrix(t, t->n, t->n, 0);
}

static void run_svd(trial *t) {
    must(dla_svd(t->a, t->work, t->b, t->c));
}

static void run_pdgesvd(trial *t) {
    pdgesvd_("V", "V", BY_REFERENCE(t->n), BY_REFERENCE(t->n), WHOLE(t->a), t->work, WHOLE(t->b), WHOLE(t->c),
             peer_work(t), &(int){ample(t)}, &(int){0}, 1, 1);
}

static double check_svd(trial *t) {
    dla_matrix *v = t->a;
    must(dla_transpose(DLA_TRANS, t->c, v));
    return pair_residual(t, trial_matrix(t, t->n, t->n, 1), v, NULL, t->b) + orthogonality(t, t->b) +
           orthogonality(t, v);
}

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"eigh", "pdsyevd", DLA_F64, .n = 4000, PEER_BLOCK(32), ALL_PAIRS, .run_peer = run_pdsyevd},
        {"eigh-values", "pdsyev", DLA_F64, .n = 4000, PEER_BLOCK(32), VALUES_ONLY, .run_peer = run_pdsyev},
        {"eigh-lowest", "pzhegvx", DLA_C128, .n = 2000, .k = 200, PEER_BLOCK(-32),
         .prepare = prepare_generalized, .run = find_lowest, .run_peer = run_pzhegvx,
         .residual = check_lowest},
        {"svd", "pdgesvd", DLA_F64, .n = 2000, PEER_BLOCK(32), .prepare = prepare_svd, .run = run_svd,
         .run_peer = run_pdgesvd, .residual = check_svd},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
