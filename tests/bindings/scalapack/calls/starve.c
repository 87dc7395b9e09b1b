/* An allocator in front of the C library's, which fails dla alone. A sanitizer has its own there. */
#include "case.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local int successes_left, failures_left;

void starve_dla(int successes, int failures) {
    successes_left = successes;
    failures_left = failures;
}

#ifndef __SANITIZE_ADDRESS__
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);

static bool fails(const void *caller) {
    Dl_info library;
    if (failures_left == 0 || !dladdr(caller, &library) || !strstr(library.dli_fname, "libdla_") ||
        successes_left-- > 0)
        return false;
    failures_left--;
    return true;
}

__attribute__((visibility("default"))) void *malloc(size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

__attribute__((visibility("default"))) void *calloc(size_t nmemb, size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : __libc_calloc(nmemb, size);
}
#endif
