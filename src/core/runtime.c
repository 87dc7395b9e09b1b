/* The public queries that need no grid. */
#include "core/common.h"
#include <time.h>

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
