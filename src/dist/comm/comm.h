/* The communication interface. The build picks its MPI implementation or the one for a single process.
 * Collective operations on one process do nothing. A transport failure ends the job, because the ranks could
 * not even tell each other of it; the exceptions say so. */
#pragma once

#include "core/error.h"

typedef struct comm {
    uintptr_t handle;
    int rank, size;
    bool owned;
} comm;

/* A zeroed request is complete. */
typedef struct request {
    uintptr_t handle;
    bool pending;
} request;

typedef enum reduction { REDUCE_SUM, REDUCE_MAX, REDUCE_MIN, REDUCE_OR } reduction;

/* Kinds of message that may be under way between two ranks at once. */
typedef enum channel {
    CHANNEL_TILES,
    CHANNEL_ROUTER,
    CHANNEL_ROWS,
    CHANNEL_PIVOTS,
    CHANNEL_PANELS,
    CHANNEL_OUTCOMES
} channel;

static inline comm comm_alone(void) {
    return (comm){.size = 1};
}

/* Returns whether this call started the transport. */
bool dlai_comm_start(failure *f, int *argc, char ***argv);
void dlai_comm_stop(void);
bool dlai_comm_running(void);

/* Which threads the transport lets communicate, as this one sees it. */
typedef enum thread_support {
    THREADS_NOT_THIS_ONE,
    THREADS_IN_TURN,
    THREADS_AT_ONCE,
    THREADS_NEED_NO_TRANSPORT
} thread_support;

thread_support dlai_comm_thread_support(void);

/* Has the function called once, just before the transport stops, whoever stops it. */
void dlai_comm_at_stop(void (*hook)(void));

/* Prints the cause, and ends all processes. For when the ranks can no longer agree. */
_Noreturn void dlai_comm_abort(const char *cause);

/* Where a duplicate or a split cannot be made, all ranks of the parent get comm_alone(). This reports, and
 * forgets, this thread's first such failure. */
void dlai_comm_check(failure *f);

/* All processes. It belongs to the program, so only the next two functions may use it. */
comm dlai_comm_world(void);
comm dlai_comm_duplicate(comm original);

/* These ranks, in their order; collective over those alone. No receive on the parent can meet it. */
comm dlai_comm_subset(comm parent, const int *ranks, int count);

/* Likewise, ranks first, first + stride, ... */
comm dlai_comm_strided(comm parent, int first, int stride, int count);

/* A negative color gives comm_alone(). */
comm dlai_comm_split(comm parent, int color, int key);
comm dlai_comm_split_hosts(comm parent);

/* The parents followed by `count` new copies of the program, dealt over a list of hosts unless it is "". If
 * none can be started, all parents fail. */
comm dlai_comm_spawn(failure *f, comm parents, int count, const char *hosts);

/* The copies' side of it. */
bool dlai_comm_was_spawned(void);
comm dlai_comm_join_spawners(void);

/* Local, and harmless after the transport has stopped. */
void dlai_comm_free(comm *c);

/* ranks[r] becomes the rank in `to` of rank r of `from`, or -1. Local. */
void dlai_comm_translate(comm from, comm to, int *ranks);

void dlai_comm_broadcast(comm c, int root, void *data, int64_t bytes);
request dlai_comm_broadcast_start(comm c, int root, void *data, int64_t bytes);

/* In place. Only the root gets the result. */
void dlai_comm_reduce(comm c, int root, reduction op, dla_type type, void *data, int64_t count);

/* In place, with the same bits on every rank. NaN wins a maximum and a minimum. */
void dlai_comm_allreduce(comm c, reduction op, dla_type type, void *data, int64_t count);

static inline bool holds_on_any_rank(comm c, bool condition) {
    int32_t anywhere = condition;
    dlai_comm_allreduce(c, REDUCE_MAX, DLA_I32, &anywhere, 1);
    return anywhere;
}

/* Rank r provides the `bytes` from data + r * bytes. */
void dlai_comm_allgather(comm c, void *data, int64_t bytes);

/* One number to and from each rank. */
void dlai_comm_alltoall(comm c, const int64_t *sent, int64_t *received);

/* Never to or from the caller itself. */
request dlai_comm_send(comm c, int to, channel line, const void *data, int64_t bytes);
request dlai_comm_receive(comm c, int from, channel line, void *data, int64_t bytes);

/* Makes progress, and returns whether the request is complete. */
bool dlai_comm_test(request *r);
void dlai_comm_wait(request *r);

enum { MAX_AWAITED = 128 };

/* Waits until one of those that are pending completes. */
void dlai_comm_wait_any(int count, request *const *requests);

static inline void dlai_comm_wait_either(request *a, request *b) {
    dlai_comm_wait_any(2, (request *[]){a, b});
}

/* Sends and receives at once. A half of no bytes is skipped. */
static inline void comm_swap(comm c, channel line, int to, const void *sent, int64_t sent_bytes, int from,
                             void *received, int64_t received_bytes) {
    request receiving =
        received_bytes ? dlai_comm_receive(c, from, line, received, received_bytes) : (request){0};
    request sending = sent_bytes ? dlai_comm_send(c, to, line, sent, sent_bytes) : (request){0};
    dlai_comm_wait(&receiving);
    dlai_comm_wait(&sending);
}
