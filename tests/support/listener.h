/* A progress callback that checks what it hears of a task with stages, and may cancel. */
#pragma once

typedef struct listener {
    const char *task;
    double latest, longest_step;
    int reports, cancels_at;
} listener;

/* The context is a listener. */
int listen_to(void *context, const char *task, double fraction);
