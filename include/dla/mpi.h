/** @file
 * For programs that use MPI or ScaLAPACK themselves. Only libdla_mpi has these functions.
 */
#ifndef DLA_MPI_H
#define DLA_MPI_H

#include <dla/dla.h>

#ifdef __cplusplus
extern "C++" {
#include <mpi.h>
}
#else
#include <mpi.h>
#endif

/** Arranges a duplicate of the communicator as dla_grid_create() would. It needs no dla_init() and touches
 * no other communicator. Collective over `communicator`.
 *
 * - DLA_ERR_STATE: MPI is not running.
 * - DLA_ERR_UNSUPPORTED: the ranks run different versions, or represent numbers differently. */
DLA_API dla_status dla_grid_from_comm(MPI_Comm communicator, int rows, int cols, dla_grid **grid);

/** As dla_grid_from_comm(), with rank map[row + col * rows] at each position, as in the BLACS's gridmap.
 * Ranks that the map leaves out hold no data and still take part in every call. Collective over
 * `communicator`. */
DLA_API dla_status dla_grid_from_map(MPI_Comm communicator, int rows, int cols, const int *map,
                                     dla_grid **grid);

/** Makes a communicator of the grid's group, in which each rank keeps its number. It is the caller's to free,
 * and its messages never meet dla's. It has MPI's default error handler. Collective. */
DLA_API dla_status dla_grid_comm(const dla_grid *grid, MPI_Comm *communicator);

/** dla_matrix_wrap() for a ScaLAPACK array and its 9-entry descriptor. A rank beyond the grid may pass a
 * descriptor with any contents. Collective.
 *
 * - DLA_ERR_ARGUMENT: among others, the program's BLACS knows the descriptor's context, and that has another
 *   shape than the grid or places a rank elsewhere. */
DLA_API dla_status dla_matrix_wrap_scalapack(dla_grid *grid, dla_type type, const int *descriptor, void *data,
                                             dla_matrix **a);

#endif
