/* Other shapes of a grid's group, for algorithms to work on. They are kept with the group, which all of its
 * grids share. */
#pragma once

#include "dist/handles/call.h"

/* Rows * cols of the group's ranks, from rank 0 on and placed by hosts. Local; after a failure it gives
 * `grid`. Transfers can use it at once, and all else once it is connected. */
dla_grid *dlai_subgrid(call *c, dla_grid *grid, int rows, int cols);

/* A step, which is collective over a subgrid's ranks the first time. Other grids are connected already. */
void dlai_subgrid_connect(const call *c, dla_grid *grid);

void dlai_subgrids_free(group *g);
