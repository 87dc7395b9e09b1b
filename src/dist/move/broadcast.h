/* A broadcast along a process row or column that goes on while the ranks compute, by the grid's method.
 * Trees and rings pass data on only when they are polled. So a member must await a broadcast before it blocks
 * on anything that another member does after awaiting it. */
#pragma once

#include "core/block/block.h"
#include "dist/handles/call.h"

enum { MAX_RING_SEGMENTS = 16, MAX_BROADCAST_SENDS = 32 };

/* A zeroed one is finished. It must stay in place while it is in flight. */
typedef struct broadcast {
    struct broadcast *next; /* in the call's list */
    bool open;              /* from its start to its finish, which is the same in every run */
    bool in_flight, is_root;
    dla_broadcast method;
    comm peers;
    channel line;
    int root, segments;
    char *data;
    int64_t bytes;
    int arrived, sends_started, sends_finished;
    request receives[MAX_RING_SEGMENTS], sends[MAX_BROADCAST_SENDS];
} broadcast;

/* Among the processes that an axis `over` is dealt over. */
void dlai_broadcast_start(call *c, broadcast *b, dla_grid *grid, direction over, int root, void *data,
                          int64_t bytes);

/* Returns when the data may be read. */
void dlai_broadcast_await(call *c, broadcast *b);

/* Returns when the data may be overwritten. */
void dlai_broadcast_finish(call *c, broadcast *b);

/* Advances all of the call's broadcasts, and returns whether any is still in flight. */
bool dlai_broadcasts_poll(call *c);

/* Starting or awaiting a broadcast does this. An algorithm that pauses in place of a start does it as well,
 * so that its bits do not depend on when it pauses. */
static inline void broadcasts_restart_slices(call *c) {
    c->overlapped_flops = 0;
}

/* dlai_block_gemm() in slices, with polls between them, while a broadcast is open. */
void dlai_gemm_polling(call *c, dla_scalar alpha, block a, block b, dla_scalar beta, block product);
