/* Gives an algorithm its operand as it is if the layout suits, and otherwise a re-laid copy. */
#pragma once

#include "dist/view.h"

typedef struct relaid {
    view original, working;
    bool copied;
} relaid;

/* Blocks suit unless they are so small that messages and products are tiny, or so large that processes idle.
 */
relaid dlai_relay_prepare(call *c, view original);

/* Into the working view, and back. Collective over the call. */
void dlai_relay_load(call *c, const relaid *r);
void dlai_relay_store(call *c, const relaid *r);
