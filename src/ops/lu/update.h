/* Applies a factored panel to the columns on its right: its row swaps, and the solve for U. */
#pragma once

#include "dist/move/pipeline.h"
#include "dist/move/rows.h"

typedef struct updater {
    call *c;
    view a;
    int32_t *order;     /* 0, 1, 2, ... between panels */
    int32_t *from, *to; /* the rows that the panel's swaps move, its own first */
    row_exchange moves;
    row_exchange pivot_rows; /* with several process rows: takes the panel's own out of `moves` */
    block u12;               /* likewise: the panel's rows of U, on every process row */
} updater;

updater dlai_updater_plan(call *c, view a, int64_t width);

/* Once for each panel, before its updates. */
void dlai_updater_route(updater *u, const panel *p);

/* Swaps the rows of some of the matrix's columns, and returns their U12 on every process row. Collective over
 * the process column. */
block dlai_swap_and_solve(updater *u, const panel *p, view columns);
