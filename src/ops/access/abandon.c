/* Epochs whose handle is destroyed. Their pending transfers are dropped, since the program may go on to write
 * the entries or to free them. That is reported unless nobody can read the entries any more. */
#include "core/block/watch.h"
#include "dist/move/messages.h"
#include "ops/access/packets.h"

static access_epoch *whole(epoch *base) {
    return (access_epoch *)base;
}

/* Returns how many updates it drops. The program's own array may be gone, and is not touched. */
static int64_t give_up(access_epoch *e) {
    if (!e->is_wrapped)
        dlai_backlog_settle(&e->backlog);
    int64_t dropped = e->backlog.tile_count + e->backlog.batch->count;
    dlai_backlog_clear(&e->backlog);
    dlai_note_write(e->epoch.exposed);
    e->epoch.exposed.rows = 0;
    e->epoch.abandoned = true;
    e->handle->epoch = NULL;
    e->handle = NULL;
    if (e->immediate.is_shared)
        e->storage->references++; /* others may write to it until all have closed the epoch */
    if (e->mode == DLA_ACCESS_PAIRWISE && dlai_comm_running())
        dlai_pairwise_say_farewell(e);
    return dropped;
}

static void abandon(epoch *base) {
    access_epoch *e = whole(base);
    if (e->backlog.get_count > 0) /* their buffers outlive the entries */
        dlai_note_loss();
    e->dropped = give_up(e);
    /* Immediate updates arrive in the end, but too late for a lock's next holder, or for a program that reads
     * its own array. */
    bool late = false;
    if (e->immediate.is_shared && dlai_comm_running())
        late = (dlai_immediate_drop_locks(e) || e->is_wrapped) && dlai_post_holds_updates(e);
    if (e->dropped > 0 || late)
        e->loss_ticket = dlai_note_loss();
    if (e->comm.size == 1)
        dlai_access_free(e);
}

static void lose_storage(epoch *base) {
    access_epoch *e = whole(base);
    if (!e->is_wrapped)
        dlai_withdraw_loss(e->loss_ticket);
    dlai_access_leave_storage(e);
}

/* Messages may still be under way, so windows and the epoch's communicator stay. */
static void lose_group(epoch *base) {
    access_epoch *e = whole(base);
    if (e->mode == DLA_ACCESS_PAIRWISE && (e->storage || e->is_wrapped) && dlai_comm_running() &&
        dlai_pairwise_expects_updates(e))
        dlai_note_loss();
    dlai_strays_adopt(e->pairwise.in_flight);
    e->pairwise.comm = comm_alone();
    if (e->immediate.is_shared)
        e->memory = (workspace){0}; /* its packets and the releases of its locks are there */
    dlai_access_free(e);
}

static void close_together(access_epoch *e) {
    storage *held_by_window = e->immediate.is_shared ? e->storage : NULL;
    if (e->mode == DLA_ACCESS_IMMEDIATE)
        dlai_immediate_close(e);
    if (e->mode == DLA_ACCESS_PAIRWISE)
        dlai_pairwise_drain(e);
    dlai_access_free(e);
    dlai_matrix_clear(&(dla_matrix){.storage = held_by_window});
}

static bool close_if_abandoned(epoch *base) {
    access_epoch *e = whole(base);
    if (!holds_on_any_rank(e->comm, base->abandoned))
        return false;
    enum { TRANSFERS, READERS, COUNTS };
    int64_t counts[COUNTS] = {
        [TRANSFERS] = e->pairwise.unapplied + e->backlog.get_count, [READERS] = e->storage || e->is_wrapped};
    if (!base->abandoned) {
        dlai_backlog_settle(&e->backlog);
        e->dropped = give_up(e);
    }
    counts[TRANSFERS] += e->dropped;
    sum_across(e->comm, block_packed(DLA_I64, counts, COUNTS, 1));
    close_together(e);
    return counts[TRANSFERS] > 0 && counts[READERS] > 0;
}

const epoch_hooks dlai_access_hooks = {abandon, lose_storage, lose_group, close_if_abandoned};
