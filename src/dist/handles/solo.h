/* A stretch of a call that the one holder of a matrix runs alone, as if it were the whole group. */
#pragma once

#include "dist/handles/view.h"

/* It must stay in place. */
typedef struct solo {
    call *c;
    comm members, outer_comm;
    const group *outer_group;

    int holder;
    group group;
    dla_grid grid;
} solo;

/* Returns whether this process holds the view, which then becomes one on a grid of this process alone. */
bool dlai_solo_begin(call *c, solo *s, view *a);

/* Gives all ranks the holder's failure and its packed results, in one broadcast if there is no failure. A
 * step. */
void dlai_solo_end(solo *s, int count, const block *results);
