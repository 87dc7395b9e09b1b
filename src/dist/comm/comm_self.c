/* The communication interface for one process, which has nobody to talk to. */
#include "dist/comm/comm.h"

#include <stdlib.h>

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter): the interface sets the signatures */
#pragma GCC diagnostic ignored "-Wunused-parameter"

const char *dla_backend(void) {
    return "serial";
}

bool dlai_comm_start(failure *f, int *argc, char ***argv) {
    return true;
}

static void (*stop_hook)(void);

void dlai_comm_at_stop(void (*hook)(void)) {
    stop_hook = hook;
}

void dlai_comm_stop(void) {
    if (stop_hook)
        stop_hook();
    stop_hook = NULL;
}

bool dlai_comm_running(void) {
    return true;
}

thread_support dlai_comm_thread_support(void) {
    return THREADS_NEED_NO_TRANSPORT;
}

void dlai_comm_abort(const char *cause) {
    fprintf(stderr, "dla: %s\n", cause);
    abort();
}

void dlai_comm_check(failure *f) {
}

comm dlai_comm_world(void) {
    return comm_alone();
}

comm dlai_comm_duplicate(comm original) {
    return comm_alone();
}

comm dlai_comm_subset(comm parent, const int *ranks, int count) {
    return comm_alone();
}

comm dlai_comm_strided(comm parent, int first, int stride, int count) {
    return comm_alone();
}

comm dlai_comm_split(comm parent, int color, int key) {
    return comm_alone();
}

comm dlai_comm_split_hosts(comm parent) {
    return comm_alone();
}

comm dlai_comm_spawn(failure *f, comm parents, int count, const char *hosts) {
    return comm_alone();
}

bool dlai_comm_was_spawned(void) {
    return false;
}

comm dlai_comm_join_spawners(void) {
    return comm_alone();
}

void dlai_comm_free(comm *c) {
}

void dlai_comm_translate(comm from, comm to, int *ranks) {
    ranks[0] = 0;
}

void dlai_comm_broadcast(comm c, int root, void *data, int64_t bytes) {
}

request dlai_comm_broadcast_start(comm c, int root, void *data, int64_t bytes) {
    return (request){0};
}

void dlai_comm_reduce(comm c, int root, reduction op, dla_type type, void *data, int64_t count) {
}

void dlai_comm_allreduce(comm c, reduction op, dla_type type, void *data, int64_t count) {
}

void dlai_comm_allgather(comm c, void *data, int64_t bytes) {
}

void dlai_comm_alltoall(comm c, const int64_t *sent, int64_t *received) {
    received[0] = sent[0];
}

request dlai_comm_send(comm c, int to, channel line, const void *data, int64_t bytes) {
    return (request){0};
}

request dlai_comm_receive(comm c, int from, channel line, void *data, int64_t bytes) {
    return (request){0};
}

bool dlai_comm_test(request *r) {
    return true;
}

void dlai_comm_wait(request *r) {
}

void dlai_comm_wait_any(int count, request *const *requests) {
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
