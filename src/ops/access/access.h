/* An open epoch, and what its three modes supply. */
#pragma once

#include "dist/comm/strays.h"
#include "dist/comm/window.h"
#include "dist/handles/matrix.h"
#include "dist/move/router.h"
#include "ops/access/backlog.h"

/* Where a rank's entries lie in its window. */
typedef struct placement {
    int64_t first_byte, ld;
} placement;

/* The release of a lock that nobody waits to see done. */
typedef struct parting_release {
    request request;
    uint64_t step[2];
} parting_release;

/* A rank's words. A lock is two: the requests so far, and the releases. A claim for each rank follows. */
enum { USER_LOCK = 0, GUARD = 2, COUNTER = 4, FIRST_CLAIM = 8 };

typedef struct immediate_state {
    bool is_shared;        /* with other ranks, which may reach this one until all have closed the epoch */
    window entries, words; /* closed on one process, and where MPI has none */
    uint64_t own_words[FIRST_CLAIM]; /* in those cases */
    placement *placements;           /* by rank */
    int8_t *locks;                   /* by rank: the kind that this rank holds, or 0 */
    parting_release *releases;       /* by rank */
    block staging;                   /* a column for combinations, and one for bundles */
    struct post *post;
} immediate_state;

typedef struct pairwise_state {
    comm comm; /* its own, since the parcels of several epochs may be under way */
    bool posted, started;
    int64_t unapplied;         /* update records that this rank has sent, less those that it has applied */
    bool *awaited, *reachable; /* by rank, as are all arrays here */
    int64_t *sent, *served, *waited_for, *expected; /* parcels */
    int64_t *held; /* update records of the latest parcel that are yet to be received */
    request *farewells;
    struct parcel **filling;
    in_transit *in_flight; /* parcels */
    char *inbox;
    int64_t inbox_records;
} pairwise_state;

typedef struct access_epoch {
    epoch epoch;
    dla_access_mode mode;
    view a;
    comm comm;
    dla_matrix *handle; /* NULL once it is abandoned */
    storage *storage;   /* NULL once that is freed */
    group *group;
    bool is_wrapped;              /* the entries are in the program's array */
    bool updated;                 /* by this rank, since the last fence */
    int64_t dropped, loss_ticket; /* when it was abandoned */
    workspace memory;
    backlog backlog;
    router router;
    immediate_state immediate;
    pairwise_state pairwise;
} access_epoch;

extern const epoch_hooks dlai_access_hooks;

enum { ANY_MODE = -1 };

/* Begins a local call, and returns the handle's epoch, or NULL after a failure. */
access_epoch *dlai_access_enter(call *c, const char *name, dla_matrix *a, int mode);

/* Takes the epoch off its storage's list; the second also off its group's, and frees it. Local. */
void dlai_access_leave_storage(access_epoch *e);
void dlai_access_free(access_epoch *e);

void dlai_immediate_prepare(call *c, access_epoch *e);
void dlai_immediate_open(call *c, access_epoch *e); /* collective, and agreed */
void dlai_immediate_update(access_epoch *e, dla_combination how, const patch *whole);
void dlai_immediate_get(access_epoch *e, const patch *whole);
void dlai_immediate_settle(access_epoch *e); /* flushes and unlocks */
void dlai_immediate_flush(access_epoch *e);
bool dlai_immediate_drop_locks(access_epoch *e); /* without waiting; returns whether it held any */
void dlai_immediate_close(access_epoch *e);      /* collective */

void dlai_pairwise_prepare(call *c, access_epoch *e);
bool dlai_pairwise_check(call *c, access_epoch *e, const patch *whole);
void dlai_pairwise_progress(access_epoch *e);
void dlai_pairwise_serve_anyone(void *context);
void dlai_pairwise_say_farewell(access_epoch *e); /* without waiting */
bool dlai_pairwise_expects_updates(const access_epoch *e);
void dlai_pairwise_drain(access_epoch *e); /* collective; once abandoned, it drops what arrives */

/* Fails the call because the transfers that wait have used up the memory. */
bool dlai_fail_backlog(call *c);
