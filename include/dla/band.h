/** @file
 * Band matrices: square, with entry (i, j) stored only where -lower <= j - i <= upper.
 *
 * A band matrix is a dla_matrix. dla deals its rows out by itself, so it has no layout. The fills,
 * dla_matrix_clone(), dla_matrix_get(), dla_matrix_set(), dla_scale(), dla_add(), dla_gemm(), dla_gemv(),
 * dla_norm(), dla_factor(), dla_linsolve() and dla_eigh() take it, and dla_solve() and the determinant and
 * condition estimate take its factors. Calls that need dense storage answer DLA_ERR_UNSUPPORTED.
 */
#ifndef DLA_BAND_H
#define DLA_BAND_H

#include <dla/types.h>

/** As a bandwidth: the smallest that holds every nonzero entry. */
#define DLA_NARROWEST (-1)

/** Makes an n x n matrix of zeros with `lower` diagonals below the main one and `upper` above. Collective. */
DLA_API dla_status dla_matrix_create_band(dla_grid *grid, dla_type type, int64_t n, int64_t lower,
                                          int64_t upper, dla_matrix **a);

/** The number of diagonals below the main one; -1 for a dense or an invalid matrix. Local. */
DLA_API int64_t dla_band_lower(const dla_matrix *a);

/** The number of diagonals above the main one; -1 for a dense or an invalid matrix. Local. */
DLA_API int64_t dla_band_upper(const dla_matrix *a);

/** Copies LAPACK's band storage from the root: entry (i, j) is element upper + i - j + j * ld of `data`,
 * whose unused corners may hold anything. `data` and `ld` count only on the root; with DLA_ALL_RANKS every
 * rank takes its part from its own copy. Collective. */
DLA_API dla_status dla_band_scatter(dla_matrix *a, int root, const void *data, int64_t ld);

/** The reverse of dla_band_scatter(), to the root or to DLA_ALL_RANKS. The unused corners become zero.
 * Collective. */
DLA_API dla_status dla_band_gather(const dla_matrix *a, int root, void *data, int64_t ld);

/** Copies the n - |offset| entries with j - i = offset from an array on the root, or on DLA_ALL_RANKS. The
 * diagonal must lie within the band. Collective. */
DLA_API dla_status dla_band_scatter_diagonal(dla_matrix *a, int64_t offset, int root, const void *data);

/** The reverse of dla_band_scatter_diagonal(). Collective. */
DLA_API dla_status dla_band_gather_diagonal(const dla_matrix *a, int64_t offset, int root, void *data);

/** Makes a band matrix, on the same grid, of a square dense one's entries within the bandwidths. Either may
 * be DLA_NARROWEST, which leaves nothing out. Collective. */
DLA_API dla_status dla_band_from_dense(const dla_matrix *dense, int64_t lower, int64_t upper, dla_matrix **a);

/** Copies into a dense matrix of the same size and type, with zeros outside the band. Collective. */
DLA_API dla_status dla_band_to_dense(const dla_matrix *a, dla_matrix *dense);

/** Makes the narrowest band matrix that holds a square Matrix Market file's nonzero entries, without forming
 * the dense one. The file is read twice, so it cannot be a pipe. Types and errors are dla_matrix_read()'s.
 *
 * Unless `widest` is 0, an entry that takes lower + upper beyond widest * n ends the reading at once, with
 * DLA_ERR_UNSUPPORTED. Collective. */
DLA_API dla_status dla_matrix_read_band(dla_grid *grid, const char *path, dla_type type, double widest,
                                        dla_matrix **a);

#endif
