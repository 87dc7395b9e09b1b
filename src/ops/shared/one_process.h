/* On one process an operation is LAPACK's own routine. This is the one place that says when the general
 * algorithm runs there instead. */
#pragma once

#include "core/progress.h"
#include "dist/handles/view.h"

/* What LAPACK may be unable to serve. Each is as this rank sees it. */
typedef struct demands {
    const progress_state *progress; /* reports, cancelling and checkpoints; may be NULL */
    bool extreme;                   /* entries so near the range's ends that the routine goes wrong */
    bool own_rule;                  /* an option that the routine lacks */
    int64_t indexed;                /* the entries of the largest array that it indexes with an int */
    bool copies;                    /* it needs far more memory, which the call may lack */
} demands;

static inline bool is_on_one_process(view a) {
    return grid_positions(a.grid) == 1;
}

static inline bool lapack_serves(call *c, view a, demands d) {
    return is_on_one_process(a) && !view_is_empty(a) && !(d.progress && dlai_may_interrupt(d.progress)) &&
           !d.extreme && !d.own_rule && d.indexed <= INT32_MAX && (!d.copies || dlai_call_permits_copy(c));
}

/* For a stage of a call. A callback is worth the general algorithm only to a lone process, and once there are
 * several panels. */
static inline bool lapack_serves_stage(call *c, view a, demands d) {
    progress_state reports = {.task = dlai_staged_task()};
    d.progress = c->comm.size == 1 && diagonal_length(a) >= 4 * dlai_tuning.smallest_block ? &reports : NULL;
    return lapack_serves(c, a, d);
}

/* How many entries the routine needs for the whole view, on whichever rank asks. */
static inline int64_t workspace_for(lapack_routine routine, view a) {
    return dlai_block_workspace(routine, block_packed(a.type, NULL, a.rows.length, a.cols.length));
}

/* That, on the process that holds the view. */
static inline block workspace_scratch(call *c, lapack_routine routine, view a) {
    return block_scratch(c, a.type, a.rows.me < 0 ? 0 : workspace_for(routine, a), 1);
}
