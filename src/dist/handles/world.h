/* The grid of all processes. If the program started MPI, dla_init() may not communicate, so the world gets
 * its communicators at its first collective call. */
#pragma once

#include "dist/handles/grid.h"

/* Whether the grid can communicate now; otherwise says why. Local. */
bool dlai_grid_usable(failure *f, const dla_grid *grid);

bool dlai_world_awaits_connection(const group *g);

/* Collective over all processes, with one verdict. */
bool dlai_world_connect(failure *f);
