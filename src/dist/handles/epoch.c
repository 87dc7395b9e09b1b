#include "dist/handles/epoch.h"

#include <pthread.h>

static _Atomic int64_t losses, ticket_now = 1;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static group *with_epochs;

/* The serial library's threads share one group. */
void dlai_epoch_join(epoch *e, group *g) {
    pthread_mutex_lock(&lock);
    if (!g->epochs) {
        g->next_with_epochs = with_epochs;
        with_epochs = g;
    }
    e->number = g->epochs_begun++;
    e->older = g->epochs;
    g->epochs = e;
    pthread_mutex_unlock(&lock);
}

void dlai_epoch_leave(epoch *e, group *g) {
    pthread_mutex_lock(&lock);
    epoch **link = &g->epochs;
    while (*link != e)
        link = &(*link)->older;
    *link = e->older;
    for (group **listed = &with_epochs; !g->epochs && *listed; listed = &(*listed)->next_with_epochs) {
        if (*listed == g) {
            *listed = g->next_with_epochs;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

bool dlai_epochs_serve(const group *g) {
    const epoch *e = g->epochs;
    while (e && !e->serves_at_fences)
        e = e->older;
    return e != NULL;
}

bool dlai_epochs_abandoned(const group *g) {
    const epoch *e = g->epochs;
    while (e && !e->abandoned)
        e = e->older;
    return e != NULL;
}

void dlai_epochs_abandon_all(const group *g) {
    for (epoch *e = g->epochs, *older; e; e = older) {
        older = e->older;
        if (!e->abandoned)
            e->hooks->abandon(e);
    }
}

void dlai_epochs_drop_all(const group *g) {
    dlai_epochs_abandon_all(g);
    while (g->epochs)
        g->epochs->hooks->lose_group(g->epochs);
}

void dlai_epochs_for_ending_groups(bool all_end, void (*act)(const group *g)) {
    for (group *g = with_epochs, *next; g; g = next) {
        next = g->next_with_epochs;
        if (all_end || g->from_world)
            act(g);
    }
}

bool dlai_epochs_close_abandoned(const group *g) {
    bool lost = false;
    for (epoch *e = g->epochs, *older; e; e = older) {
        older = e->older;
        lost = e->hooks->close_if_abandoned(e) || lost;
    }
    return lost;
}

int64_t dlai_note_loss(void) {
    losses++;
    return ticket_now;
}

void dlai_withdraw_loss(int64_t ticket) {
    if (ticket == ticket_now)
        losses--;
}

bool dlai_take_losses(void) {
    if (losses == 0)
        return false;
    ticket_now++;
    losses = 0;
    return true;
}

void dlai_fail_for_loss(failure *f) {
    dlai_fail(f, DLA_ERR_STATE,
              "transfers were lost, because an epoch of remote access was abandoned; call dla_access_end() "
              "before destroying its handle");
}
