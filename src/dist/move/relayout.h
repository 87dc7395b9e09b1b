/* Gives an algorithm its operand as it is if the layout suits, and otherwise a redistributed copy. */
#pragma once

#include "dist/handles/view.h"

typedef struct relayout {
    view original, working;
    bool copied;
} relayout;

/* Blocks suit unless they are so small that messages and products are tiny, or so large that processes idle.
 */
relayout dlai_relayout_plan(call *c, view original);

/* Into the working view, and back. Steps, collective over the call. */
relayout dlai_relayout_load(call *c, relayout r);
void dlai_relayout_store(call *c, relayout r);

static inline relayout relayout_of(call *c, view original) {
    return dlai_relayout_load(c, dlai_relayout_plan(c, original));
}

/* Gives all ranks what those of the working grid have, if that is another. A step, collective over the call.
 */
void dlai_relayout_tell(call *c, relayout r, block b);

/* Room for all of a view on its group's rank 0. */
view dlai_scratch_on_one(call *c, view like);
