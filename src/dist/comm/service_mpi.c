/* The standard has no way to run code within another call of MPI. Open MPI, the one MPI that may lack
 * windows, calls registered functions from its progress loop. */
#include "dist/comm/window.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static service *services;

/* A service's own calls of MPI come back here, and find the lock taken. */
static int serve_all(void) {
    if (pthread_mutex_trylock(&lock) != 0)
        return 0;
    for (const service *s = services; s && dlai_comm_running(); s = s->next)
        s->serve(s->context);
    pthread_mutex_unlock(&lock);
    return 0;
}

/* The functions are in a library that Open MPI links, and dla does not. */
static bool tell_open_mpi(const char *name) {
    int (*function)(int (*callback)(void));
    *(void **)&function = dlsym(RTLD_DEFAULT, name);
    return function && function(serve_all) == 0;
}

bool dlai_service_start(service *s) {
    pthread_mutex_lock(&lock);
    bool started = services || tell_open_mpi("opal_progress_register");
    if (started) {
        s->next = services;
        services = s;
    }
    pthread_mutex_unlock(&lock);
    return started;
}

void dlai_service_stop(service *s) {
    pthread_mutex_lock(&lock);
    service **link = &services;
    while (*link && *link != s)
        link = &(*link)->next;
    if (*link) {
        *link = s->next;
        if (!services)
            tell_open_mpi("opal_progress_unregister");
    }
    pthread_mutex_unlock(&lock);
}
