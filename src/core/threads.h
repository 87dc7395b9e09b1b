/* How many threads the BLAS may use. */
#pragma once

#include "core/common.h"

enum { MAX_CORES = 1024 };

/* Sets users[c] to 1 for each core that this process may run on, and to 0 for the others. */
void dlai_mark_usable_cores(int32_t users[MAX_CORES]);

/* How many of the job's ranks the launcher says are on this host, or 1. */
int64_t dlai_launched_on_host(void);
/* Which of those this one is, if the launcher has said. */
int dlai_place_on_host(int otherwise);

/* Lowers the BLAS's thread count to this process's share, given how many processes may run on each core and
 * the cores' worth of time that its quota allows, unless the user has chosen a count. */
void dlai_share_cores(const int32_t users[MAX_CORES], int64_t quota);

/* Goes back to an earlier count, unless the user has chosen one since. */
void dlai_restore_threads(int threads);
