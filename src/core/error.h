/* A failure as plain data, so that it can be sent to other ranks. */
#pragma once

#include "core/common.h"
#include <stdarg.h>

typedef struct failure {
    dla_status status;
    int64_t row, col;
    char message[1024];
} failure;

/* These keep the first failure: a later one is usually its consequence. They return false. */
bool dlai_fail(failure *f, dla_status status, const char *format, ...) PRINTF_LIKE(3);
bool dlai_fail_at(failure *f, dla_status status, int64_t row, int64_t col, const char *format, ...)
    PRINTF_LIKE(5);

/* Puts text before the message, to say where the failure happened. */
void dlai_failure_prefix(failure *f, const char *format, ...) PRINTF_LIKE(2);

/* Makes a failure this thread's last one, and returns its status. */
dla_status dlai_failure_publish(const failure *f);
