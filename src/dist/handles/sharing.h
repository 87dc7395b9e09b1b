/* How a group's ranks on one host share its cores and memory, and the limits of their control groups. */
#pragma once

#include "dist/handles/call.h"

typedef struct shares {
    int64_t memory, cpu;
} shares;

/* The least that this rank gets if each limit is split evenly among those under it. Collective over the host.
 */
shares dlai_even_shares(comm host);

/* Sets the group's share of memory, and the BLAS's threads. Collective over the host. */
void dlai_share_host(group *g);

/* Ranks that each fit a limit may not fit it together, and the kernel finds out only as pages are used. The
 * first is local, and tells whether the second is needed, which is collective over the host. */
bool dlai_memory_is_tight(const call *c);
void dlai_check_memory(call *c);
