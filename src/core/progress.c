#include "core/progress.h"

#include "core/callback.h"
#include "core/meter.h"
#include <inttypes.h>

static _Thread_local dla_progress_fn listener;
static _Thread_local void *listener_context;
static _Thread_local bool cancelled;
static _Thread_local void (*on_escape)(void *state);
static _Thread_local void *escape_state;

static _Thread_local struct stages {
    const char *task;
    stretch now;
    double reported;
} stages;

void dla_set_progress(dla_progress_fn progress, void *context) {
    listener = progress;
    listener_context = context;
}

bool dlai_progress_wanted(void) {
    return listener != NULL;
}

typedef struct news {
    const char *task;
    double fraction;
} news;

static void tell_listener(void *state) {
    const news *n = state;
    if (listener(listener_context, n->task, n->fraction) != 0)
        cancelled = true;
}

static void listener_escaped(void *state) {
    (void)state;
    on_escape(escape_state);
}

void dlai_progress(const char *task, double fraction) {
    if (task == stages.task)
        fraction = stages.reported = fmin(
            0.999, fmax(stages.reported, stages.now.from + fraction * (stages.now.to - stages.now.from)));
    if (listener)
        dlai_guard_callback(tell_listener, listener_escaped, &(news){task, fraction});
}

void dlai_stages_begin(const char *task) {
    stages = (struct stages){task, .now.limit = 1};
}

void dlai_stages_end(void) {
    const char *task = stages.task;
    stages.task = NULL;
    dlai_progress(task, 1);
}

const char *dlai_staged_task(void) {
    return stages.task;
}

void dlai_next_stage(double share) {
    stages.now.from = stages.now.to;
    stages.now.to += share * fmax(0, stages.now.limit - stages.now.to);
}

void dlai_limit_stages(double limit) {
    stages.now.limit = limit;
}

stretch dlai_freeze_stage(void) {
    stretch frozen = stages.now;
    stages.now = (stretch){0};
    return frozen;
}

void dlai_thaw_stage(stretch frozen) {
    stages.now = frozen;
}

bool dlai_cancelled(void) {
    return cancelled;
}

void dlai_reset_progress(void (*escaped)(void *state), void *state) {
    escape_state = state;
    on_escape = escaped;
    cancelled = false;
    stages.task = NULL;
}

bool dlai_may_interrupt(const progress_state *p) {
    return p->task && (listener || p->deadline > 0);
}

bool dlai_wants_pause(const progress_state *p) {
    return cancelled || (p->deadline > 0 && dla_seconds() >= p->deadline);
}

void dlai_report_columns(const char *task, int64_t rows, int64_t cols, int64_t done) {
    if (task && done < min64(rows, cols))
        dlai_progress(task, 1 - elimination_flops(rows - done, cols - done) / elimination_flops(rows, cols));
}

bool dlai_fail_cancelled(failure *f, int64_t done, int64_t columns) {
    return dlai_fail_at(f, DLA_ERR_CANCELLED, done, done,
                        "cancelled after %" PRId64 " of %" PRId64 " columns", done, columns);
}
