/* The C half of mixed.f90 and overhead.f90. */
#include <dla/dla.h>
#include <dla/fortran.h>

int make_identity(int grid, int n);
int destroy_matrix(int handle);
void *local_data(int handle);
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
    dla_fortran_forget(handle);
    return rows;
}

void *local_data(int handle) {
    dla_local local = {0};
    dla_matrix_local(dla_matrix_f2c(handle), &local);
    return local.data;
}

double time_products(int a, int c, int count) {
    const dla_matrix *factor = dla_matrix_f2c(a);
    dla_matrix *product = dla_matrix_f2c(c);
    double start = dla_seconds();
    for (int i = 0; i < count; i++)
        dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, factor, factor, 0, product);
    return dla_seconds() - start;
}
