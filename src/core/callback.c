/* Compiled with -fexceptions, so that an exception runs the cleanup of a variable. */
#include "core/callback.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct guard {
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

/* Only glibc's longjmp can be noticed: it runs the handlers of this kind in the frames that it leaves. */
#ifdef __GLIBC__
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *), void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

static void forget(struct _pthread_cleanup_buffer *on_longjmp) {
    _pthread_cleanup_pop(on_longjmp, false);
}
#endif

void dlai_guard_callback(void (*body)(void *state), void (*escaped)(void *state), void *state) {
    __attribute__((cleanup(fire))) guard g = {true, escaped, state};
#ifdef __GLIBC__
    __attribute__((cleanup(forget))) struct _pthread_cleanup_buffer on_longjmp;
    _pthread_cleanup_push(&on_longjmp, fire, &g);
#endif
    body(state);
    g.armed = false;
}
