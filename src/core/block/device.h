/* The door's other side: a GPU.
 *
 * A block's address is always the host's. Some memory also has a *mirror* on the device, and the door knows
 * which side has the current entries. An operation brings them to the side that it runs on, so algorithms are
 * the same for both. Code that touches such memory without the door says so first. */
#pragma once

#include "core/block/blas.h"
#include "core/block/lapack.h"
#include "core/block/staircase.h"

#include <stdatomic.h>

typedef enum intent { TO_READ, TO_UPDATE, TO_OVERWRITE } intent;

/* Where this thread's operations run. */
typedef enum venue {
    VENUE_BY_DATA, /* copies, fills and scans where their entries are, and arithmetic on the host */
    VENUE_DEVICE,
    VENUE_HOST,
    VENUE_WITHIN_KERNEL /* in one of the CPU's, which has its entries already */
} venue;

/* How many threads are in calls that use a GPU. While there are none, each hook tests only this. */
extern atomic_int dlai_device_users;

static inline bool device_is_in_use(void) {
    return atomic_load_explicit(&dlai_device_users, memory_order_relaxed) > 0;
}

venue dlai_venue(void);
/* Returns the previous one. */
venue dlai_change_venue(venue where);

static inline bool works_on_device(void) {
    return device_is_in_use() && dlai_venue() == VENUE_DEVICE;
}

static inline void restore_venue(const venue *previous) {
    if (device_is_in_use())
        dlai_change_venue(*previous);
}

#define ON_HOST_UNTIL_RETURN()                                                                               \
    __attribute__((cleanup(restore_venue), unused)) const venue outer_venue =                                \
        device_is_in_use() ? dlai_change_venue(VENUE_HOST) : VENUE_BY_DATA

void dlai_fetch(block b, intent how);

/* Due before the host touches the entries itself. */
static inline void block_fetch(block b, intent how) {
    if (device_is_in_use())
        dlai_fetch(b, how);
}

/* Starts to send a mirrored block to the device. */
void dlai_block_prefetch(block b);
/* Lets later transfers of what has been computed so far overtake the work that follows. */
void dlai_device_mark(void);
/* The block at its address on the device, if it belongs to a matrix that lives there. */
block dlai_block_at_home(block b);

static inline block block_at_home(block b) {
    return device_is_in_use() ? dlai_block_at_home(b) : b;
}

/* If the first holds, the others return whether they have done the block operation of the same name. */
bool dlai_device_may_serve(void);
bool dlai_device_gemm(dla_scalar alpha, block a, block b, dla_scalar beta, block c);
bool dlai_device_trsm(triangle shape, block t, block b);
bool dlai_device_trmm(triangle shape, dla_scalar alpha, block t, block b);
bool dlai_device_symm(bool hermitian, bool lower, dla_scalar alpha, block a, block b, dla_scalar beta,
                      block c);
bool dlai_device_rank_update(bool hermitian, bool lower, dla_scalar alpha, block a, const block *b,
                             dla_scalar beta, block c);
bool dlai_device_add(dla_scalar alpha, block from, dla_scalar beta, block to);
bool dlai_device_fill(block b, dla_scalar value);
bool dlai_device_make_real(block b);
bool dlai_device_move_rows(int64_t count, block from, const int32_t *from_rows, block to,
                           const int32_t *to_rows);
bool dlai_device_permute_rows(block a, const int32_t *from_rows, const int32_t *to_rows, int64_t count);
/* While works_on_device(), the last two do staircases of any size. */
bool dlai_device_add_staircase(staircase s, dla_scalar alpha, block from, dla_scalar beta, block to);
bool dlai_device_update_staircase(staircase s, dla_scalar alpha, block a, block b, block c);
bool dlai_device_multiply_staircase(staircase s, edge_rule edge, dla_scalar alpha, block a, block b, block c);
bool dlai_device_getrf(block a, int32_t *pivots);
bool dlai_device_getrs(dla_op op, block a, const int32_t *pivots, block b);
bool dlai_device_potrf(block l, int64_t *failed);
bool dlai_device_geqrf(block a, block tau);
bool dlai_device_heevd(bool lower, bool vectors, block a, double *values, bool *converged);
bool dlai_device_gesdd(block a, double *values, block u, block vh, bool *converged);

/* Whether the device has shown that every part is zero or within [low, high] in magnitude. */
bool dlai_device_finds_no_outlier(block a, double low, double high);
