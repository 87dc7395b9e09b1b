/* dla's grids for the contexts of the BLACS. */
#pragma once

#include <dla/mpi.h>

/* Where this process sits in a context. Everything is -1 if it has no place there. */
typedef struct place {
    int procs[2], me[2];
} place;

place place_in(int context);

/* The BLACS's own, in which ranks go row by row. */
MPI_Comm communicator_of(int context);

/* These are collective over the context, which owns the grids. The last few that were asked for stay valid.
 */
dla_grid *grid_of(int context);
dla_grid *grid_within(int context, const int procs[2], const int *map);
