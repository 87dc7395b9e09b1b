/* DLA_PROFILE and DLA_TRACE. Rank 0's environment decides for all, so that no rank waits for a report that
 * the others know nothing of. */
#pragma once

#include "dist/comm/comm.h"

/* For the first group of all processes: starts what is asked for, to be reported when the transport stops.
 * Collective, with one verdict. */
bool dlai_profile_start(failure *f, comm everyone);

/* Has spawned processes record what rank 0 does. Collective. */
void dlai_profile_extend(comm grown);

/* Prints the profile so far, and moves the timelines to rank 0. Collective. */
void dlai_profile_collect(comm members);
