/* Immediate epochs: a window on the matrix's own storage, and a few words per rank for locks and counter.
 *
 * Within a host, Open MPI copies to and from such a window without the owner, but holds an accumulate until
 * the owner enters MPI. Atomics on the words do not wait, so there a combination is a get and a put under a
 * lock of its own, the guard. Puts share the guard, lest one come between that get and that put. Elsewhere a
 * put is an accumulate that replaces, for the same reason. */
#include "dist/move/messages.h"
#include "ops/access/access.h"
#include <sched.h>

/* A lock is two words: the requests so far, and the releases. */
enum { USER_LOCK = 0, GUARD = 2, COUNTER = 4, WORDS = 8 };

bool dlai_guard_within_host = true;

void dlai_immediate_prepare(call *c, access_epoch *e) {
    e->immediate = (immediate_state){.unflushed = -1};
    e->immediate.placements = dlai_call_scratch(c, c->comm.size, sizeof *e->immediate.placements);
    e->immediate.locks = dlai_call_zeros(c, c->comm.size, sizeof *e->immediate.locks);
    e->immediate.releases = dlai_call_zeros(c, c->comm.size, sizeof *e->immediate.releases);
    e->immediate.staging = block_scratch(c, e->a.type, c->comm.size > 1 ? dlai_tuning.tile_elements : 0, 2);
}

void dlai_immediate_open(call *c, access_epoch *e) {
    immediate_state *s = &e->immediate;
    block mine = e->epoch.exposed;
    s->guarded = dlai_guard_within_host && c->group->host.size == c->comm.size;
    /* MPICH 4.0 over UCX rounds a window's start down to 16 bytes, and then moves the wrong entries. */
    int64_t lead = block_is_empty(mine) ? 0 : (int64_t)((uintptr_t)mine.data % 16);
    s->placements[c->comm.rank] = (placement){lead, mine.ld};
    gather_shares(c->comm, RECORD(*s->placements));
    s->words = dlai_window_of_words(&c->failure, c->comm, WORDS);
    if (!dlai_call_agree(c))
        return;
    int64_t extent = block_is_empty(mine) ? 0 : (mine.cols - 1) * mine.ld + mine.rows;
    s->entries = dlai_window_expose(&c->failure, c->comm, lead ? mine.data - lead : mine.data,
                                    lead + extent * type_size(mine.type));
    if (!dlai_call_agree(c))
        dlai_window_close(&s->words);
}

void dlai_immediate_flush(access_epoch *e) {
    if (e->immediate.entries.open)
        dlai_window_flush(e->immediate.entries);
    e->immediate.unflushed = -1;
}

/* Exclusive locks count in a word's low half, and shared ones in its high half. */
static uint64_t ticket_step(dla_lock_kind kind) {
    return kind == DLA_LOCK_EXCLUSIVE ? 1 : (uint64_t)1 << 32;
}

/* An exclusive lock waits for all earlier requests, and a shared one for the earlier exclusive ones. */
static void acquire(access_epoch *e, int rank, int lock, dla_lock_kind kind) {
    window words = e->immediate.words;
    if (!words.open)
        return;
    uint64_t compared = kind == DLA_LOCK_EXCLUSIVE ? UINT64_MAX : UINT32_MAX;
    uint64_t ticket = dlai_window_add(words, rank, lock, ticket_step(kind));
    while ((dlai_window_add(words, rank, lock + 1, 0) ^ ticket) & compared) {
        dlai_comm_probe(e->comm, e->comm.rank, CHANNEL_ROUTER); /* the holder may be waiting for this rank */
        sched_yield();
    }
    dlai_immediate_flush(e);
}

static void release(access_epoch *e, int rank, int lock, dla_lock_kind kind) {
    dlai_immediate_flush(e);
    if (e->immediate.words.open)
        dlai_window_add(e->immediate.words, rank, lock + 1, ticket_step(kind));
}

static void unlock(access_epoch *e, int rank) {
    release(e, rank, USER_LOCK, (dla_lock_kind)e->immediate.locks[rank]);
    e->immediate.locks[rank] = 0;
}

void dlai_immediate_settle(access_epoch *e) {
    dlai_immediate_flush(e);
    for (int rank = 0; rank < e->comm.size; rank++)
        if (e->immediate.locks[rank])
            unlock(e, rank);
}

bool dlai_immediate_drop_locks(access_epoch *e) {
    immediate_state *s = &e->immediate;
    bool held = false;
    for (int rank = 0; rank < e->comm.size; rank++) {
        if (!s->locks[rank])
            continue;
        parting_release *r = &s->releases[rank];
        r->step[0] = ticket_step((dla_lock_kind)s->locks[rank]);
        r->request = dlai_window_add_start(s->words, rank, USER_LOCK + 1, r->step);
        s->locks[rank] = 0;
        held = true;
    }
    return held;
}

void dlai_immediate_close(access_epoch *e) {
    for (int rank = 0; rank < e->comm.size; rank++)
        dlai_comm_wait(&e->immediate.releases[rank].request);
    dlai_window_close(&e->immediate.entries);
    dlai_window_close(&e->immediate.words);
}

void dlai_immediate_guard(access_epoch *e, int owner, dla_lock_kind kind) {
    acquire(e, owner, GUARD, kind);
}

void dlai_immediate_unguard(access_epoch *e, int owner, dla_lock_kind kind) {
    release(e, owner, GUARD, kind);
}

dla_status dla_access_flush(dla_matrix *a) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, DLA_ACCESS_IMMEDIATE);
    if (e)
        dlai_immediate_flush(e);
    return dlai_call_end(&c);
}

dla_status dla_access_next(dla_matrix *a, int64_t step, int64_t *previous) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, DLA_ACCESS_IMMEDIATE);
    if (e && dlai_check_pointer(&c, "previous", previous)) {
        immediate_state *s = &e->immediate;
        *previous =
            s->words.open ? (int64_t)dlai_window_add(s->words, 0, COUNTER, (uint64_t)step) : s->counter;
        s->counter = (int64_t)((uint64_t)*previous + (uint64_t)step);
    }
    return dlai_call_end(&c);
}

static bool check_lock(call *c, const access_epoch *e, int owner, bool must_be_held) {
    if (dlai_check_index(c, "owner", owner, e->comm.size) && (e->immediate.locks[owner] != 0) != must_be_held)
        dlai_fail(&c->failure, DLA_ERR_STATE, "this rank %s the lock on the entries of rank %d",
                  must_be_held ? "does not hold" : "already holds", owner);
    return call_ok(c);
}

dla_status dla_access_lock(dla_matrix *a, dla_lock_kind kind, int owner) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, DLA_ACCESS_IMMEDIATE);
    if (e && dlai_check_choice(&c, "kind", (int)kind, DLA_LOCK_SHARED, DLA_LOCK_EXCLUSIVE) &&
        check_lock(&c, e, owner, false)) {
        acquire(e, owner, USER_LOCK, kind);
        e->immediate.locks[owner] = (int8_t)kind;
    }
    return dlai_call_end(&c);
}

dla_status dla_access_unlock(dla_matrix *a, int owner) {
    call c;
    access_epoch *e = dlai_access_enter(&c, __func__, a, DLA_ACCESS_IMMEDIATE);
    if (e && check_lock(&c, e, owner, true))
        unlock(e, owner);
    return dlai_call_end(&c);
}
