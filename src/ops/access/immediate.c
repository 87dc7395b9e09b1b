/* Immediate epochs: a window on the matrix's own storage, and a few words per rank for locks and counter.
 * Packets carry the small updates, and everything where MPI has no windows. */
#include "core/settings.h"
#include "dist/move/messages.h"
#include "ops/access/packets.h"
#include "ops/access/windows.h"
#include <sched.h>

void dlai_immediate_prepare(call *c, access_epoch *e) {
    immediate_state *s = &e->immediate;
    s->locks = dlai_call_zeros(c, c->comm.size, sizeof *s->locks);
    if (c->comm.size == 1)
        return;
    s->placements = dlai_call_scratch(c, c->comm.size, sizeof *s->placements);
    s->releases = dlai_call_zeros(c, c->comm.size, sizeof *s->releases);
    s->staging = block_scratch(c, e->a.type, dlai_tuning.tile_elements, 2);
    s->post = dlai_post_prepare(c, e->a);
}

static void open_windows(access_epoch *e) {
    immediate_state *s = &e->immediate;
    block mine = e->epoch.exposed;
    /* MPICH 4.0 over UCX rounds a window's start down to 16 bytes, and then moves the wrong entries. */
    int64_t lead = block_is_empty(mine) ? 0 : (int64_t)((uintptr_t)mine.data % 16);
    int64_t extent = block_is_empty(mine) ? 0 : (mine.cols - 1) * mine.ld + mine.rows;
    s->placements[e->comm.rank] = (placement){lead, mine.ld};
    gather_shares(e->comm, RECORD(*s->placements));
    s->words = dlai_window_of_words(e->comm, FIRST_CLAIM + e->comm.size);
    if (s->words.open)
        s->entries = dlai_window_expose(e->comm, lead ? mine.data - lead : mine.data,
                                        lead + extent * type_size(mine.type));
    if (!s->entries.open)
        dlai_window_close(&s->words);
}

static void close_windows(immediate_state *s) {
    dlai_window_close(&s->entries);
    dlai_window_close(&s->words);
}

void dlai_immediate_open(call *c, access_epoch *e) {
    if (!dlai_tuning.has_no_windows)
        open_windows(e);
    dlai_post_open(c, e);
    e->immediate.is_shared = call_ok(c);
    if (!call_ok(c))
        close_windows(&e->immediate);
}

void dlai_immediate_close(access_epoch *e) {
    if (!e->immediate.is_shared)
        return;
    for (int rank = 0; rank < e->comm.size; rank++)
        dlai_comm_wait(&e->immediate.releases[rank].request);
    dlai_post_close(e);
    close_windows(&e->immediate);
}

void dlai_immediate_flush(access_epoch *e) {
    if (e->immediate.is_shared)
        dlai_post_flush(e);
    if (e->immediate.entries.open)
        dlai_window_flush(e->immediate.entries);
}

typedef struct own_update {
    const backlog *b;
    dla_combination how;
} own_update;

static inline bool combine_in_place(void *context, const piece *p) {
    const own_update *u = context;
    dlai_block_combine(u->b->mine.type, u->how, p->rows, p->cols, p->data, p->ld,
                       own_entry(u->b, p->row, p->col), u->b->mine.ld);
    return true;
}

void dlai_immediate_update(access_epoch *e, dla_combination how, const patch *whole) {
    if (whole->rows.count == 0 || whole->cols.count == 0)
        return;
    if (!e->immediate.is_shared) {
        visit_pieces(&e->a, whole, combine_in_place, &(own_update){&e->backlog, how});
    } else if (e->immediate.entries.open && !whole->rows.list &&
               whole->rows.count >= dlai_tuning.window_rows) {
        dlai_post_flush(e);
        dlai_windows_update(e, how, whole);
    } else {
        dlai_post_update(e, how, whole);
    }
}

void dlai_immediate_get(access_epoch *e, const patch *whole) {
    if (e->immediate.is_shared && !e->immediate.entries.open) {
        dlai_post_get(e, whole);
        return;
    }
    dlai_immediate_flush(e);
    dlai_windows_get(e, whole);
}

/* Atomically. Returns the word's previous value. */
static uint64_t add_to_word(access_epoch *e, int rank, int word, uint64_t step) {
    immediate_state *s = &e->immediate;
    if (!s->is_shared)
        return (s->own_words[word] += step) - step;
    if (!s->words.open)
        return dlai_post_add(e, rank, word, step);
    dlai_post_serve(e); /* which also lets MPI serve a lock's holder */
    return dlai_window_add(s->words, rank, word, step);
}

static void unlock(access_epoch *e, int rank) {
    dlai_immediate_flush(e);
    add_to_word(e, rank, USER_LOCK + 1, ticket_step((dla_lock_kind)e->immediate.locks[rank]));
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
        if (s->words.open)
            r->request = dlai_window_add_start(s->words, rank, USER_LOCK + 1, r->step);
        else
            dlai_post_parting_add(e, rank, USER_LOCK + 1, r->step[0]);
        s->locks[rank] = 0;
        held = true;
    }
    return held;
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
    if (e && dlai_check_pointer(&c, "previous", previous))
        *previous = (int64_t)add_to_word(e, 0, COUNTER, (uint64_t)step);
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
        uint64_t ticket = add_to_word(e, owner, USER_LOCK, ticket_step(kind));
        while (!is_granted(kind, ticket, add_to_word(e, owner, USER_LOCK + 1, 0)))
            sched_yield();
        dlai_immediate_flush(e);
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
