/* Applies a factored panel to the columns on its right: its row swaps, the solve for U, and the product. */
#pragma once

#include "dist/move/rows.h"
#include "ops/lu/distributed/panel.h"

typedef struct updater {
    call *c;
    view a;
    int32_t *order;     /* 0, 1, 2, ... between panels */
    int32_t *from, *to; /* the rows that the panel's swaps move, its own first */
    row_exchange moves;
    row_exchange pivot_rows; /* with several process rows: takes the panel's own out of `moves` */
    char *u;                 /* likewise: the panel's rows of U, on every process row */
} updater;

updater dlai_updater_prepare(call *c, view a, int64_t width);

/* Before the first panel. */
void dlai_updater_start(updater *u);

/* Once for each panel, before its updates. */
void dlai_updater_plan(updater *u, const panel *p);

/* Collective over the process column. */
void dlai_update(updater *u, const panel *p, span cols);
