/** @file
 * A running program starts more copies of itself, works with them, and releases them.
 *
 * A copy starts at main(), with the arguments and the working directory of the parent's rank 0. Its
 * dla_init() joins the grid, and its dla_world() holds the copies that were started with it.
 */
#ifndef DLA_SPAWN_H
#define DLA_SPAWN_H

#include <dla/types.h>

/** Starts `count` copies of the program, and makes a grid in the default shape of the parent's ranks, which
 * keep their numbers, followed by the copies. The program need not have been started by mpiexec. `hosts` is
 * a list such as "node1,node2", over which the copies are dealt in turn; with NULL or "", MPI places them.
 * The serial library starts nothing, and gives a grid of its one process.
 *
 * The library owns the grid until dla_grid_release() or the last dla_finalize(). Collective over the
 * parent.
 *
 * - DLA_ERR_COMMUNICATION: MPI could not start them; some MPIs end the job instead.
 * - DLA_ERR_IO: the system does not tell how the program was started. */
DLA_API dla_status dla_grid_spawn(dla_grid *parent, int count, const char *hosts, dla_grid **grid);

/** In a copy, the grid that it was started to join, until that is released. Else NULL. Local. */
DLA_API dla_grid *dla_spawned_grid(void);

/** Ends a grid that dla_grid_spawn() made, after which the copies can call dla_finalize() and exit while the
 * others go on. DLA_ERR_STATE means that a matrix, factors or a rearranged grid on it still exist; destroy
 * those first, and any grids split from it. Collective over the grid. */
DLA_API dla_status dla_grid_release(dla_grid *grid);

#endif
