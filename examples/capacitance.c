/* The capacitance of a unit square plate by the boundary-element method: fill, factor, solve. */
#include <dla/dla.h>
#include <math.h>
#include <stdlib.h>

enum { SIDE = 40, PATCHES = SIDE * SIDE };

static void check(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

/* The potential at the centre of patch i of a unit charge on patch j, in Gaussian units. */
static double potential(int64_t i, int64_t j) {
    int64_t across = i % SIDE - j % SIDE;
    int64_t down = i / SIDE - j / SIDE;
    return SIDE * (i == j ? 4 * asinh(1) : 1 / hypot((double)across, (double)down));
}

static int fill_potentials(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                           int64_t ld) {
    (void)context;
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            ((double *)block)[i + j * ld] = potential(row + i, col + j);
    return 0;
}

int main(int argc, char **argv) {
    dla_matrix *a, *charges;
    dla_factors *lu;
    double capacitance;

    check(dla_init(&argc, &argv));
    check(dla_matrix_create(dla_world(), DLA_F64, PATCHES, PATCHES, NULL, &a));
    check(dla_matrix_create(dla_world(), DLA_F64, PATCHES, 1, NULL, &charges));
    check(dla_matrix_fill(a, fill_potentials, NULL));
    check(dla_matrix_fill_constant(charges, 1));
    check(dla_factor(a, DLA_LU, NULL, &lu));
    check(dla_solve(lu, DLA_NO_TRANS, charges, charges));
    check(dla_norm(DLA_NORM_ONE, charges, &capacitance));

    const double published = 0.36679;
    if (dla_grid_rank(dla_world()) == 0)
        printf("%s backend, %d rank(s), %d patches: capacitance %.5f (the limit for fine meshes is %.5f)\n",
               dla_backend(), dla_grid_size(dla_world()), PATCHES, capacitance, published);
    dla_factors_destroy(lu);
    dla_matrix_destroy(charges);
    dla_matrix_destroy(a);
    check(dla_finalize());
    return fabs(capacitance / published - 1) < 0.02 ? EXIT_SUCCESS : EXIT_FAILURE;
}
