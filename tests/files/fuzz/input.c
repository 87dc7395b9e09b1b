#include "input.h"

#include "core/memory.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const char *input_file(const void *data, size_t size) {
    static int descriptor;
    static char path[32];
    if (!*path) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
        check_outcome(dla_init(NULL, NULL));
    }
    if (pwrite(descriptor, data, size, 0) != (ssize_t)size || ftruncate(descriptor, (off_t)size) != 0)
        abort();
    return path;
}

void check_outcome(dla_status status) {
    bool expected = status == DLA_OK || status == DLA_ERR_FORMAT || status == DLA_ERR_RANGE;
    if (!expected || dlai_bytes_held() != 0) {
        fprintf(stderr, "status %d, %ld bytes held: %s\n", status, (long)dlai_bytes_held(),
                dla_error_message());
        abort();
    }
}
