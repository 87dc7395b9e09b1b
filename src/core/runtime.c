#include "core/runtime.h"

#include <time.h>

static _Thread_local dla_progress_fn listener;
static _Thread_local void *listener_context;

void dla_set_progress(dla_progress_fn progress, void *context) {
    listener = progress;
    listener_context = context;
}

bool dlai_progress_wanted(void) {
    return listener != NULL;
}

void dlai_progress(const char *task, double fraction) {
    if (listener)
        listener(listener_context, task, fraction);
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
