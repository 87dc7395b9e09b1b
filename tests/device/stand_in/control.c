/* The lock, the reports of misuse, and the tests' controls. */
#include "stand_in_internal.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

shared_state state = {.allocations_left = -1, .work_left = -1, .capacity = -1};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int enter(const char *function) {
    pthread_mutex_lock(&lock);
    state.function = function;
    return 0;
}

void leave(const int *guard) {
    (void)guard;
    pthread_mutex_unlock(&lock);
}

void misuse(const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    /* The headers add _v2 to the names that callers write. */
    fprintf(stderr, "stand-in: %.*s: %s\n",
            (int)strlen(state.function) - (strstr(state.function, "_v2") ? 3 : 0), state.function, cause);
    abort();
}

void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    REQUIRE(memory, "the host is out of memory");
    return memory;
}

int64_t setting(const char *name, int64_t fallback) {
    const char *text = getenv(name);
    if (!text || !*text)
        return fallback;
    char *end;
    int64_t value = strtoll(text, &end, 10);
    REQUIRE(!*end && value >= 0, "%s is not a count", name);
    return value;
}

bool strikes(int64_t *left) {
    return *left >= 0 && (*left)-- == 0;
}

static bool arm(int64_t *left, int64_t successes) {
    bool armed = *left >= 0;
    *left = successes;
    return armed;
}

void stand_in_count(stand_in_counts *counts) {
    ENTER();
    *counts = state.counts;
}

bool stand_in_fail_allocation(int64_t successes) {
    ENTER();
    return arm(&state.allocations_left, successes);
}

bool stand_in_fail_work(int64_t successes) {
    ENTER();
    if (successes < 0 && state.failed) {
        finish_all(); /* drops what is still queued */
        state.failed = false;
    }
    return arm(&state.work_left, successes);
}

void stand_in_limit_memory(int64_t bytes) {
    ENTER();
    state.capacity = bytes;
}
