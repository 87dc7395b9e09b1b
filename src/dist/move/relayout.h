/* Gives an algorithm its operand as it is if the layout suits, and otherwise a re-laid copy. */
#pragma once

#include "dist/handles/view.h"

typedef struct relayout {
    view original, working;
    bool copied;
} relayout;

/* Blocks suit unless they are so small that messages and products are tiny, or so large that processes idle.
 */
relayout dlai_relayout_plan(call *c, view original);

/* Whether the call may take a copy that it could do without. If so, it is taken to do it. */
bool dlai_call_permits_copy(call *c);

/* Agrees. If memory was lacking beside such a copy, it takes the call back to `before`, its state ahead of
 * the preparation, and returns true: the caller prepares again, and gets no copies. */
bool dlai_agree_or_prepare_again(call *c, const call *before);

/* Into the working view, and back. Collective over the call. */
void dlai_relayout_load(call *c, const relayout *r);
void dlai_relayout_store(call *c, const relayout *r);
