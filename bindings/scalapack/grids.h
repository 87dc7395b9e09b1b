/* dla's grids for the contexts of the BLACS. */
#pragma once

#include <dla/types.h>
#include <stdbool.h>

/* Lends a grid on the context's processes, in which rank map[row + col * procs[ROWS]] has each position, or
 * they go row by row if `map` is NULL. It is NULL on all if MPI or memory does not allow one, and stays valid
 * while a few others are asked for. Collective over the context. */
dla_grid *grid_within(int context, const int procs[2], const int *map);

/* The BLAS maps a large buffer in its first call and cannot do without it, so this makes that call before dla
 * takes any workspace. Local. */
bool wake_blas(void);
