/** @file
 * Handles between C and Fortran. It is installed with the Fortran binding.
 *
 * Both handles name one object, which either language destroys once. The Fortran handle is then stale.
 */
#ifndef DLA_FORTRAN_H
#define DLA_FORTRAN_H

#include <dla/types.h>

/** The grid's Fortran handle, the same one each time; 0 for NULL, or if there is no memory. Local. */
DLA_API int dla_grid_c2f(dla_grid *grid);

/** The grid; NULL for a handle that is 0, stale, made up or of another kind, or without memory. Local. */
DLA_API dla_grid *dla_grid_f2c(int handle);

/** As dla_grid_c2f(), for a matrix. Local. */
DLA_API int dla_matrix_c2f(dla_matrix *a);

/** As dla_grid_f2c(), for a matrix. Local. */
DLA_API dla_matrix *dla_matrix_f2c(int handle);

/** As dla_grid_c2f(), for a vector. Local. */
DLA_API int dla_vector_c2f(dla_vector *x);

/** As dla_grid_f2c(), for a vector. Local. */
DLA_API dla_vector *dla_vector_f2c(int handle);

/** As dla_grid_c2f(), for factors. Local. */
DLA_API int dla_factors_c2f(dla_factors *factors);

/** As dla_grid_f2c(), for factors. Local. */
DLA_API dla_factors *dla_factors_f2c(int handle);

#endif
