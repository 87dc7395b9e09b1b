/* Compiled with -fexceptions, so that an exception runs the cleanup of a variable. */
#include "core/callback.h"

#include <pthread.h>
#include <stdbool.h>

/* glibc's longjmp runs the handlers of this kind in the frames that it leaves. No header declares them. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *), void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

typedef struct guard {
    struct _pthread_cleanup_buffer on_longjmp;
    bool armed;
    void (*escaped)(void *state);
    void *state;
} guard;

static void fire(void *argument) {
    guard *g = argument;
    bool was_armed = g->armed;
    g->armed = false;
    if (was_armed)
        g->escaped(g->state);
}

static void leave(guard *g) {
    _pthread_cleanup_pop(&g->on_longjmp, true);
}

void dlai_guard_callback(void (*body)(void *state), void (*escaped)(void *state), void *state) {
    __attribute__((cleanup(leave))) guard g = {.armed = true, .escaped = escaped, .state = state};
    _pthread_cleanup_push(&g.on_longjmp, fire, &g);
    body(state);
    g.armed = false;
}
