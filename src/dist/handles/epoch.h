/* A time of remote access to one handle's entries, during which other calls may not use them.
 *
 * All ranks begin an epoch together, but one may destroy its handle alone. So the group lists its epochs
 * until the ranks have closed them together, and each agreement closes those that any rank has abandoned. */
#pragma once

#include "core/block/block.h"
#include "dist/handles/grid.h"

struct epoch;

typedef struct epoch_hooks {
    /* Local, and they never wait: the handle goes, later its storage, and last the group. */
    void (*abandon)(struct epoch *e);
    void (*lose_storage)(struct epoch *e);
    void (*lose_group)(struct epoch *e);

    /* Collective. Closes it if any rank has abandoned it, and returns whether that loses transfers. */
    bool (*close_if_abandoned)(struct epoch *e);
} epoch_hooks;

typedef struct epoch {
    const epoch_hooks *hooks;
    block exposed;       /* empty once it is abandoned */
    block covered;       /* the same, until it leaves the storage */
    struct epoch *next;  /* on the same storage */
    struct epoch *older; /* in the same group */
    int64_t number;      /* the same on all ranks */
    bool serves_at_fences;
    _Atomic bool abandoned;
} epoch;

void dlai_epoch_join(epoch *e, group *g);
void dlai_epoch_leave(epoch *e, group *g);

/* Whether a rank may be serving others while it agrees. It is the same on all ranks. */
bool dlai_epochs_serve(const group *g);

bool dlai_epochs_abandoned(const group *g);
void dlai_epochs_abandon_all(const group *g);

/* Abandons them and forgets them, since the group makes no more calls. */
void dlai_epochs_drop_all(const group *g);

/* For dla_finalize(), which ends the groups that come from the world, or with MPI all. */
void dlai_epochs_for_ending_groups(bool all_end, void (*act)(const group *g));

/* Collective. Returns whether transfers are lost. */
bool dlai_epochs_close_abandoned(const group *g);

/* A loss that this process knows of waits for its next agreement, on any group. It can be withdrawn by its
 * ticket, which is not 0, when nobody can read the entries any more. */
int64_t dlai_note_loss(void);
void dlai_withdraw_loss(int64_t ticket);
bool dlai_take_losses(void);

void dlai_fail_for_loss(failure *f);
