/* Notices when dla writes over storage that factors depend on. It goes by address, so it also sees writes
 * through another handle on the same array. */
#pragma once

#include "core/block/block.h"

typedef struct watch {
    block watched, covered; /* as bytes; the second holds the children's too */
    _Atomic bool overwritten;
    bool linked;
    struct watch *children[2];
} watch;

void dlai_watch_start(watch *w, block watched);

/* Accepts a zeroed watch that was never started. */
void dlai_watch_stop(watch *w);

void dlai_note_write(block written);
