/* Applies a factored panel to other columns: its row swaps, and the solve for U. Views begin at the panel's
 * first row. All but the plan are collective over the process column. */
#pragma once

#include "dist/move/rows.h"

/* Row i changes places with row pivots[i] - base, for one i after another. */
typedef struct swap_list {
    const int32_t *pivots;
    int64_t count, base;
} swap_list;

typedef struct updater {
    call *c;
    int32_t *order;     /* 0, 1, 2, ... between panels */
    int32_t *from, *to; /* the rows that the panel's swaps move, its own first */
    row_exchange moves;
    /* With several process rows: */
    row_exchange pivot_rows; /* takes the panel's own out of `moves` */
    block u12;               /* the panel's rows of U, on every process row */
    block merged;            /* room for all rows that move, while those are few entries */
} updater;

updater dlai_updater_plan(call *c, view a, int64_t width);

void dlai_swap_rows(updater *u, swap_list s, view columns);

/* Swaps the rows, and returns U12 = L11^-1 A12 on every process row. */
block dlai_swap_and_solve(updater *u, swap_list s, block l11, view columns);
