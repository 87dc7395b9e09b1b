/** @file
 * Vectors. Filling, gathering, norms and the rest are the matrix calls, through dla_vector_matrix().
 */
#ifndef DLA_VECTOR_H
#define DLA_VECTOR_H

#include <dla/matrix.h>

/** Makes a vector of zeros, laid out as a matrix of one column. Collective. */
DLA_API dla_status dla_vector_create(dla_grid *grid, dla_type type, int64_t length, const dla_layout *layout,
                                     dla_vector **x);

/** Makes a vector of zeros laid out as the model is; DLA_DEFAULT_TYPE takes its type. Collective. */
DLA_API dla_status dla_vector_create_like(const dla_vector *model, dla_type type, dla_vector **x);

/** Makes a vector that shares `length` entries of `x` from `start` on. Local. */
DLA_API dla_status dla_vector_view(dla_vector *x, int64_t start, int64_t length, dla_vector **view);

/** Makes a vector that shares one row of a matrix. Local. */
DLA_API dla_status dla_matrix_view_row(dla_matrix *a, int64_t row, dla_vector **view);

/** Makes a vector that shares one column of a matrix. Local. */
DLA_API dla_status dla_matrix_view_col(dla_matrix *a, int64_t col, dla_vector **view);

/** Gives up the handle. Ignores NULL. Local. */
DLA_API void dla_vector_destroy(dla_vector *x);

/** The number of entries, or -1 for an invalid vector. Local. */
DLA_API int64_t dla_vector_length(const dla_vector *x);

/** The vector as a matrix of one column, or of one row if it comes from a row; NULL for an invalid vector.
 * The handle belongs to the vector, and dla_matrix_destroy() ignores it. Local. */
DLA_API dla_matrix *dla_vector_matrix(const dla_vector *x);

/** Copies the diagonal into a vector of the same type and of length min(rows, cols). Collective. */
DLA_API dla_status dla_matrix_get_diagonal(const dla_matrix *a, dla_vector *diagonal);

/** Copies such a vector onto the diagonal. Collective. */
DLA_API dla_status dla_matrix_set_diagonal(dla_matrix *a, const dla_vector *diagonal);

#endif
