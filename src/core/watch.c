#include "core/watch.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static watch *watches;

void dlai_watch_start(watch *w, block watched) {
    w->watched = watched;
    w->overwritten = false;
    pthread_mutex_lock(&lock);
    w->next = watches;
    w->link = &watches;
    if (watches)
        watches->link = &w->next;
    watches = w;
    pthread_mutex_unlock(&lock);
}

void dlai_watch_stop(watch *w) {
    pthread_mutex_lock(&lock);
    if (w->link) {
        *w->link = w->next;
        if (w->next)
            w->next->link = w->link;
    }
    pthread_mutex_unlock(&lock);
}

void dlai_note_write(block written) {
    pthread_mutex_lock(&lock);
    for (watch *w = watches; w; w = w->next)
        if (!w->overwritten && dlai_blocks_overlap(w->watched, written))
            w->overwritten = true;
    pthread_mutex_unlock(&lock);
}
