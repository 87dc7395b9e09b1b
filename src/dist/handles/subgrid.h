/* Other shapes of a grid's group, for algorithms to work on. They are kept with the group, which all of its
 * grids share. */
#pragma once

#include "dist/handles/call.h"

/* Rows * cols of the group's ranks, from rank 0 on and placed by hosts. Local; after a failure it gives
 * `grid`. Transfers can use it at once, and all else once it is connected. */
dla_grid *dlai_subgrid(call *c, dla_grid *grid, int rows, int cols);

/* A step, which is collective over a subgrid's ranks the first time. Other grids are connected already. */
void dlai_subgrid_connect(const call *c, dla_grid *grid);

/* All of a grid's ranks if so many have work, and else a power of two, so that a group gathers few subgrids.
 */
static inline int ranks_for(const dla_grid *grid, int64_t worthwhile) {
    int size = 1;
    while (size <= worthwhile / 2 && size < grid_positions(grid))
        size *= 2;
    return worthwhile >= grid_positions(grid) ? grid_positions(grid) : size;
}

/* The ranks at consecutive positions of a grid, in that order. It is kept likewise. A step for those ranks
 * alone, which is collective the first time. */
comm dlai_team(call *c, const dla_grid *grid, span positions);

void dlai_subgrids_free(group *g);
