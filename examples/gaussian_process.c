/* Gaussian-process regression of sin(t): a kernel fill, a Cholesky that fails and its retry, the
 * log-likelihood, and the predictive mean and variance. */
#include <dla/dla.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 200, QUERIES = 4 };

/* The last lies far from all samples. */
static const double QUERY_POINTS[QUERIES] = {0.55, 3.14, 7.77, 20};

static void check(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

/* Each point is sampled twice, so the kernel matrix is singular. */
static double sample_point(int64_t i) {
    return floor((double)i / 2) / 10;
}

/* The squared-exponential kernel between the samples and the points in `context`, or the samples again. */
static int fill_kernel(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                       int64_t ld) {
    const double *points = context;
    for (int64_t j = 0; j < cols; j++) {
        for (int64_t i = 0; i < rows; i++) {
            double distance = sample_point(row + i) - (points ? points[col + j] : sample_point(col + j));
            ((double *)block)[i + j * ld] = exp(-distance * distance / 2);
        }
    }
    return 0;
}

static dla_matrix *kernel_matrix(int64_t cols, const double *points) {
    dla_matrix *k;
    check(dla_matrix_create(dla_world(), DLA_F64, SAMPLES, cols, NULL, &k));
    check(dla_matrix_fill(k, fill_kernel, (void *)points));
    return k;
}

/* Adds more and more to the diagonal until the matrix is definite, and returns how much that took. */
static double factor_with_jitter(dla_matrix *k, dla_factors **factors) {
    double jitter = 0;
    dla_status status;
    while ((status = dla_factor(k, DLA_CHOLESKY, &(dla_factor_options){.restore = 1}, factors)) ==
           DLA_ERR_NOT_DEFINITE) {
        if (dla_grid_rank(dla_world()) == 0)
            printf("with jitter %g: %s\n", jitter, dla_error_message());
        double step = jitter > 0 ? 9 * jitter : 1e-6;
        check(dla_shift_diagonal(step, k));
        jitter += step;
    }
    check(status);
    return jitter;
}

static double log_determinant_by_lu(double jitter) {
    dla_matrix *k = kernel_matrix(SAMPLES, NULL);
    dla_factors *lu;
    double logarithm;
    check(dla_shift_diagonal(jitter, k));
    check(dla_factor(k, DLA_LU, NULL, &lu));
    check(dla_log_determinant(lu, &logarithm, NULL));
    dla_factors_destroy(lu);
    dla_matrix_destroy(k);
    return logarithm;
}

/* With V = L^-1 K* and w = L^-1 y, the mean is V^T w and the variance 1 - |V|^2. Returns whether they are
 * right. */
static int predict(const dla_matrix *l, const dla_vector *w) {
    dla_matrix *v = kernel_matrix(QUERIES, QUERY_POINTS);
    int right = 1;
    check(dla_trsm(DLA_LEFT, DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, 1, l, v));
    for (int j = 0; j < QUERIES; j++) {
        dla_vector *column;
        dla_scalar mean;
        double explained;
        check(dla_matrix_view_col(v, j, &column));
        check(dla_dot(column, w, &mean));
        check(dla_nrm2(column, &explained));
        dla_vector_destroy(column);
        double t = QUERY_POINTS[j];
        double variance = 1 - explained * explained;
        if (dla_grid_rank(dla_world()) == 0)
            printf("t = %5.2f: mean %8.5f, variance %.1e; sin(t) = %8.5f\n", t, (double)mean, variance,
                   sin(t));
        right = right && fabs((double)mean - sin(t)) < 3 * sqrt(variance) &&
                (j == QUERIES - 1 ? variance > 0.99 : variance < 1e-5);
    }
    dla_matrix_destroy(v);
    return right;
}

int main(int argc, char **argv) {
    double observed[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        observed[i] = sin(sample_point(i));
    dla_vector *w;
    dla_factors *cholesky;
    double log_determinant, misfit;

    check(dla_init(&argc, &argv));
    dla_matrix *k = kernel_matrix(SAMPLES, NULL);
    double jitter = factor_with_jitter(k, &cholesky);
    check(dla_log_determinant(cholesky, &log_determinant, NULL));
    check(dla_vector_create(dla_world(), DLA_F64, SAMPLES, NULL, &w));
    check(dla_matrix_scatter(dla_vector_matrix(w), DLA_ALL_RANKS, observed, SAMPLES));
    check(dla_trsv(DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, k, w));
    check(dla_nrm2(w, &misfit));
    if (dla_grid_rank(dla_world()) == 0)
        printf("with jitter %g: log-likelihood %.4f\n", jitter,
               -(misfit * misfit + log_determinant + SAMPLES * log(2 * acos(-1))) / 2);

    int right = predict(k, w) && jitter > 0 && fabs(log_determinant - log_determinant_by_lu(jitter)) < 1e-5;
    dla_factors_destroy(cholesky);
    dla_vector_destroy(w);
    dla_matrix_destroy(k);
    check(dla_finalize());
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
