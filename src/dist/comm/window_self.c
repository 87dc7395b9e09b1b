/* One process reaches all of its entries directly, and never opens a window. */
#include "dist/comm/window.h"

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter): the interface sets the signatures */
#pragma GCC diagnostic ignored "-Wunused-parameter"

window dlai_window_expose(comm c, void *base, int64_t bytes) {
    return (window){0};
}

window dlai_window_of_words(comm c, int count) {
    return (window){0};
}

void dlai_window_close(window *w) {
}

void dlai_window_put(window w, int rank, int64_t offset, const void *data, int64_t bytes) {
}

void dlai_window_get(window w, int rank, int64_t offset, void *data, int64_t bytes) {
}

void dlai_window_release_buffers(window w) {
}

void dlai_window_flush(window w) {
}

uint64_t dlai_window_add(window w, int rank, int word, uint64_t step) {
    return 0;
}

request dlai_window_add_start(window w, int rank, int word, uint64_t step[2]) {
    return (request){0};
}

bool dlai_comm_probe(comm c, int from, channel line) {
    return false;
}

int dlai_comm_probe_any(comm c, channel line, int64_t *bytes) {
    return -1;
}

bool dlai_service_start(service *s) {
    return false;
}

void dlai_service_stop(service *s) {
}

request dlai_comm_max_start(comm c, int64_t *numbers, int count) {
    return (request){0};
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
