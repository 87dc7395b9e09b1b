/* A broadcast along a process row or column that goes on while the ranks compute, by the grid's method.
 * Trees and rings pass data on only when they are polled. So a member must await a broadcast before it blocks
 * on anything that another member does after awaiting it. */
#pragma once

#include "dist/move/route.h"

/* A zeroed one is finished. It must stay in place while it is in flight. */
typedef struct broadcast {
    struct broadcast *next; /* in the call's list */
    bool open;              /* from its start to its finish, which is the same in every run */
    bool in_flight, is_native;
    comm peers;
    channel line;
    int root;
    route route;
    char *data;
    int64_t bytes;
    int expected, arrived, sends_started, sends_finished;
    request receives[MAX_RING_SEGMENTS], sends[MAX_CHILDREN];
} broadcast;

/* The two halves of a start, among the processes that an axis `over` is dealt over. After the first, data may
 * come in and be passed on. All call the second in one order, the root when it has the data. */
void dlai_broadcast_expect(call *c, broadcast *b, dla_grid *grid, direction over, int root, block data,
                           urgency use);
void dlai_broadcast_launch(call *c, broadcast *b);

static inline void broadcast_start(call *c, broadcast *b, dla_grid *grid, direction over, int root,
                                   block data) {
    dlai_broadcast_expect(c, b, grid, over, root, data, NEEDED_BY_ALL);
    dlai_broadcast_launch(c, b);
}

/* Starts a message between two of the peers, as a broadcast that only they take part in. */
void dlai_message_start(call *c, broadcast *b, comm peers, int from, int to, block data);

/* Returns when the data may be read. */
void dlai_broadcast_await(call *c, broadcast *b);

/* Returns when the data may be overwritten. */
void dlai_broadcast_finish(call *c, broadcast *b);

/* Whether finishing it would not wait. */
bool dlai_broadcast_is_over(broadcast *b);

/* Advances all of the call's broadcasts, and returns whether any is still in flight. */
bool dlai_broadcasts_poll(call *c);

/* Starting or awaiting a broadcast does this. An algorithm that pauses in place of a start does it as well,
 * so that its bits do not depend on when it pauses. */
static inline void broadcasts_restart_slices(call *c) {
    c->overlapped_flops = 0;
}

/* dlai_block_gemm() in slices, with polls between them, while a broadcast is open. */
void dlai_gemm_polling(call *c, dla_scalar alpha, block a, block b, dla_scalar beta, block product);
