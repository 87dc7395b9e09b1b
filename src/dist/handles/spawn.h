/* Grids that include spawned copies of the program. */
#pragma once

#include "core/error.h"

/* In a spawned copy, joins those who started it. Collective over both sides. */
bool dlai_join_spawners(failure *f);

/* Gives up the grids that have not been released. If `together`, all of their ranks are doing so. */
void dlai_forget_grown_grids(bool together);
