/** @file
 * Moving entries between matrices, and between a matrix and the caller's arrays.
 */
#ifndef DLA_TRANSFER_H
#define DLA_TRANSFER_H

#include <dla/types.h>

/** Copies a whole array of the matrix's type from the root into the matrix. `data` and `ld` count only on
 * the root; with DLA_ALL_RANKS every rank takes its part from its own copy. Collective. */
DLA_API dla_status dla_matrix_scatter(dla_matrix *a, int root, const void *data, int64_t ld);

/** Copies the matrix into a whole array on the root, or on every rank with DLA_ALL_RANKS. Collective. */
DLA_API dla_status dla_matrix_gather(const dla_matrix *a, int root, void *data, int64_t ld);

/** dla_matrix_scatter() for an array that is stored row by row: entry (i, j) is element i * ld + j.
 * Collective. */
DLA_API dla_status dla_matrix_scatter_row_major(dla_matrix *a, int root, const void *data, int64_t ld);

/** dla_matrix_gather() into such an array. Collective. */
DLA_API dla_status dla_matrix_gather_row_major(const dla_matrix *a, int root, void *data, int64_t ld);

/** Copies row i of the count x cols array `data` to row row_list[i] of the matrix. Each rank lists its own
 * rows, in any order; a row listed more than once must have the same values each time. Collective. */
DLA_API dla_status dla_matrix_scatter_rows(dla_matrix *a, const int64_t *row_list, int64_t count,
                                           const void *data, int64_t ld);

/** Copies row row_list[i] of the matrix to row i of `data`. Lists may repeat and overlap. Collective. */
DLA_API dla_status dla_matrix_gather_rows(const dla_matrix *a, const int64_t *row_list, int64_t count,
                                          void *data, int64_t ld);

/** Copies between matrices of one size, whatever their layouts, grids and types. Conversion rounds; a value
 * too large for the new type, or an imaginary part that a real one would drop, gives DLA_ERR_RANGE.
 *
 * Between a group and groups within it, the larger group calls, and ranks without the smaller group's matrix
 * pass NULL for it. Going down, every sub-group that passes a matrix gets a copy; going up, there is one
 * source. Collective over the larger group. */
DLA_API dla_status dla_redistribute(const dla_matrix *from, dla_matrix *to);

/** As dla_redistribute(), but several sub-groups may pass a source, and `to` becomes their sum. Collective
 * over the larger group. */
DLA_API dla_status dla_redistribute_sum(const dla_matrix *from, dla_matrix *to);

/** As dla_redistribute(), but `to` becomes op(from). The two must not overlap. Collective over the larger
 * group. */
DLA_API dla_status dla_transpose(dla_op op, const dla_matrix *from, dla_matrix *to);

#endif
