/* Takes loose records of one size to the ranks that they are for, in rounds of bounded size. */
#pragma once

#include "dist/handles/call.h"

typedef void (*record_handler)(void *context, void *record);

typedef struct router {
    comm comm;
    int64_t record_bytes, capacity, count;
    record_handler deliver;
    record_handler take_back; /* NULL, or given each record at its origin after `deliver` has changed it */
    void *context;
    char *staged, *outbox, *inbox;
    int32_t *destinations;
    int64_t *starts, *announced, *expected; /* by rank */
} router;

/* `record_bytes` is a multiple of 8. */
router dlai_router_plan(call *c, int64_t record_bytes, record_handler deliver, record_handler take_back,
                        void *context);

/* Room for a record, to be filled before the next call. A full router first runs a round, which every other
 * rank joins from here or from dlai_router_finish(). One rank's records arrive in order. */
void *dlai_router_add(router *r, int rank);

/* Runs rounds until no rank has anything left. Collective. */
void dlai_router_finish(router *r);

/* What the router carries between kinds of storage. */
typedef struct moving_entry {
    int32_t row, col;
    dla_scalar value;
} moving_entry;

static inline void post_entry(router *r, int rank, int64_t row, int64_t col, dla_scalar value) {
    *(moving_entry *)dlai_router_add(r, rank) = (moving_entry){(int32_t)row, (int32_t)col, value};
}
