/* Handles for programs that mix C and Fortran. */
#include "handles.h"

#include <dla/fortran.h>
#include <stddef.h>

static void *object_of(handle_kind kind, int handle) {
    entry e = dlaf_handle_find(handle);
    return e.kind == kind ? e.object : NULL;
}

int dla_grid_c2f(dla_grid *grid) {
    return dlaf_handle_share(HANDLE_GRID, grid, false, 0);
}

dla_grid *dla_grid_f2c(int handle) {
    return object_of(HANDLE_GRID, handle);
}

int dla_matrix_c2f(dla_matrix *a) {
    return dlaf_handle_share(HANDLE_MATRIX, a, false, 0);
}

dla_matrix *dla_matrix_f2c(int handle) {
    return object_of(HANDLE_MATRIX, handle);
}

int dla_vector_c2f(dla_vector *x) {
    return dlaf_handle_share(HANDLE_VECTOR, x, false, 0);
}

dla_vector *dla_vector_f2c(int handle) {
    return object_of(HANDLE_VECTOR, handle);
}

int dla_factors_c2f(dla_factors *factors) {
    return dlaf_handle_share(HANDLE_FACTORS, factors, false, 0);
}

dla_factors *dla_factors_f2c(int handle) {
    return object_of(HANDLE_FACTORS, handle);
}

void dla_fortran_forget(int handle) {
    dlaf_handle_forget(handle);
}
