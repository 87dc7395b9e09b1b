/* A beam on an elastic foundation, u'''' + u = sin x with pinned ends, by finite differences: a definite
 * matrix with two diagonals below the main one, which are all that Cholesky reads. */
#include <dla/dla.h>
#include <math.h>
#include <stdlib.h>

enum { HALF_WAVES = 5000, POINTS_PER_HALF_WAVE = 100, N = HALF_WAVES * POINTS_PER_HALF_WAVE - 1 };

static const double STEP = M_PI / POINTS_PER_HALF_WAVE;

static int fill_stiffness(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                          int64_t ld) {
    (void)context;
    for (int64_t j = col; j < col + cols; j++) {
        double stencil[3] = {(j == 0 || j == N - 1 ? 5 : 6) + pow(STEP, 4), -4, 1};
        for (int64_t i = row; i < row + rows; i++)
            ((double *)block)[i - row + (j - col) * ld] = stencil[i - j];
    }
    return 0;
}

static int fill_load(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                     int64_t ld) {
    (void)context, (void)col, (void)cols, (void)ld;
    for (int64_t i = 0; i < rows; i++)
        ((double *)block)[i] = pow(STEP, 4) * sin((double)(row + i + 1) * STEP);
    return 0;
}

int main(int argc, char **argv) {
    dla_matrix *a = NULL, *u = NULL;
    dla_factors *factors = NULL;
    double deflection = NAN;

    if (dla_init(&argc, &argv) || dla_matrix_create_band(dla_world(), DLA_F64, N, 2, 0, &a) ||
        dla_matrix_create(dla_world(), DLA_F64, N, 1, NULL, &u) || dla_matrix_fill(a, fill_stiffness, NULL) ||
        dla_matrix_fill(u, fill_load, NULL) || dla_factor(a, DLA_CHOLESKY, NULL, &factors) ||
        dla_solve(factors, DLA_NO_TRANS, u, u) || dla_norm(DLA_NORM_MAX, u, &deflection))
        fprintf(stderr, "%s\n", dla_error_message());
    else if (dla_grid_rank(dla_world()) == 0)
        printf("%d unknowns: the largest deflection is %.5f (the limit for fine meshes is 0.5)\n", N,
               deflection);

    dla_factors_destroy(factors);
    dla_matrix_destroy(u);
    dla_matrix_destroy(a);
    dla_finalize();
    return fabs(deflection - 0.5) < 1e-4 ? EXIT_SUCCESS : EXIT_FAILURE;
}
