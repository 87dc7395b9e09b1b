#include "dist/move/router.h"

#include "core/settings.h"
#include "dist/handles/passes.h"
#include <string.h>

router dlai_router_plan(call *c, int64_t record_bytes, record_handler deliver, record_handler take_back,
                        void *context) {
    router r = {.comm = c->comm,
                .record_bytes = record_bytes,
                .capacity = max64(1, dlai_tuning.router_bytes / record_bytes),
                .deliver = deliver,
                .take_back = take_back,
                .context = context};
    r.staged = dlai_call_scratch(c, r.capacity, record_bytes);
    r.outbox = dlai_call_scratch(c, r.capacity, record_bytes);
    r.inbox = dlai_call_scratch(c, r.capacity, record_bytes);
    r.destinations = dlai_call_scratch(c, r.capacity, sizeof *r.destinations);
    r.starts = dlai_call_scratch(c, c->comm.size, sizeof *r.starts);
    r.announced = dlai_call_scratch(c, c->comm.size, sizeof *r.announced);
    r.expected = dlai_call_scratch(c, c->comm.size, sizeof *r.expected);
    return r;
}

static void sort_by_destination(router *r) {
    memset(r->announced, 0, (size_t)r->comm.size * sizeof *r->announced);
    for (int64_t i = 0; i < r->count; i++)
        r->announced[r->destinations[i]] += r->record_bytes;
    if (r->count > 0 && r->announced[r->destinations[0]] == r->count * r->record_bytes) {
        char *spare = r->outbox; /* all are for one rank, and need no copying */
        r->outbox = r->staged;
        r->staged = spare;
        memset(r->starts, 0, (size_t)r->comm.size * sizeof *r->starts);
        return;
    }
    int64_t end = 0;
    for (int rank = 0; rank < r->comm.size; rank++)
        r->starts[rank] = end += r->announced[rank];
    for (int64_t i = r->count - 1; i >= 0; i--)
        memcpy(r->outbox + (r->starts[r->destinations[i]] -= r->record_bytes),
               r->staged + i * r->record_bytes, (size_t)r->record_bytes);
}

static void handle_all(const router *r, record_handler handle, char *records, int64_t bytes) {
    for (int64_t done = 0; handle && done < bytes; done += r->record_bytes)
        handle(r->context, records + done);
}

/* The lowest bit of a byte count says whether its sender has more. Returns whether any rank has. */
static bool run_round(router *r, bool more) {
    int me = r->comm.rank;
    int size = r->comm.size;
    sort_by_destination(r);
    for (int rank = 0; rank < size; rank++)
        r->announced[rank] |= more;
    dlai_comm_alltoall(r->comm, r->announced, r->expected);
    for (int step = 0; step < size; step++) {
        int to = (me + step) % size;
        int from = (me + size - step) % size;
        more = more || (r->expected[from] & 1);
        char *sent = r->outbox + r->starts[to];
        int64_t sent_bytes = r->announced[to] & ~1;
        int64_t received_bytes = r->expected[from] & ~1;
        if (step > 0)
            comm_swap(r->comm, CHANNEL_ROUTER, to, sent, sent_bytes, from, r->inbox, received_bytes);
        handle_all(r, r->deliver, step > 0 ? r->inbox : sent, received_bytes);
        if (step > 0 && r->take_back)
            comm_swap(r->comm, CHANNEL_ROUTER, from, r->inbox, received_bytes, to, sent, sent_bytes);
        handle_all(r, r->take_back, sent, sent_bytes);
    }
    r->count = 0;
    return more;
}

void *dlai_router_add(router *r, int rank) {
    if (r->count == r->capacity)
        run_round(r, true);
    r->destinations[r->count] = rank;
    return r->staged + r->count++ * r->record_bytes;
}

void dlai_router_finish(router *r) {
    while (run_round(r, false))
        continue;
}
