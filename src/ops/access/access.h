/* An open epoch, and what its three modes supply. */
#pragma once

#include "dist/matrix.h"
#include "dist/router.h"
#include "dist/window.h"
#include "ops/access/backlog.h"

/* Where a rank's entries lie in its window. */
typedef struct placement {
    int64_t first_byte, ld;
} placement;

typedef struct immediate_state {
    window entries, words; /* both closed on one process */
    bool guarded;          /* combinations go under a lock instead of to MPI */
    int unflushed;         /* the kind of the updates that may be under way, or -1 */
    int64_t counter;       /* on one process */
    placement *placements; /* by rank */
    int8_t *locks;         /* by rank: the kind that this rank holds, or 0 */
    block staging;         /* a column for the guard, and one for bundles */
} immediate_state;

typedef struct pairwise_state {
    comm comm; /* its own, since the parcels of several epochs may be under way */
    bool posted, started;
    bool *awaited, *reachable;         /* by rank, as are the next four */
    int64_t *sent, *served, *expected; /* parcels */
    struct parcel **filling;
    struct parcel *in_flight;
    char *inbox;
    int64_t inbox_records;
} pairwise_state;

typedef struct access_epoch {
    epoch epoch;
    dla_access_mode mode;
    view a;
    comm comm;
    bool updated; /* by this rank, since the last fence */
    workspace memory;
    backlog backlog;
    router router;
    immediate_state immediate;
    pairwise_state pairwise;
} access_epoch;

/* Tests clear this to take, on one host, the path that combinations take between hosts. */
extern bool dlai_guard_within_host;

enum { ANY_MODE = -1 };

/* Begins a local call, and returns the handle's epoch, or NULL after a failure. */
access_epoch *dlai_access_enter(call *c, const char *name, dla_matrix *a, int mode);

void dlai_immediate_prepare(call *c, access_epoch *e);
void dlai_immediate_open(call *c, access_epoch *e); /* collective, and agreed */
void dlai_immediate_update(access_epoch *e, dla_combination how, const patch *whole);
void dlai_immediate_get(access_epoch *e, const patch *whole);
void dlai_immediate_settle(access_epoch *e); /* flushes and unlocks */
void dlai_immediate_flush(access_epoch *e);
void dlai_immediate_guard(access_epoch *e, int owner);
void dlai_immediate_unguard(access_epoch *e, int owner);

void dlai_pairwise_prepare(call *c, access_epoch *e);
bool dlai_pairwise_check(call *c, access_epoch *e, const patch *whole);
void dlai_pairwise_progress(access_epoch *e);
void dlai_pairwise_serve_until_all_arrive(access_epoch *e);
void dlai_pairwise_drain(access_epoch *e); /* collective */

/* Fails the call because the transfers that wait have used up the memory. */
bool dlai_fail_backlog(call *c);
