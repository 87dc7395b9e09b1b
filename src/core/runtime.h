/* Progress reports, and the pauses that cancelling and checkpoints need. */
#pragma once

#include "core/error.h"

bool dlai_progress_wanted(void);
void dlai_progress(const char *task, double fraction);

/* Whether this rank's callback has asked to stop since the call began. */
bool dlai_cancelled(void);

/* At the start of a call. `escaped`, unless it is NULL, runs if the callback does not return. */
void dlai_reset_progress(void (*escaped)(void));

/* A stretch of a factorization. It goes on from column `done`, which it advances, and pauses at a panel's end
 * soon after the deadline or a cancellation on any rank. */
typedef struct stint {
    int64_t done;
    double deadline; /* by dla_seconds() */
} stint;

static const stint WHOLE_STINT = {0, INFINITY};

bool dlai_wants_pause(const stint *s);

/* Where the next stage ends on one process. It is the last one unless there is a listener or a deadline. */
int64_t dlai_stage_end(const stint *s, int64_t columns);

/* Fails with DLA_ERR_CANCELLED at column `done` after a pause or a cancellation. */
bool dlai_check_finished(failure *f, const stint *s, int64_t columns);
