/* The C half of mixed.f90, messages.f90 and overhead.f90. */
#include <dla/dla.h>
#include <dla/fortran.h>
#include <stdbool.h>
#include <string.h>

int make_identity(int grid, int n);
int destroy_matrix(int handle);
bool handles_end_with_objects(void);
void *local_data(int handle);
bool message_in_c_has(const char *words);
double time_products(int a, int c, int count);

int make_identity(int grid, int n) {
    dla_matrix *a;
    dla_matrix_create(dla_grid_f2c(grid), DLA_F64, n, n, NULL, &a);
    dla_matrix_fill_identity(a);
    int handle = dla_matrix_c2f(a);
    return handle == dla_matrix_c2f(a) && grid == dla_grid_c2f(dla_world()) && !dla_vector_f2c(handle)
               ? handle
               : 0;
}

/* Gives its rows, or -1 if there is no such matrix. */
int destroy_matrix(int handle) {
    dla_matrix *a = dla_matrix_f2c(handle);
    int rows = (int)dla_matrix_rows(a);
    dla_matrix_destroy(a);
    return rows;
}

bool handles_end_with_objects(void) {
    dla_grid *grid;
    dla_vector *x;
    dla_matrix *a;
    dla_factors *lu;
    dla_grid_split(dla_world(), 0, &grid);
    dla_vector_create(grid, DLA_F32, 2, NULL, &x);
    dla_matrix_create(grid, DLA_F32, 2, 2, NULL, &a);
    dla_factor(a, DLA_LU, NULL, &lu);
    int f_grid = dla_grid_c2f(grid), f_x = dla_vector_c2f(x), f_column = dla_matrix_c2f(dla_vector_matrix(x));
    int f_a = dla_matrix_c2f(a), f_lu = dla_factors_c2f(lu);
    bool were_live = dla_vector_f2c(f_x) == x && dla_matrix_f2c(f_column) && dla_factors_f2c(f_lu) == lu;
    dla_vector_destroy(x);
    dla_factors_destroy(lu);
    bool others_live = dla_matrix_f2c(f_a) == a && dla_grid_f2c(f_grid) == grid;
    dla_grid_destroy(grid);
    dla_matrix_destroy(a);
    return were_live && others_live && !dla_grid_f2c(f_grid) && !dla_vector_f2c(f_x) &&
           !dla_matrix_f2c(f_column) && !dla_matrix_f2c(f_a) && !dla_factors_f2c(f_lu);
}

void *local_data(int handle) {
    dla_local local = {0};
    dla_matrix_local(dla_matrix_f2c(handle), &local);
    return local.data;
}

bool message_in_c_has(const char *words) {
    return strstr(dla_error_message(), words);
}

double time_products(int a, int c, int count) {
    const dla_matrix *factor = dla_matrix_f2c(a);
    dla_matrix *product = dla_matrix_f2c(c);
    double start = dla_seconds();
    for (int i = 0; i < count; i++)
        dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, factor, factor, 0, product);
    return dla_seconds() - start;
}
