/* The messages of an immediate epoch. A rank collects orders for each owner in a packet of bounded size. The
 * owner carries them out in their order, and replies.
 *
 * Without windows all transfers go this way, and owners serve within any call of MPI. With windows only small
 * updates do, and nobody depends on an owner: after waiting as long as the work would take, the origin claims
 * its packet and applies it through the window. The owner, which claims each packet too, then drops it. */
#pragma once

#include "ops/access/access.h"

struct post *dlai_post_prepare(call *c, view a);

/* Both are collective. The second delivers what is held back. */
void dlai_post_open(call *c, access_epoch *e);
void dlai_post_close(access_epoch *e);

/* It is held back until its packet is full, or until the next flush. */
void dlai_post_update(access_epoch *e, dla_combination how, const patch *whole);
void dlai_post_flush(access_epoch *e);
bool dlai_post_holds_updates(const access_epoch *e);

/* Serves the packets that have come. The context is the epoch. */
void dlai_post_serve(void *context);

/* These are for transports without windows. The last one does not wait, and is a rank's last order. */
void dlai_post_get(access_epoch *e, const patch *whole);
uint64_t dlai_post_add(access_epoch *e, int owner, int word, uint64_t step);
void dlai_post_parting_add(access_epoch *e, int owner, int word, uint64_t step);
