/* Checks that leave without finalizing MPI, so that the launcher ends the other ranks. */
#pragma once

#include <dla/mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) check(condition, __LINE__, #condition)
#define OK(call) CHECK((call) == DLA_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(dla_error_message(), words))

static inline void check(bool condition, int line, const char *text) {
    if (!condition) {
        fprintf(stderr, "line %d: not so: %s (%s)\n", line, text, dla_error_message());
        _exit(2);
    }
}
