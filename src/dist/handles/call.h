/* The one shape of a public call: begin, check the arguments, prepare, agree, run, end.
 *
 * A failure sticks: later checks return false and later allocations NULL, so nothing is tested until the
 * agreement. Until then, nothing communicates or writes to the scratch that it has taken. */
#pragma once

#include "core/arena.h"
#include "core/memory.h"
#include "core/meter.h"
#include "dist/handles/gpu.h"

enum { MAX_SHARED = 30, MAX_FOREIGN = 4 };

/* A value that every rank must have passed. */
typedef struct shared_value {
    const char *name, *owner; /* the owner, if any, is an operand's name */
    int64_t value;
    bool is_digest, is_position;
} shared_value;

typedef enum call_phase { PHASE_CHECKING, PHASE_PREPARING, PHASE_RUNNING } call_phase;

/* The call's scratch at one moment. */
typedef struct scratch_mark {
    workspace workspace;
    int64_t arena_used;
    char *tile_buffers;
    int64_t tile_bytes;
    gpu_mark gpu;
} scratch_mark;

typedef struct call {
    const char *name;
    failure failure;
    bool agreed; /* on the failure: it is the same everywhere, and nobody communicates any more */
    comm comm;
    const group *group;  /* NULL when the call is not over a whole group */
    bool anyone_listens; /* to progress reports, on any rank, as of the latest agreement */
    call_phase phase;
    workspace workspace;
    arena arena; /* during the passes */
    scratch_mark before_passes;
    int64_t held_before; /* at the start, or at the latest agreement */
    int shared_count, shared_before_passes;
    shared_value shared[MAX_SHARED];
    struct {
        const group *group;
        const int *ranks; /* by rank in `comm` */
    } foreign[MAX_FOREIGN];
    int claim_count;
    using_thread *claims[MAX_FOREIGN + 2]; /* its groups, and perhaps the transport */
    char *tile_buffers;                    /* the redistribution engine's */
    int64_t tile_bytes;
    bool has_optional_copy, forgoes_copies, has_idle_ranks, forgoes_idling;
    struct broadcast *in_flight;
    int open_broadcasts;
    double overlapped_flops; /* since the slices of products were restarted */
    double unpolled_flops;   /* since the broadcasts were polled */
    gpu_use gpu;
    reading began;
} call;

#define REFUSE(c, ...) dlai_fail(&(c)->failure, DLA_ERR_ARGUMENT, __VA_ARGS__)

static inline bool call_ok(const call *c) {
    return c->failure.status == DLA_OK;
}

/* For a failure that all ranks have, and that the call can get past. */
static inline void call_forget_failure(call *c) {
    c->failure.status = DLA_OK;
    c->agreed = false;
}

void dlai_call_begin_local(call *c, const char *name);
void dlai_call_begin_on(call *c, const char *name, comm members);

/* Over the grid's group. Without a usable grid the call is local, and has failed. */
bool dlai_call_begin(call *c, const char *name, const dla_grid *grid);

/* Keeps other threads off a group, which may be NULL, until the call ends; and off the transport, if that
 * needs it. A refusal is local, since this thread must not communicate. */
bool dlai_call_claim(call *c, group *g);

/* Checks that the grid is on the call's processes or, if `smaller_allowed`, on some of them. */
bool dlai_call_admit(call *c, const char *operand, const dla_grid *grid, bool smaller_allowed);

/* The rank in an admitted grid's group of one of the call's ranks, or -1. */
int dlai_call_rank_in(const call *c, const dla_grid *grid, int rank);

void dlai_call_share(call *c, const char *name, int64_t value);
void dlai_call_share_of(call *c, const char *name, const char *owner, int64_t value);
void dlai_call_share_position(call *c, const char *name, int64_t position);
void dlai_call_share_digest(call *c, const char *name, uint64_t digest);

/* Gives every rank the same verdict, and returns whether it is a success. Of several failures, the one at
 * the first position wins, and then the lowest rank's. Collective, unless a failure is already agreed. A
 * step. */
bool dlai_call_agree(call *c);

/* The same in a fence of one of the group's epochs that serves: `serve` is called until all ranks have come.
 */
bool dlai_call_agree_serving(call *c, void (*serve)(void *context), void *context);

/* Runs code that calls the program's callback, and that an agreement follows. If an exception or a longjmp
 * leaves it, the call fails in that agreement and ends, on the way out. */
void dlai_call_back(call *c, void (*body)(void *state), void *state);

/* Due before further progress reports, if such a callback may have called dla. */
void dlai_call_take_back_progress(call *c);

/* Waits for the GPU, and gives all ranks its verdict. Ending does this; a call that hands something over does
 * it first. */
static inline bool call_settle(call *c) {
    if (c->gpu.has_session || c->gpu.anyone_uses)
        dlai_gpu_settle(c);
    return call_ok(c);
}

dla_status dlai_call_end(call *c);

bool dlai_check_pointer(call *c, const char *name, const void *pointer);
bool dlai_check_grid(call *c, const dla_grid *grid);

/* 0 <= index < limit. A position, such as a row, counts from 1 in Fortran; a rank or a count does not. */
bool dlai_check_index(call *c, const char *name, int64_t index, int64_t limit);
bool dlai_check_position(call *c, const char *name, int64_t position, int64_t limit);

/* One of an enumeration's values from `first` to `last`, which is shared. */
bool dlai_check_choice(call *c, const char *name, int value, int first, int last);

bool dlai_check_reserved(call *c, const char *name, const void *words, size_t bytes);

/* Ends a call whose checks have failed, in its first agreement. */
static inline dla_status call_refuse(call *c) {
    dlai_call_agree(c);
    return dlai_call_end(c);
}
