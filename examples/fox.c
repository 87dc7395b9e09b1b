/* The classic comparison: Fox's algorithm beside the default one, for matrices of order 720. */
#include <dla/dla.h>
#include <math.h>
#include <stdlib.h>

enum { N = 720, REPEATS = 3 };

static void check(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

/* The slowest rank's time, at its best. */
static double time_product(dla_algorithm algorithm, const dla_matrix *a, const dla_matrix *b, dla_matrix *c) {
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        check(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
        double start = dla_seconds();
        check(dla_gemm_using(algorithm, DLA_NO_TRANS, DLA_NO_TRANS, 1, a, b, 0, c));
        double seconds = dla_seconds() - start;
        check(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_F64, &seconds, 1));
        best = fmin(best, seconds);
    }
    return best;
}

/* |C x - A (B x)| / |C x| for a random x. */
static double probe(const dla_matrix *a, const dla_matrix *b, const dla_matrix *c) {
    dla_vector *x, *y;
    double size, error;
    check(dla_vector_create(dla_world(), DLA_F64, N, NULL, &x));
    check(dla_vector_create(dla_world(), DLA_F64, N, NULL, &y));
    check(dla_matrix_fill_random(dla_vector_matrix(x), 3));
    check(dla_gemv(DLA_NO_TRANS, 1, c, x, 0, y));
    check(dla_nrm2(y, &size));
    dla_vector *between;
    check(dla_vector_create_like(x, DLA_DEFAULT_TYPE, &between));
    check(dla_gemv(DLA_NO_TRANS, 1, b, x, 0, between));
    check(dla_gemv(DLA_NO_TRANS, -1, a, between, 1, y));
    check(dla_nrm2(y, &error));
    dla_vector_destroy(between);
    dla_vector_destroy(y);
    dla_vector_destroy(x);
    return error / size;
}

static int compare(const char *name, dla_algorithm algorithm, const dla_matrix *a, const dla_matrix *b) {
    dla_matrix *c;
    check(dla_matrix_create(dla_world(), DLA_F64, N, N, NULL, &c));
    double seconds = time_product(algorithm, a, b, c);
    double error = probe(a, b, c);
    if (dla_grid_rank(dla_world()) == 0)
        printf("%-9s %9.4f %9.0f %9.1e\n", name, seconds, 2e-6 * N * N * N / seconds, error);
    dla_matrix_destroy(c);
    return error < 1e-13 ? 0 : 1;
}

int main(int argc, char **argv) {
    dla_matrix *a, *b;
    check(dla_init(&argc, &argv));
    check(dla_matrix_create(dla_world(), DLA_F64, N, N, NULL, &a));
    check(dla_matrix_create(dla_world(), DLA_F64, N, N, NULL, &b));
    check(dla_matrix_fill_random(a, 1));
    check(dla_matrix_fill_random(b, 2));
    if (dla_grid_rank(dla_world()) == 0)
        printf("n = %d on %d x %d processes\nalgorithm   seconds   MFLOP/s     error\n", N,
               dla_grid_rows(dla_world()), dla_grid_cols(dla_world()));
    int failures = compare("fox", DLA_ALGORITHM_FOX, a, b);
    failures += compare("default", DLA_ALGORITHM_AUTO, a, b);
    dla_matrix_destroy(b);
    dla_matrix_destroy(a);
    check(dla_finalize());
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
