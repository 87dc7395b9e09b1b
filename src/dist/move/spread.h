/* Gives each process the rows of a narrow panel that match its rows of a target. For columns, transpose both.
 */
#pragma once

#include "dist/move/broadcast.h"

enum { MAX_SEGMENTS = 9 }; /* a widest panel of the smallest default blocks, at any offset */

/* It must stay in place while it is in use. */
typedef struct spread {
    block buffer;
    view panel; /* its rows lie as the target's do, and its columns everywhere */
    int segments;
    broadcast parts[MAX_SEGMENTS];
} spread;

/* Plans a zeroed one for panels of up to `width` columns of `source`, and parts of `target` with the same
 * rows. */
void dlai_spread_plan(call *c, spread *s, view source, view target, int64_t width);

/* Collective over the call. The panel may be the source itself, which must then stay unchanged. */
void dlai_spread_start(call *c, spread *s, view source, view target);

/* Whether starting panels of up to that width is collective only over the processes that share rows. */
bool dlai_spread_stays_in_rows(view source, view target, int64_t width);

/* Returns the panel when it has arrived. */
view dlai_spread_await(call *c, spread *s);

/* Due before the call ends. */
void dlai_spread_finish(call *c, spread *s);
