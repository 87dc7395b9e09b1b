/* Reaching another rank's entries through the window, without that rank.
 *
 * Open MPI holds an accumulate until the owner enters MPI, and an owner applies packets to its own memory. So
 * a combination is a get and a put under a lock of its own, the guard. Puts share the guard, lest one come
 * between that get and that put. */
#pragma once

#include "ops/access/access.h"

/* Exclusive locks count in a word's low half, and shared ones in its high half. */
static inline uint64_t ticket_step(dla_lock_kind kind) {
    return kind == DLA_LOCK_EXCLUSIVE ? 1 : (uint64_t)1 << 32;
}

/* An exclusive lock waits for all earlier requests, and a shared one for the earlier exclusive ones. */
static inline bool is_granted(dla_lock_kind kind, uint64_t ticket, uint64_t releases) {
    return ((releases ^ ticket) & (kind == DLA_LOCK_EXCLUSIVE ? UINT64_MAX : UINT32_MAX)) == 0;
}

void dlai_guard(access_epoch *e, int owner, dla_lock_kind kind);
void dlai_unguard(access_epoch *e, int owner, dla_lock_kind kind);

/* Under the exclusive guard. */
void dlai_windows_combine(access_epoch *e, dla_combination how, const piece *p);

/* These are complete when they return. */
void dlai_windows_update(access_epoch *e, dla_combination how, const patch *whole);
void dlai_windows_get(access_epoch *e, const patch *whole);
