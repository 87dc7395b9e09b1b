/* Schur forms, general eigenproblems, and the equations and functions on them. LAPACK's rows run on rank 0.
 */
#include "scalapack.h"

#include <complex.h>
#include <lapacke.h>
#include <math.h>

void pdgehrd_(const int *n, const int *first, const int *last, MATRIX_PARAMETERS, double *tau, double *work,
              const int *length, int *info);
void pdormhr_(const char *side, const char *op, const int *m, const int *n, const int *first, const int *last,
              MATRIX_PARAMETERS, const double *tau, MATRIX_PARAMETERS, double *work, const int *length,
              int *info, size_t, size_t);
void pdhseqr_(const char *job, const char *vectors, const int *n, const int *first, const int *last, void *h,
              const descriptor *, double *real, double *imaginary, void *z, const descriptor *, double *work,
              const int *length, int *integers, const int *count, int *info, size_t, size_t);

typedef struct results {
    dla_matrix *forms[2], *vectors[2];
    dla_scalar *values;
    double *betas;
    void *arrays[4]; /* LAPACK's, as those matrices */
    double *work;
} results;

static bool runs_lapack(const trial *t) {
    return t->is_peer && dla_grid_rank(t->grid) == 0;
}

static void multiply(dla_op op, dla_scalar alpha, const dla_matrix *a, const dla_matrix *x, dla_scalar beta,
                     dla_matrix *y) {
    must(dla_gemm(op, DLA_NO_TRANS, alpha, a, x, beta, y));
}

static dla_matrix *image_of(trial *t, const dla_matrix *a, const dla_matrix *x) {
    dla_matrix *y;
    must(dla_matrix_create(t->grid, dla_matrix_type(x), t->n, 1, NULL, &y));
    multiply(DLA_NO_TRANS, 1, a, x, 0, trial_adopt(t, y));
    return y;
}

/* The variant is 1 for a pencil. */
static void prepare_forms(trial *t) {
    results *r = t->work = trial_memory(t, 1, sizeof *r);
    r->values = trial_memory(t, t->n, sizeof *r->values);
    r->betas = trial_memory(t, 2 * t->n, sizeof *r->betas);
    for (int i = 0; i <= t->row->variant; i++) {
        r->forms[i] = trial_matrix(t, t->n, t->n, (uint64_t)i + 1);
        r->vectors[i] = trial_matrix(t, t->n, t->n, 0);
    }
    t->a = r->forms[0];
}

static int ample(const trial *t) {
    return (int)(8 * (t->n + 512) * (t->n + 512));
}

static void prepare_schur(trial *t) {
    prepare_forms(t);
    results *r = t->work;
    r->work = trial_memory(t, t->is_peer ? 2 * (int64_t)ample(t) : 0, sizeof(double));
    must(dla_shift_diagonal(1, r->vectors[0]));
}

static void prepare_for_lapack(trial *t) {
    prepare_forms(t);
    results *r = t->work;
    for (int i = 0; i <= t->row->variant && t->is_peer; i++) {
        r->arrays[i] = trial_memory(t, t->n * t->n, sizeof(dla_scalar));
        r->arrays[2 + i] = trial_memory(t, t->n * t->n, sizeof(dla_scalar));
        must(dla_matrix_gather(r->forms[i], 0, r->arrays[i], t->n));
    }
}

static void run_schur(trial *t) {
    const results *r = t->work;
    must(dla_schur(t->a, t->a, r->vectors[0], r->values, NULL, NULL));
}

/* With blocks of 128 or more, its result fails the check. */
static void run_schur_peer(trial *t) {
    const results *r = t->work;
    const int *n = BY_REFERENCE(t->n), one = 1, length = ample(t);
    int info;
    pdgehrd_(n, &one, n, WHOLE(t->a), r->betas, r->work, &length, &info);
    pdormhr_("L", "N", n, n, &one, n, WHOLE(t->a), r->betas, WHOLE(r->vectors[0]), r->work, &length, &info, 1,
             1);
    dla_matrix *below;
    must(dla_matrix_view(t->a, 1, 0, t->n - 1, t->n - 1, &below));
    must(dla_keep_triangle(DLA_UPPER, trial_adopt(t, below)));
    pdhseqr_("S", "V", n, &one, n, local_data(t->a), (descriptor[]){describe(t->a)}, r->betas,
             r->betas + t->n, local_data(r->vectors[0]), (descriptor[]){describe(r->vectors[0])}, r->work,
             &length, (int *)(r->work + length), &length, &info, 1, 1);
}

/* On a random column: A Z - Q S, Z^H Z - I, and what lies below the subdiagonal. */
static double check_forms(trial *t) {
    const results *r = t->work;
    dla_matrix *mix = trial_matrix(t, t->n, 1, 3), *z = r->vectors[t->row->variant],
               *mixed = image_of(t, z, mix);
    double unit = (double)t->n * epsilon_of(t->row->type), error = 0;
    for (int i = 0; i <= t->row->variant; i++) {
        dla_matrix *below;
        double largest;
        must(dla_matrix_view(r->forms[i], 2, 0, t->n - 2, t->n - 2, &below));
        must(dla_norm_triangular(DLA_NORM_MAX, DLA_LOWER, DLA_NON_UNIT, below, &largest));
        dla_matrix_destroy(below);
        error +=
            largest / unit + solve_residual(DLA_NO_TRANS, trial_matrix(t, t->n, t->n, (uint64_t)i + 1), mixed,
                                            image_of(t, r->vectors[0], image_of(t, r->forms[i], mix)));
    }
    return error + solve_residual(DLA_CONJ_TRANS, z, mixed, mix);
}

static void run_qz(trial *t) {
    const results *r = t->work;
    must(dla_qz(r->forms[0], r->forms[1], r->forms[0], r->forms[1], r->vectors[0], r->vectors[1], r->values,
                r->betas, NULL, NULL));
}

static void run_gges3(trial *t) {
    const results *r = t->work;
    int n = (int)t->n;
    if (runs_lapack(t))
        LAPACKE_dgges3(LAPACK_COL_MAJOR, 'V', 'V', 'N', NULL, n, r->arrays[0], n, r->arrays[1], n, &(int){0},
                       r->betas, r->betas + n, (double *)r->values, r->arrays[2], n, r->arrays[3], n);
}

static double check_qz(trial *t) {
    const results *r = t->work;
    for (int i = 0; i < 4 && t->is_peer; i++)
        must(dla_matrix_scatter(i < 2 ? r->forms[i] : r->vectors[i - 2], 0, r->arrays[i], t->n));
    return check_forms(t);
}

static dla_matrix *complex_matrix(trial *t, int64_t cols) {
    dla_matrix *x;
    must(dla_matrix_create(t->grid, DLA_C128, t->n, cols, NULL, &x));
    return trial_adopt(t, x);
}

/* k vectors, or all. */
static void prepare_eig(trial *t) {
    prepare_for_lapack(t);
    t->c = complex_matrix(t, t->k && !t->is_peer ? t->k : t->n);
}

static void run_eig(trial *t) {
    const results *r = t->work;
    must(dla_eig(t->a, r->values, NULL, t->c, NULL, &(dla_eig_options){.count = t->k}));
}

static void run_geev(trial *t) {
    const results *r = t->work;
    int n = (int)t->n;
    if (runs_lapack(t) && is_complex(t->row->type))
        LAPACKE_zgeev(LAPACK_COL_MAJOR, 'N', 'V', n, r->arrays[0], n, r->values, NULL, 1, r->arrays[2], n);
    else if (runs_lapack(t))
        LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'V', n, r->arrays[0], n, r->betas, r->betas + n, NULL, 1,
                      r->arrays[2], n);
}

/* From LAPACK's packed pairs. */
static void take_geev(trial *t) {
    const results *r = t->work;
    dla_scalar *vectors = is_complex(t->row->type) ? r->arrays[2] : r->arrays[0];
    for (int64_t j = 0; j < t->n && !is_complex(t->row->type); j++) {
        double imaginary = r->betas[t->n + j], sign = (imaginary > 0) - (imaginary < 0);
        const double *pair = (double *)r->arrays[2] + (j - (sign < 0)) * t->n;
        r->values[j] = r->betas[j] + imaginary * I;
        for (int64_t i = 0; i < t->n; i++)
            vectors[i + j * t->n] = pair[i] + (sign != 0 ? sign * pair[t->n + i] * I : 0);
    }
    must(dla_matrix_scatter(t->c, 0, vectors, t->n));
}

/* The sum of the vectors, and that of each times its value. */
static double check_eig(trial *t) {
    const results *r = t->work;
    if (t->is_peer)
        take_geev(t);
    int64_t count = dla_matrix_cols(t->c);
    dla_matrix *a = complex_matrix(t, t->n), *weights;
    must(dla_redistribute(t->a, a));
    must(dla_matrix_view(complex_matrix(t, 1), 0, 0, count, 1, &weights));
    must(dla_matrix_fill_constant(trial_adopt(t, weights), 1));
    dla_matrix *sum = image_of(t, t->c, weights);
    must(dla_matrix_scatter(weights, 0, r->values, count));
    return solve_residual(DLA_NO_TRANS, a, sum, image_of(t, t->c, weights));
}

/* Its eigenvalues lie in a circle of radius 0.6 around 1. t->b is a right-hand side, and t->c the result. */
static void prepare_function(trial *t) {
    prepare_forms(t);
    must(dla_scale(1 / sqrt((double)t->n * (1 + is_complex(t->row->type))), t->a));
    must(dla_shift_diagonal(1, t->a));
    t->b = trial_matrix(t, t->n, t->n, 2);
    t->c = trial_matrix(t, t->n, t->n, 0);
}

/* The yardstick of these rows. */
static void run_schur_alone(trial *t) {
    const results *r = t->work;
    must(dla_schur(t->a, t->c, r->vectors[0], NULL, NULL, NULL));
}

static double check_schur_alone(trial *t) {
    const dla_matrix *z = ((const results *)t->work)->vectors[0], *mix = trial_matrix(t, t->n, 1, 3);
    return solve_residual(DLA_NO_TRANS, t->a, image_of(t, z, mix), image_of(t, z, image_of(t, t->c, mix)));
}

static void run_expm(trial *t) {
    must(dla_expm(t->a, t->c));
}

static void run_sqrtm(trial *t) {
    must(dla_sqrtm(t->a, t->c));
}

static void run_logm(trial *t) {
    must(dla_logm(t->a, t->c));
}

static void run_sylvester(trial *t) {
    must(dla_sylvester(DLA_CONTINUOUS, t->a, t->a, t->b, t->c));
}

static void run_lyapunov(trial *t) {
    must(dla_lyapunov(DLA_CONTINUOUS, t->a, t->b, t->c));
}

/* exp(X) times a random column, by Taylor's series, against the given matrix's product with it. */
static double exponential_residual(trial *t, const dla_matrix *x, const dla_matrix *exponential) {
    dla_matrix *mix = trial_matrix(t, t->n, 1, 3), *sum = trial_matrix(t, t->n, 1, 3),
               *next = trial_matrix(t, t->n, 1, 0);
    for (int k = 40; k > 0; k--) {
        must(dla_redistribute(mix, next));
        multiply(DLA_NO_TRANS, 1.0 / k, x, sum, 1, next);
        must(dla_redistribute(next, sum));
    }
    return solve_residual(DLA_NO_TRANS, exponential, mix, sum);
}

static double check_function(trial *t) {
    if (t->is_peer)
        return check_schur_alone(t);
    if (t->row->run == run_expm || t->row->run == run_logm)
        return t->row->run == run_expm ? exponential_residual(t, t->a, t->c)
                                       : exponential_residual(t, t->c, t->a);
    dla_matrix *mix = trial_matrix(t, t->n, 1, 3), *image = image_of(t, t->c, mix);
    if (t->row->run == run_sqrtm)
        return solve_residual(DLA_NO_TRANS, t->c, image, image_of(t, t->a, mix));
    dla_matrix *rest = image_of(t, t->b, mix), *turned = trial_matrix(t, t->n, 1, 0);
    multiply(t->row->run == run_lyapunov ? DLA_CONJ_TRANS : DLA_NO_TRANS, 1, t->a, mix, 0, turned);
    multiply(DLA_NO_TRANS, -1, t->c, turned, 1, rest);
    return solve_residual(DLA_NO_TRANS, t->a, image, rest);
}

#define EIG                                                                                                  \
    .peer_has_no_layout = true, .prepare = prepare_eig, .run = run_eig, .run_peer = run_geev,                \
    .residual = check_eig
#define FUNCTION(name)                                                                                       \
    {                                                                                                        \
#name, "dla, Schur form", DLA_F64, .n = 1000, .any_type = true, .peer_has_no_layout = true,          \
                                           .prepare = prepare_function, .run = run_##name,                   \
                                           .run_peer = run_schur_alone, .residual = check_function           \
    }

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"schur", "pdgehrd, pdhseqr", DLA_F64, .n = 2000, .largest_block = 64, .prepare = prepare_schur,
         .run = run_schur, .run_peer = run_schur_peer, .residual = check_forms},
        {"eig", "dgeev, one core", DLA_F64, .n = 2000, EIG},
        {"eig-complex", "zgeev, one core", DLA_C128, .n = 2000, EIG},
        {"qz", "dgges3, one core", DLA_F64, .n = 1000, .variant = 1, .peer_has_no_layout = true,
         .prepare = prepare_for_lapack, .run = run_qz, .run_peer = run_gges3, .residual = check_qz},
        FUNCTION(sylvester),
        FUNCTION(lyapunov),
        FUNCTION(expm),
        FUNCTION(sqrtm),
        FUNCTION(logm)};
    register_rows(rows, sizeof rows / sizeof *rows);
}
