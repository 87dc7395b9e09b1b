/* A broadcast along a process row or column that goes on while the ranks compute. */
#pragma once

#include "core/block.h"
#include "dist/call.h"

/* A zeroed one is finished. It must stay in place while it is in flight. */
typedef struct broadcast {
    struct broadcast *next; /* in the call's list */
    bool in_flight, is_root;
    request whole;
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

/* dlai_block_gemm() in slices for as long as a broadcast needs polling. */
void dlai_gemm_polling(call *c, dla_scalar alpha, block a, block b, dla_scalar beta, block product);
