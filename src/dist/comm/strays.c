#include "dist/comm/strays.h"

#include "core/memory.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static in_transit *strays;

int64_t dlai_transit_test(in_transit *t) {
    while (t->count > 0 && dlai_comm_test(&t->requests[t->count - 1]))
        t->count--;
    return t->count;
}

void dlai_strays_adopt(in_transit *list) {
    pthread_mutex_lock(&lock);
    for (in_transit *t = list, *next; t; t = next) {
        next = t->next;
        t->next = strays;
        strays = t;
    }
    pthread_mutex_unlock(&lock);
    dlai_strays_collect();
}

void dlai_strays_collect(void) {
    pthread_mutex_lock(&lock);
    for (in_transit **link = &strays, *t; (t = *link);) {
        if (dlai_comm_running() && dlai_transit_test(t) > 0) {
            link = &t->next;
            continue;
        }
        *link = t->next;
        dlai_free(t);
    }
    pthread_mutex_unlock(&lock);
}
