#include "core/device/session.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

atomic_int dlai_device_users;
const device_driver *_Atomic dlai_gpu;
_Thread_local session *dlai_session;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int chosen = -1;
static session *idle;

static const char *choose_first(int place) {
    const device_driver *found = dlsym(RTLD_DEFAULT, DRIVER_SYMBOL);
    if (!found)
        return "libdla_cuda is neither linked nor preloaded";
    if (strcmp(found->version, dla_version()) != 0)
        return "libdla_cuda is of another version of dla";
    int count = 0;
    const char *cause = found->count(&count);
    cause = cause ? cause : found->select(place % count);
    if (!cause) {
        chosen = place % count;
        dlai_gpu = found;
    }
    return cause;
}

const char *dlai_choose_gpu(int place) {
    pthread_mutex_lock(&lock);
    const char *cause = dlai_gpu ? dlai_gpu->select(chosen) : choose_first(place);
    pthread_mutex_unlock(&lock);
    return cause;
}

int dlai_gpu_index(void) {
    return chosen;
}

static bool fail_as_unusable(failure *f, const char *cause) {
    return dlai_fail(f, DLA_ERR_DEVICE, "GPU %d cannot be used: %s", chosen, cause);
}

static bool select_gpu(failure *f) {
    const char *cause = dlai_gpu->select(chosen);
    return !cause || fail_as_unusable(f, cause);
}

static void close_session(session *s) {
    if (s->queue)
        dlai_gpu->close(s->queue);
    dlai_gpu->release(s->staging, false);
    dlai_gpu->release(s->pinned, true);
    free(s);
}

/* It outlasts calls, so it does not count as their memory. */
static session *open_session(failure *f) {
    session *s = calloc(1, sizeof *s);
    if (s && (s->queue = dlai_gpu->open()) && !dlai_gpu->error(s->queue) &&
        (s->staging = dlai_gpu->allocate(STAGING_BYTES, false)) &&
        (s->pinned = dlai_gpu->allocate((int64_t)LANES * SEGMENTS * SEGMENT_BYTES, true))) {
        s->ticket = 1;
        return s;
    }
    const char *cause = s && s->queue ? dlai_gpu->error(s->queue) : NULL;
    fail_as_unusable(f, cause ? cause : "there is no memory for its buffers, which need 650 MB to be free");
    if (s)
        close_session(s);
    return NULL;
}

static session *take_idle(void) {
    pthread_mutex_lock(&lock);
    session *s = idle;
    idle = s ? s->next_idle : NULL;
    pthread_mutex_unlock(&lock);
    return s;
}

bool dlai_session_begin(failure *f) {
    if (!dlai_session) {
        if (!select_gpu(f))
            return false;
        dlai_session = take_idle();
        if (!dlai_session && !(dlai_session = open_session(f)))
            return false;
        dlai_session->venue = VENUE_BY_DATA;
        dlai_device_users++;
    }
    dlai_session->users++;
    return true;
}

void dlai_session_end(void) {
    session *s = dlai_session;
    if (--s->users > 0)
        return;
    dlai_session = NULL;
    dlai_device_users--;
    if (dlai_gpu->error(s->queue)) {
        close_session(s);
        return;
    }
    pthread_mutex_lock(&lock);
    s->next_idle = idle;
    idle = s;
    pthread_mutex_unlock(&lock);
}

void dlai_session_check(failure *f) {
    const char *cause = dlai_gpu->error(dlai_session->queue);
    if (cause && f->status != DLA_ERR_DEVICE) {
        f->status = DLA_OK;
        dlai_fail(f, DLA_ERR_DEVICE, "GPU %d has failed: %s", chosen, cause);
    }
}

void dlai_sessions_drop(void) {
    for (session *s; (s = take_idle());)
        close_session(s);
}

bool dlai_device_may_serve(void) {
    return dlai_session && dlai_session->venue <= VENUE_DEVICE;
}

venue dlai_venue(void) {
    return dlai_session ? dlai_session->venue : VENUE_BY_DATA;
}

venue dlai_change_venue(venue where) {
    venue previous = dlai_venue();
    if (dlai_session)
        dlai_session->venue = where;
    return previous;
}
