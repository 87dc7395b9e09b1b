/* Gaussian-process regression of sin(t) over a sliding window: a packed kernel matrix, a Cholesky that fails
 * and its retry, samples that come and go without factoring again, the log-likelihood, and predictions. */
#include <dla/dla.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WINDOW = 200, BATCH = 10, BATCHES = 3, QUERIES = 4 };

/* The last lies far from all samples. */
static const double QUERY_POINTS[QUERIES] = {2.55, 7.77, 11.11, 25};

/* The points of a kernel matrix's rows and columns. */
typedef struct kernel {
    const double *rows, *cols;
    double jitter; /* for a sample with itself */
} kernel;

static void check(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

static int fill_kernel(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                       int64_t ld) {
    const kernel *k = context;
    for (int64_t j = 0; j < cols; j++) {
        for (int64_t i = 0; i < rows; i++) {
            const double *s = k->rows + row + i, *t = k->cols + col + j;
            ((double *)block)[i + j * ld] = exp(-(*s - *t) * (*s - *t) / 2) + (s == t ? k->jitter : 0);
        }
    }
    return 0;
}

/* Adds more and more to the diagonal until the matrix is definite. Only one triangle is computed and stored.
 */
static dla_factors *factor_window(const double *points, double *jitter) {
    dla_matrix *k;
    dla_factors *factors;
    dla_status status;
    check(
        dla_matrix_create_packed(dla_world(), DLA_F64, WINDOW, DLA_STRUCTURE_SYMMETRIC, DLA_LOWER, NULL, &k));
    check(dla_matrix_fill(k, fill_kernel, &(kernel){points, points, *jitter}));
    while ((status = dla_factor(k, DLA_CHOLESKY, &(dla_factor_options){.restore = 1}, &factors)) ==
           DLA_ERR_NOT_DEFINITE) {
        if (dla_grid_rank(dla_world()) == 0)
            printf("with jitter %g: %s\n", *jitter, dla_error_message());
        double step = *jitter > 0 ? 9 * *jitter : 1e-6;
        check(dla_shift_diagonal(step, k));
        *jitter += step;
    }
    check(status);
    dla_matrix_destroy(k); /* the factors keep the storage */
    return factors;
}

/* The next samples enter the window that begins at `points`, and the oldest leave. */
static void slide(dla_factors *factors, const double *points, double jitter) {
    dla_matrix *columns;
    check(dla_matrix_create(dla_world(), DLA_F64, WINDOW + BATCH, BATCH, NULL, &columns));
    check(dla_matrix_fill(columns, fill_kernel, &(kernel){points, points + WINDOW, jitter}));
    check(dla_cholesky_append(factors, columns));
    check(dla_cholesky_remove(factors, 0, BATCH));
    dla_matrix_destroy(columns);
}

/* With V = L^-1 K* and w = L^-1 y, the mean is V^T w and the variance 1 - |V|^2. Returns whether they are
 * right. */
static int predict(const dla_matrix *l, const dla_vector *w, const double *points) {
    dla_matrix *v;
    dla_vector *found;
    double means[QUERIES], explained[QUERIES];
    check(dla_matrix_create(dla_world(), DLA_F64, WINDOW, QUERIES, NULL, &v));
    check(dla_vector_create(dla_world(), DLA_F64, QUERIES, NULL, &found));
    check(dla_matrix_fill(v, fill_kernel, &(kernel){points, QUERY_POINTS, 0}));
    check(dla_trsm(DLA_LEFT, DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, 1, l, v));
    check(dla_gemv(DLA_TRANS, 1, v, w, 0, found));
    check(dla_matrix_gather(dla_vector_matrix(found), DLA_ALL_RANKS, means, QUERIES));
    check(dla_col_norms(DLA_NORM_FROBENIUS, v, found));
    check(dla_matrix_gather(dla_vector_matrix(found), DLA_ALL_RANKS, explained, QUERIES));
    dla_vector_destroy(found);
    dla_matrix_destroy(v);

    int right = 1;
    for (int j = 0; j < QUERIES; j++) {
        double t = QUERY_POINTS[j], variance = 1 - explained[j] * explained[j];
        if (dla_grid_rank(dla_world()) == 0)
            printf("t = %5.2f: mean %8.5f, variance %.1e; sin(t) = %8.5f\n", t, means[j], variance, sin(t));
        right = right && fabs(means[j] - sin(t)) < 3 * sqrt(variance) &&
                (j == QUERIES - 1 ? variance > 0.99 : variance < 1e-5);
    }
    return right;
}

int main(int argc, char **argv) {
    /* Each point is sampled twice, so the kernel matrix is singular. */
    double points[WINDOW + BATCHES * BATCH], observed[WINDOW];
    for (int i = 0; i < WINDOW + BATCHES * BATCH; i++)
        points[i] = floor(i / 2.0) / 10;
    const double *window = points;
    double jitter = 0, log_determinant, expected, misfit;

    check(dla_init(&argc, &argv));
    dla_factors *cholesky = factor_window(window, &jitter);
    for (int batch = 0; batch < BATCHES; batch++, window += BATCH)
        slide(cholesky, window, jitter);

    dla_vector *w;
    for (int i = 0; i < WINDOW; i++)
        observed[i] = sin(window[i]);
    check(dla_vector_create(dla_world(), DLA_F64, WINDOW, NULL, &w));
    check(dla_matrix_scatter(dla_vector_matrix(w), DLA_ALL_RANKS, observed, WINDOW));
    check(dla_trsv(DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, dla_factors_matrix(cholesky), w));
    check(dla_nrm2(w, &misfit));
    check(dla_log_determinant(cholesky, &log_determinant, NULL));
    if (dla_grid_rank(dla_world()) == 0)
        printf("with jitter %g: log-likelihood %.4f\n", jitter,
               -(misfit * misfit + log_determinant + WINDOW * log(2 * acos(-1))) / 2);

    dla_factors *afresh = factor_window(window, &jitter);
    check(dla_log_determinant(afresh, &expected, NULL));
    int right = predict(dla_factors_matrix(cholesky), w, window) && jitter > 0 &&
                fabs(log_determinant - expected) < 1e-5;
    dla_factors_destroy(afresh);
    dla_factors_destroy(cholesky);
    dla_vector_destroy(w);
    check(dla_finalize());
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
