/* A failure as plain data, so that it can be sent to other ranks. */
#pragma once

#include "core/common.h"
#include <inttypes.h>
#include <stdarg.h>

/* In a failure's format, these stand for PRId64 and ".17g" where the number is an index that counts from 0,
 * or a bound on one, so that Fortran can read it from 1. The mark is the width of 1, which changes no output.
 */
#define PRI_INDEX "1" PRId64
#define PRI_REAL_INDEX "1.17g"

enum { MAX_INDICES = 8 };

typedef struct failure {
    dla_status status;
    int64_t row, col;
    char message[1024];
    int index_count;
    struct {
        uint16_t begin, end;
    } indices[MAX_INDICES]; /* where they are in the message */
} failure;

/* These keep the first failure: a later one is usually its consequence. They return false. */
bool dlai_fail(failure *f, dla_status status, const char *format, ...) PRINTF_LIKE(3);
bool dlai_fail_at(failure *f, dla_status status, int64_t row, int64_t col, const char *format, ...)
    PRINTF_LIKE(5);

/* Puts text before the message, to say where the failure happened. */
void dlai_failure_prefix(failure *f, const char *format, ...) PRINTF_LIKE(2);

/* Makes a failure this thread's last one, and returns its status. */
dla_status dlai_failure_publish(const failure *f);

/* For a binding that has refused an argument on this rank: the thread's next agreement takes the refusal
 * over, and so tells the other ranks. NULL withdraws it. */
void dlai_failure_announce(const failure *refusal);
void dlai_failure_take_announced(failure *f);

/* dla_error_message() with indices that count from 1. */
void dlai_error_message_from_one(char *text, size_t size);
