/* The Hermitian eigenproblems and the SVD. */
#include "rows/eigen.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The complex routines take a real workspace beside their own. */
#define WORK void *, const int *
#define EVD(...)                                                                                             \
    (const char *job, const char *part, const int *n, MATRIX_PARAMETERS, void *values, MATRIX_PARAMETERS,    \
     __VA_ARGS__, int *info, size_t, size_t)
#define GVX(...)                                                                                             \
    (const int *form, const char *job, const char *range, const char *part, const int *n, MATRIX_PARAMETERS, \
     MATRIX_PARAMETERS, const void *lower, const void *upper, const int *first, const int *last,             \
     const void *tolerance, int *found, int *vectors_found, void *values, const void *closeness,             \
     MATRIX_PARAMETERS, __VA_ARGS__, void *failures, void *clusters, void *gaps, int *info, size_t, size_t,  \
     size_t)
#define SVD(...)                                                                                             \
    (const char *left, const char *right, const int *m, const int *n, MATRIX_PARAMETERS, void *values,       \
     MATRIX_PARAMETERS, MATRIX_PARAMETERS, __VA_ARGS__, int *info, size_t, size_t)

typedef void one_workspace EVD(WORK);
typedef void two_workspaces EVD(WORK, WORK);
typedef void three_workspaces EVD(WORK, WORK, WORK);
typedef void real_generalized GVX(WORK, WORK);
typedef void complex_generalized GVX(WORK, WORK, WORK);
typedef void real_svd SVD(WORK);
typedef void complex_svd SVD(WORK, void *);
one_workspace pssyev_, pdsyev_;
two_workspaces pcheev_, pzheev_, pssyevd_, pdsyevd_;
three_workspaces pcheevd_, pzheevd_;
real_generalized pssygvx_, pdsygvx_;
complex_generalized pchegvx_, pzhegvx_;
real_svd psgesvd_, pdgesvd_;
complex_svd pcgesvd_, pzgesvd_;

enum { WORKSPACES = 6 };

static bool is_single(const trial *t) {
    return t->row->type == DLA_F32 || t->row->type == DLA_C64;
}

/* More than any of the peers asks for, so that each takes its fastest path. Untouched pages cost nothing. */
static int ample(const trial *t) {
    return (int)(3 * (t->n + 512) * (t->n + 512));
}

/* They follow the values. */
static void *workspace(const trial *t, int64_t index) {
    return (double *)t->work + 2 * (t->n + index * ample(t));
}

#define WORKSPACE(index) workspace(t, index), BY_REFERENCE(ample(t))

/* The peers give them in the matrix's precision. */
static void widen_values(const trial *t) {
    for (int64_t i = t->n - 1; i >= 0 && is_single(t); i--) {
        float value;
        memcpy(&value, (float *)t->work + i, sizeof value);
        ((double *)t->work)[i] = value;
    }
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

    t->work = trial_memory(t, t->n + (t->is_peer ? WORKSPACES * (int64_t)ample(t) : 0), 2 * sizeof(double));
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

static void find_pairs_peer(trial *t) {
    if (is_complex(t->row->type))
        (is_single(t) ? pcheevd_ : pzheevd_)("V", "L", BY_REFERENCE(t->n), WHOLE(t->a), t->work, WHOLE(t->c),
                                             WORKSPACE(0), WORKSPACE(1), WORKSPACE(2), &(int){0}, 1, 1);
    else
        (is_single(t) ? pssyevd_ : pdsyevd_)("V", "L", BY_REFERENCE(t->n), WHOLE(t->a), t->work, WHOLE(t->c),
                                             WORKSPACE(0), WORKSPACE(1), &(int){0}, 1, 1);
    widen_values(t);
}

static void find_values_peer(trial *t) {
    if (is_complex(t->row->type))
        (is_single(t) ? pcheev_ : pzheev_)("N", "L", BY_REFERENCE(t->n), WHOLE(t->a), t->work, WHOLE(t->a),
                                           WORKSPACE(0), WORKSPACE(1), &(int){0}, 1, 1);
    else
        (is_single(t) ? pssyev_ : pdsyev_)("N", "L", BY_REFERENCE(t->n), WHOLE(t->a), t->work, WHOLE(t->a),
                                           WORKSPACE(0), &(int){0}, 1, 1);
    widen_values(t);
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
    dla_matrix *error = trial_matrix(t, dla_matrix_rows(a), 1, 0);
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, x, mix, 0, mixed));
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, mixed, 0, error));
    double scale = norm_of(a) * norm_of(mixed) * unit_of(t);
    dla_matrix *wide;
    dla_vector *values;
    must(dla_matrix_create(t->grid, DLA_F64, count, 1, NULL, &wide));
    must(dla_matrix_scatter(trial_adopt(t, wide), 0, t->work, count));
    must(dla_vector_create(t->grid, t->row->type, count, NULL, &values));
    must(dla_redistribute(wide, dla_vector_matrix(values)));
    must(dla_scale_rows(values, mix));
    dla_vector_destroy(values);
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, -1, y, mix, b ? 0 : 1, b ? mixed : error));
    if (b)
        must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, b, mixed, 1, error));
    return norm_of(error) / scale;
}

static double orthogonality(trial *t, const dla_matrix *x) {
    dla_matrix *mix = trial_matrix(t, dla_matrix_cols(x), 1, 4);
    dla_matrix *mixed = trial_matrix(t, dla_matrix_rows(x), 1, 0);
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

static void find_lowest_peer(trial *t) {
    const int one = 1;
    const double zero = 0;
    const void *closeness = is_single(t) ? (void *)&(float){-1} : &(double){-1}; /* the default */
    int counts[2];
    if (is_complex(t->row->type))
        (is_single(t) ? pchegvx_ : pzhegvx_)(&one, "V", "I", "L", BY_REFERENCE(t->n), WHOLE(t->a),
                                             WHOLE(t->b), &zero, &zero, &one, BY_REFERENCE(t->k), &zero,
                                             counts, counts + 1, t->work, closeness, WHOLE(t->c),
                                             WORKSPACE(0), WORKSPACE(1), WORKSPACE(2), workspace(t, 3),
                                             workspace(t, 4), workspace(t, 5), &(int){0}, 1, 1, 1);
    else
        (is_single(t) ? pssygvx_ : pdsygvx_)(
            &one, "V", "I", "L", BY_REFERENCE(t->n), WHOLE(t->a), WHOLE(t->b), &zero, &zero, &one,
            BY_REFERENCE(t->k), &zero, counts, counts + 1, t->work, closeness, WHOLE(t->c), WORKSPACE(0),
            WORKSPACE(1), workspace(t, 3), workspace(t, 4), workspace(t, 5), &(int){0}, 1, 1, 1);
    widen_values(t);
}

static dla_matrix *leading_columns(trial *t, dla_matrix *a) {
    dla_matrix *x;
    must(dla_matrix_view(a, 0, 0, t->n, t->k, &x));
    return trial_adopt(t, x);
}

static double check_lowest(trial *t) {
    dla_matrix *x = leading_columns(t, t->c);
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

static void run_svd_peer(trial *t) {
    const int *n = BY_REFERENCE(t->n);
    if (is_complex(t->row->type))
        (is_single(t) ? pcgesvd_ : pzgesvd_)("V", "V", n, n, WHOLE(t->a), t->work, WHOLE(t->b), WHOLE(t->c),
                                             WORKSPACE(0), workspace(t, 1), &(int){0}, 1, 1);
    else
        (is_single(t) ? psgesvd_ : pdgesvd_)("V", "V", n, n, WHOLE(t->a), t->work, WHOLE(t->b), WHOLE(t->c),
                                             WORKSPACE(0), &(int){0}, 1, 1);
    widen_values(t);
}

static double check_svd(trial *t) {
    dla_matrix *v = t->a;
    must(dla_transpose(DLA_CONJ_TRANS, t->c, v));
    return pair_residual(t, trial_matrix(t, t->n, t->n, 1), v, NULL, t->b) + orthogonality(t, t->b) +
           orthogonality(t, v);
}

static void find_few(trial *t) {
    must(dla_eigh(t->a, t->work, t->c, &(dla_eigh_options){.subset = DLA_SUBSET_INDEX, .count = t->k}, NULL));
}

static void find_values_alone(trial *t) {
    must(dla_eigh(t->a, t->work, NULL, NULL, NULL));
}

static double check_tenth(trial *t) {
    dla_matrix *x = leading_columns(t, t->c);
    return t->is_peer ? check_eigenvalues(t) : pair_residual(t, t->a, x, NULL, x) + orthogonality(t, x);
}

/* A product of random factors, with the weight 0.9^i between them. t->b gets U, and t->c gets V^H. */
static void prepare_decaying(trial *t) {
    int64_t rank = t->n < 400 ? t->n : 400, count = t->is_peer ? t->n : t->k;
    dla_matrix *left = trial_matrix(t, t->m, rank, 1), *right = trial_matrix(t, rank, t->n, 2);
    for (int64_t i = 0; i < rank; i++) {
        dla_matrix *line;
        must(dla_matrix_view(right, i, 0, 1, t->n, &line));
        must(dla_scale(pow(0.9, (double)i), line));
        dla_matrix_destroy(line);
    }
    t->a = trial_matrix(t, t->m, t->n, 0);
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, left, right, 0, t->a));
    t->b = trial_matrix(t, t->m, count, 0);
    t->c = trial_matrix(t, count, t->n, 0);
    t->work = trial_memory(t, t->n, sizeof(double));
}

/* With the variant as a switch for iteration, as far as rounding allows. */
static void find_largest(trial *t) {
    must(dla_svd_largest(
        t->a, t->k, t->work, t->b, t->c,
        &(dla_svd_options){.iteration_tolerance = t->row->variant * epsilon_of(t->row->type)}));
}

static double check_largest(trial *t) {
    dla_matrix *v = trial_matrix(t, t->n, dla_matrix_rows(t->c), 0);
    must(dla_transpose(DLA_CONJ_TRANS, t->c, v));
    return pair_residual(t, t->a, v, NULL, t->b) + orthogonality(t, t->b) + orthogonality(t, v);
}

/* The peer is the SVD alone. t->b gets U, and t->c gets H. */
static void run_polar(trial *t) {
    must(dla_polar(DLA_RIGHT, t->a, t->b, t->c));
}

static double check_polar(trial *t) {
    return t->is_peer ? check_svd(t)
                      : solve_residual(DLA_NO_TRANS, t->b, t->c, t->a) + orthogonality(t, t->b);
}

/* With the variant as its half-width. The peer gets it dense. */
static void prepare_band(trial *t) {
    dla_matrix *band;
    begin(t);
    t->b = hermitian_matrix(t, 1);
    must(dla_band_from_dense(t->b, t->row->variant, t->row->variant, &band));
    must(dla_band_to_dense(trial_adopt(t, band), t->b));
    t->a = t->is_peer ? t->b : band;
    t->c = trial_matrix(t, t->n, t->k, 0);
}

static double check_band(trial *t) {
    return pair_residual(t, t->b, t->c, NULL, t->c) + orthogonality(t, t->c);
}

/* The variant chooses X^H A X, or else X X^H. The peer is as many general products. */
static void prepare_products(trial *t) {
    t->a = hermitian_matrix(t, 1);
    t->b = trial_matrix(t, t->n, t->n, 2);
    t->c = trial_matrix(t, t->n, t->n, 0);
    t->work = trial_memory(t, t->n, sizeof(double));
    for (int64_t i = 0; i < t->n; i++)
        ((double *)t->work)[i] = 1;
}

static void run_products(trial *t) {
    must(t->row->variant ? dla_congruence(DLA_LOWER, DLA_CONJ_TRANS, t->a, t->b, t->c)
                         : dla_density(t->b, t->n, t->work, t->c));
}

static void run_general_products(trial *t) {
    dla_matrix *image = t->row->variant ? trial_matrix(t, t->n, t->n, 0) : t->b;
    if (t->row->variant)
        must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, t->a, t->b, 0, image));
    must(dla_gemm(t->row->variant ? DLA_CONJ_TRANS : DLA_NO_TRANS,
                  t->row->variant ? DLA_NO_TRANS : DLA_CONJ_TRANS, 1, t->b, image, 0, t->c));
}

static double check_products(trial *t) {
    dla_matrix *mix = trial_matrix(t, t->n, 1, 3), *first = trial_matrix(t, t->n, 1, 0),
               *second = trial_matrix(t, t->n, 1, 0);
    must(dla_gemm(t->row->variant ? DLA_NO_TRANS : DLA_CONJ_TRANS, DLA_NO_TRANS, 1, t->b, mix, 0,
                  t->row->variant ? first : second));
    if (t->row->variant)
        must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, t->a, first, 0, second));
    must(dla_gemm(t->row->variant ? DLA_CONJ_TRANS : DLA_NO_TRANS, DLA_NO_TRANS, 1, t->b, second, 0, first));
    return solve_residual(DLA_NO_TRANS, t->c, mix, first);
}

#define OWN_PEER .any_type = true, .peer_has_no_layout = true
#define LARGEST                                                                                              \
    OWN_PEER, .prepare = prepare_decaying, .run = find_largest, .run_peer = run_svd, .residual = check_largest
#define PRODUCTS                                                                                             \
    OWN_PEER, .prepare = prepare_products, .run = run_products, .run_peer = run_general_products,            \
              .residual = check_products
#define LOWEST                                                                                               \
    .prepare = prepare_generalized, .run = find_lowest, .run_peer = find_lowest_peer, .residual = check_lowest
#define THIN_SVD .prepare = prepare_svd, .run = run_svd, .run_peer = run_svd_peer, .residual = check_svd

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"eigh", "pdsyevd", DLA_F64, .n = 4000, ALL_PAIRS, .run_peer = find_pairs_peer},
        {"eigh-values", "pdsyev", DLA_F64, .n = 4000, VALUES_ONLY, .run_peer = find_values_peer},
        {"eigh-lowest", "pzhegvx", DLA_C128, .n = 2000, .k = 200, LOWEST},
        {"svd", "pdgesvd", DLA_F64, .n = 2000, THIN_SVD},
        {"eigh-tenth", "dla, values alone", DLA_F64, .n = 4000, .k = 400, OWN_PEER,
         .prepare = prepare_eigenpairs, .run = find_few, .run_peer = find_values_alone,
         .residual = check_tenth},
        {"eigh-band", "dla, dense", DLA_F64, .n = 4000, .k = 40, .variant = 10, OWN_PEER,
         .prepare = prepare_band, .run = find_few, .run_peer = find_few, .residual = check_band},
        {"svd-largest", "dla, thin SVD", DLA_F64, 20000, 2000, 20, .variant = 1, LARGEST},
        {"svd-largest-direct", "dla, thin SVD", DLA_F64, 20000, 2000, 20, LARGEST},
        {"polar", "dla, SVD", DLA_F64, .n = 2000, OWN_PEER, .prepare = prepare_svd, .run = run_polar,
         .run_peer = run_svd, .residual = check_polar},
        {"congruence", "dla, two gemms", DLA_F64, .n = 2000, .variant = 1, PRODUCTS},
        {"density", "dla, gemm", DLA_F64, .n = 2000, PRODUCTS},
        {"eigh-small", "p?{sy,he}evd", DLA_F64, .n = 500, .any_type = true, ALL_PAIRS,
         .run_peer = find_pairs_peer},
        {"eigh-values-small", "p?{sy,he}ev", DLA_F64, .n = 500, .any_type = true, VALUES_ONLY,
         .run_peer = find_values_peer},
        {"eigh-lowest-small", "p?{sy,he}gvx", DLA_F64, .n = 500, .k = 50, .any_type = true, LOWEST},
        {"svd-small", "p?gesvd", DLA_F64, .n = 500, .any_type = true, THIN_SVD},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
