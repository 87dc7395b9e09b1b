/* Matrices that live on the GPU. Their views address a copy on the host, whose entries are fetched as a call
 * needs them, and mean nothing between calls. */
#pragma once

#include "dist/handles/matrix.h"

/* Lets the call's block operations find the matrix's entries, wherever it lives. Any handle may be passed. */
void dlai_reach_residence(call *c, storage *s);

static inline void call_reach(call *c, const dla_matrix *a) {
    if (matrix_is_valid(a) && a->storage->residence)
        dlai_reach_residence(c, a->storage);
}

/* Moves a matrix that the call has made to the GPUs, if its layout has asked for that and all have room. Its
 * views come later. Collective after an agreement, and it agrees. */
void dlai_move_to_device(call *c, dla_matrix *a, bool is_zero);

/* Fills a zeroed handle with a matrix whose local entries are the program's array on the device. */
void dlai_wrap_device_array(call *c, dla_matrix *a, view wrapped);
/* That the program's array is in the memory that it says. */
bool dlai_check_memory_of(call *c, const void *data, bool on_device);

/* A dense matrix's local entries, where the program can reach them. */
block dlai_lent_block(const dla_matrix *a);

/* During an epoch of remote access its entries are on the host. The first fetches them, and the second shows
 * them in an array that the program can see; both are for a call that has reached the storage. The third is
 * due before an epoch leaves it. */
void dlai_residence_begin_epoch(const storage *s);
void dlai_residence_fence(const storage *s, const struct epoch *e);
void dlai_residence_end_epoch(storage *s, const struct epoch *e);

bool dlai_is_programs_array(const storage *s);

/* Ends the call's hold on all that it has reached, and waits for the device. */
void dlai_send_residents_home(call *c);
void dlai_residence_free(struct residence *r);
