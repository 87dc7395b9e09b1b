/* The factorization of one panel by the process column that owns it. */
#pragma once

#include "dist/move/election.h"
#include "dist/move/pipeline.h"

/* Factors `a`, the panel from its diagonal down, in place. Sets the pivots, counted from its first row, and
 * the square, to the diagonal block's factors. Collective over the process column. */
void dlai_panel_lu(const election *among_rows, view a, const panel *p);
