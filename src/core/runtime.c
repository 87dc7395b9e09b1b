#include "core/runtime.h"

#include "core/callback.h"
#include "core/settings.h"
#include <inttypes.h>
#include <time.h>

static _Thread_local dla_progress_fn listener;
static _Thread_local void *listener_context;
static _Thread_local bool cancelled;
static _Thread_local void (*on_escape)(void);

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
    if (on_escape)
        on_escape();
}

void dlai_progress(const char *task, double fraction) {
    if (listener)
        dlai_guard_callback(tell_listener, listener_escaped, &(news){task, fraction});
}

bool dlai_cancelled(void) {
    return cancelled;
}

void dlai_reset_progress(void (*escaped)(void)) {
    on_escape = escaped;
    cancelled = false;
}

bool dlai_wants_pause(const stint *s) {
    return cancelled || (s->deadline < INFINITY && dla_seconds() >= s->deadline);
}

int64_t dlai_stage_end(const stint *s, int64_t columns) {
    int64_t width = listener ? dlai_tuning.stage_width : columns;
    if (s->deadline < INFINITY)
        width = min64(dlai_tuning.stage_width, round_up(ceil_div(columns, 16), dlai_tuning.smallest_block));
    return min64(columns, s->done + width);
}

bool dlai_check_finished(failure *f, const stint *s, int64_t columns) {
    return (s->done == columns && !cancelled) ||
           dlai_fail_at(f, DLA_ERR_CANCELLED, s->done, s->done,
                        "cancelled after %" PRId64 " of %" PRId64 " columns", s->done, columns);
}

const char *dla_version(void) {
    return DLA_VERSION_TEXT;
}

int64_t dla_type_size(dla_type type) {
    return type_size(type);
}

double dla_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
