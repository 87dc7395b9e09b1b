// Solves 2i x = 1 + 3i, which shows that complex scalars pass between C++ and C.
#include <dla/dla.h>

int main() {
    dla_matrix *a = nullptr, *b = nullptr;
    dla_factors *lu = nullptr;
    dla_scalar x;
    bool failed = dla_init(nullptr, nullptr) || dla_matrix_create(dla_world(), DLA_C128, 1, 1, nullptr, &a) ||
                  dla_matrix_create_like(a, DLA_DEFAULT_TYPE, &b) || dla_matrix_set(a, 0, 0, {0, 2}) ||
                  dla_matrix_set(b, 0, 0, {1, 3}) || dla_factor(a, DLA_LU, nullptr, &lu) ||
                  dla_solve(lu, DLA_NO_TRANS, b, b) || dla_matrix_get(b, 0, 0, &x);
    printf("%s %d\n", dla_backend(), dla_grid_size(dla_world()));
    dla_factors_destroy(lu);
    dla_matrix_destroy(a);
    dla_matrix_destroy(b);
    dla_finalize();
    return failed || x != dla_scalar(1.5, -0.5);
}
