/* The general algorithm for P A = L U. */
#pragma once

#include "core/progress.h"
#include "dist/handles/view.h"

/* A step. Pivots count from 0, and reach every process of the grid. Before and after it, they and the matrix
 * are as LAPACK would leave them after the columns that are done. */
void dlai_lu_blocked(call *c, view original, bool tournament, int32_t *pivots, progress_state *so_far);
