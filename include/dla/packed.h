/** @file
 * Packed matrices: square, and symmetric, Hermitian or triangular, in the memory of one triangle.
 *
 * A packed matrix is a dla_matrix. These calls take it, and all others answer DLA_ERR_UNSUPPORTED:
 *
 * - as the whole matrix that it stands for: the fills, dla_matrix_clone(), dla_matrix_get(),
 *   dla_matrix_set(), dla_matrix_write(), dla_matrix_print(), dla_scale(), dla_add(), dla_gemm(), dla_gemv(),
 *   dla_norm(), the calls on the diagonal, dla_linsolve(), dla_gmres() and dla_cg();
 * - as its triangle, which must be the one that they name: the symmetric, Hermitian and triangular products,
 *   solves, updates and norms of dla/blas.h, and dla_trtri();
 * - dla_factor() with DLA_CHOLESKY or DLA_TRIANGULAR. Such factors solve, give the determinant, the condition
 *   and the inverse, and can be updated and saved.
 */
#ifndef DLA_PACKED_H
#define DLA_PACKED_H

#include <dla/matrix.h>

/** What lies outside a packed matrix's triangle. */
typedef enum dla_structure {
    DLA_STRUCTURE_SYMMETRIC = 41, /**< A = A^T */
    DLA_STRUCTURE_HERMITIAN = 42, /**< A = A^H. The diagonal keeps only real parts. */
    DLA_STRUCTURE_TRIANGULAR = 43 /**< Zeros. */
} dla_structure;

/** Makes an n x n matrix of zeros that stores the given triangle. Collective. */
DLA_API dla_status dla_matrix_create_packed(dla_grid *grid, dla_type type, int64_t n, dla_structure structure,
                                            dla_triangle triangle, const dla_layout *layout, dla_matrix **a);

/** The structure, or 0 for a matrix that is not packed. Local. */
DLA_API dla_structure dla_packed_structure(const dla_matrix *a);

/** The triangle that is stored, or 0 for a matrix that is not packed. Local. */
DLA_API dla_triangle dla_packed_triangle(const dla_matrix *a);

/** Makes a packed matrix, on the same grid, of one triangle of a square dense one. Collective. */
DLA_API dla_status dla_packed_from_dense(const dla_matrix *dense, dla_structure structure,
                                         dla_triangle triangle, dla_matrix **a);

/** Writes the whole matrix into a dense one of the same size and type. Collective. */
DLA_API dla_status dla_packed_to_dense(const dla_matrix *a, dla_matrix *dense);

/** dla_matrix_read() for one triangle of a square matrix's file, without forming the dense matrix.
 * Collective. */
DLA_API dla_status dla_matrix_read_packed(dla_grid *grid, const char *path, dla_type type,
                                          dla_structure structure, dla_triangle triangle,
                                          const dla_layout *layout, dla_matrix **a);

#endif
