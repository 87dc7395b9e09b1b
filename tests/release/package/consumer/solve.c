/* Solves 2 x = 3 on every entry of a diagonal, over as many ranks as there are. */
#include <dla/dla.h>

int main(int argc, char **argv) {
    enum { n = 100 };
    dla_matrix *a = NULL, *b = NULL;
    dla_scalar x = 0;
    int failed = dla_init(&argc, &argv) || dla_matrix_create(dla_world(), DLA_F64, n, n, NULL, &a) ||
                 dla_matrix_create(dla_world(), DLA_F64, n, 1, NULL, &b) || dla_shift_diagonal(2, a) ||
                 dla_matrix_fill_constant(b, 3) || dla_linsolve(a, b, b, NULL, NULL) ||
                 dla_matrix_get(b, n - 1, 0, &x);
    printf("%s %d\n", dla_backend(), dla_grid_size(dla_world()));
    dla_matrix_destroy(a);
    dla_matrix_destroy(b);
    dla_finalize();
    return failed || x != 1.5;
}
