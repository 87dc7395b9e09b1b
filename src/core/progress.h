/* Progress reports, and the pauses that cancelling and checkpoints need. */
#pragma once

#include "core/error.h"

bool dlai_progress_wanted(void);
void dlai_progress(const char *task, double fraction);

/* A task may have stages, each of which reports from 0 to 1 under the task's name. The callback hears the
 * fraction of the whole, and 1 only at the end. */
void dlai_stages_begin(const char *task);
void dlai_stages_end(void);

/* NULL if the call has begun none. */
const char *dlai_staged_task(void);

/* The next stage takes this share of what is left below the limit. */
void dlai_next_stage(double share);

/* It is 1 at first. */
void dlai_limit_stages(double limit);

typedef struct stretch {
    double from, to, limit;
} stretch;

/* Between these the fraction stands still, whatever stages begin. */
stretch dlai_freeze_stage(void);
void dlai_thaw_stage(stretch frozen);

/* Whether this rank's callback has asked to stop since the call began. */
bool dlai_cancelled(void);

/* At the start of a call. escaped(state) runs if the callback does not return. */
void dlai_reset_progress(void (*escaped)(void *state), void *state);

/* How far a factorization has come. It goes on from column `done`, and pauses at a panel's end soon after the
 * deadline or a cancellation on any rank. */
typedef struct progress_state {
    const char *task; /* NULL for one that neither reports nor pauses */
    double deadline;  /* by dla_seconds(), or 0 for none */
    int64_t done;
    bool paused;
} progress_state;

/* Whether this rank has a reason to interrupt it, later or now. */
bool dlai_may_interrupt(const progress_state *p);
bool dlai_wants_pause(const progress_state *p);

/* Reports that `done` columns of a matrix are eliminated, unless those are all. */
void dlai_report_columns(const char *task, int64_t rows, int64_t cols, int64_t done);

/* DLA_ERR_CANCELLED, with the columns that are done as its position. */
bool dlai_fail_cancelled(failure *f, int64_t done, int64_t columns);
