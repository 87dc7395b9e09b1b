/* Progress and cancelling in a call that has stages (core/progress.h). */
#pragma once

#include "core/progress.h"
#include "dist/handles/passes.h"

/* Reports that so much of the stage is done, on this rank alone. */
static inline void report_stage(double fraction) {
    if (dlai_staged_task())
        dlai_progress(dlai_staged_task(), fraction);
}

static inline bool call_agrees_to_go_on(call *c) {
    if (dlai_cancelled())
        dlai_fail(&c->failure, DLA_ERR_CANCELLED, "cancelled by the progress callback");
    return dlai_call_agree(c);
}

/* Reports likewise, and returns whether the call goes on: not once any rank has cancelled, or after an agreed
 * failure. A step, which is collective over the call and costs nothing unless some rank has a callback. */
static inline bool call_proceeds(call *c, double fraction) {
    if (call_prepares(c) || c->agreed || !c->anyone_listens || !dlai_staged_task())
        return !c->agreed;
    report_stage(fraction);
    return call_agrees_to_go_on(c);
}

/* The same, as a stage begins that takes this share of the remaining time. */
static inline bool call_begins_stage(call *c, double share) {
    if (call_runs(c))
        dlai_next_stage(share);
    return call_proceeds(c, 0);
}

/* For a part of the call that reports by itself. */
static inline progress_state stage_progress(void) {
    return (progress_state){.task = dlai_staged_task()};
}

static inline dla_status call_end_stages(call *c) {
    if (call_ok(c))
        dlai_stages_end();
    return dlai_call_end(c);
}
