/** @file
 * Matrices: making them, views, their local storage, and setting and reading entries.
 */
#ifndef DLA_MATRIX_H
#define DLA_MATRIX_H

#include <dla/types.h>

/** Where a matrix keeps its entries between calls. */
typedef enum dla_memory {
    DLA_MEMORY_HOST = 0,  /**< In each rank's own memory. */
    DLA_MEMORY_DEVICE = 1 /**< On each rank's GPU, if all have one with room; dla_matrix_layout() tells. */
} dla_memory;

/** A block-cyclic layout. Row m lies on process row (m / block_rows + first_row) mod P; columns likewise.
 * NULL, or zero for a block size, asks for the default. */
typedef struct dla_layout {
    int64_t block_rows;  /**< Rows in a block. */
    int64_t block_cols;  /**< Columns in a block. */
    int first_row;       /**< The process row that holds row 0. */
    int first_col;       /**< The process column that holds column 0. */
    int64_t memory;      /**< A dla_memory, for dense matrices and vectors. */
    int64_t reserved[3]; /**< Must be zero. */
} dla_layout;

/** Replaces zero block sizes by the defaults for a rows x cols matrix on a grid of that shape. Local. */
DLA_API dla_status dla_layout_resolve(int grid_rows, int grid_cols, int64_t rows, int64_t cols,
                                      dla_layout *layout);

/** The size of this rank's part of such a matrix, for allocating an array to wrap. Local. */
DLA_API dla_status dla_layout_local_size(const dla_grid *grid, int64_t rows, int64_t cols,
                                         const dla_layout *layout, int64_t *local_rows, int64_t *local_cols);

/** Makes a matrix of zeros. Each dimension may be up to 2^31 - 1. Collective. */
DLA_API dla_status dla_matrix_create(dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                                     const dla_layout *layout, dla_matrix **a);

/** Makes a matrix of zeros whose entries lie on the same ranks as the model's, which may be a view.
 * DLA_DEFAULT_TYPE takes the model's type. Collective. */
DLA_API dla_status dla_matrix_create_like(const dla_matrix *model, dla_type type, dla_matrix **a);

/** Makes a copy whose entries lie on the same ranks as those of `a`, which may be a view, a band or a packed
 * matrix. DLA_DEFAULT_TYPE keeps the type. Collective.
 *
 * - DLA_ERR_RANGE: the entry at the position does not fit the type, as in dla_redistribute(). */
DLA_API dla_status dla_matrix_clone(const dla_matrix *a, dla_type type, dla_matrix **copy);

/** Makes a matrix of the caller's local arrays without copying them. An array must outlive the matrix and
 * its views and factors; it may be NULL on a rank that owns nothing. It lies in the layout's memory.
 * Collective. */
DLA_API dla_status dla_matrix_wrap(dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                                   const dla_layout *layout, void *data, int64_t ld, dla_matrix **a);

/** Makes a matrix that shares, and keeps alive, the entries of `a` from (row, col) on. Local. */
DLA_API dla_status dla_matrix_view(dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols,
                                   dla_matrix **view);

/** Gives up the handle; the storage goes with its last view or factors. Ignores NULL. Local. */
DLA_API void dla_matrix_destroy(dla_matrix *a);

/** The number of rows, or -1 for an invalid matrix. Local. */
DLA_API int64_t dla_matrix_rows(const dla_matrix *a);

/** The number of columns, or -1 for an invalid matrix. Local. */
DLA_API int64_t dla_matrix_cols(const dla_matrix *a);

/** The type of the entries, or DLA_DEFAULT_TYPE for an invalid matrix. Local. */
DLA_API dla_type dla_matrix_type(const dla_matrix *a);

/** Lends the grid, which the caller must not destroy; NULL for an invalid matrix. Local. */
DLA_API dla_grid *dla_matrix_grid(const dla_matrix *a);

/** The block sizes, the memory, and the position of the process that holds entry (0, 0). A view's first block
 * may be shorter than the others. Local. */
DLA_API dla_status dla_matrix_layout(const dla_matrix *a, dla_layout *layout);

/** This rank's part of a matrix: local entry (i, j) is element i + j * ld of `data`. */
typedef struct dla_local {
    void *data;          /**< Elements of the matrix's type, in its layout's memory. */
    int64_t rows;        /**< Rows on this rank. */
    int64_t cols;        /**< Columns on this rank. */
    int64_t ld;          /**< The leading dimension, in elements. */
    int64_t reserved[4]; /**< For later versions. */
} dla_local;

/** Lends the local storage. Refilling it makes factors stale; a write to few entries may escape that. Local.
 */
DLA_API dla_status dla_matrix_local(const dla_matrix *a, dla_local *local);

/** The row of the matrix that is this rank's `local_row`, or -1 if there is none. Local. */
DLA_API int64_t dla_matrix_global_row(const dla_matrix *a, int64_t local_row);

/** The column of the matrix that is this rank's `local_col`, or -1 if there is none. Local. */
DLA_API int64_t dla_matrix_global_col(const dla_matrix *a, int64_t local_col);

/** Where a row lies in this rank's part, or -1 if the rank does not hold it. Local. */
DLA_API int64_t dla_matrix_local_row(const dla_matrix *a, int64_t row);

/** Where a column lies in this rank's part, or -1 if the rank does not hold it. Local. */
DLA_API int64_t dla_matrix_local_col(const dla_matrix *a, int64_t col);

/** The rank that holds an entry, or -1 if there is no such entry. Local. */
DLA_API int dla_matrix_owner(const dla_matrix *a, int64_t row, int64_t col);

/** Sets the rows x cols entries from (row, col) on, counted within the matrix or view being filled. `block`
 * holds their present values. It must not communicate. Nonzero fails the fill. So does an exception or a
 * longjmp, which goes on to the caller on its own rank. */
typedef int (*dla_fill_fn)(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                           int64_t ld);

/** Calls `fill` for the blocks that this rank owns. Collective.
 *
 * - DLA_ERR_CALLBACK: it failed on the block at the position, and the matrix is partly filled. */
DLA_API dla_status dla_matrix_fill(dla_matrix *a, dla_fill_fn fill, void *context);

/** dla_matrix_fill() for one triangle with the diagonal. The callback is never shown another entry, and near
 * the diagonal gets single columns. Collective. */
DLA_API dla_status dla_matrix_fill_triangle(dla_triangle triangle, dla_matrix *a, dla_fill_fn fill,
                                            void *context);

/** Sets every entry to `value`. Collective. */
DLA_API dla_status dla_matrix_fill_constant(dla_matrix *a, dla_scalar value);

/** Sets the diagonal to one and the rest to zero. Collective. */
DLA_API dla_status dla_matrix_fill_identity(dla_matrix *a);

/** Sets real and imaginary parts to uniform numbers in [-1, 1] that depend only on the seed and the entry's
 * position, not on the layout or the backend. Collective. */
DLA_API dla_status dla_matrix_fill_random(dla_matrix *a, uint64_t seed);

/** Gives every rank one entry. Collective. */
DLA_API dla_status dla_matrix_get(const dla_matrix *a, int64_t row, int64_t col, dla_scalar *value);

/** Sets one entry to the value that its owner passes. Collective. */
DLA_API dla_status dla_matrix_set(dla_matrix *a, int64_t row, int64_t col, dla_scalar value);

#endif
