#include "core/error.h"

#include <string.h>

static _Thread_local failure last = {.row = -1, .col = -1};

__attribute__((format(printf, 5, 0))) static void record(failure *f, dla_status status, int64_t row,
                                                         int64_t col, const char *format, va_list values) {
    if (f->status != DLA_OK)
        return;
    f->status = status;
    f->row = row;
    f->col = col;
    vsnprintf(f->message, sizeof f->message, format, values);
}

bool dlai_fail(failure *f, dla_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    record(f, status, -1, -1, format, values);
    va_end(values);
    return false;
}

bool dlai_fail_at(failure *f, dla_status status, int64_t row, int64_t col, const char *format, ...) {
    va_list values;
    va_start(values, format);
    record(f, status, row, col, format, values);
    va_end(values);
    return false;
}

void dlai_failure_prefix(failure *f, const char *format, ...) {
    char prefix[sizeof f->message / 2]; /* so that a very long path leaves room for the cause */
    va_list values;
    va_start(values, format);
    vsnprintf(prefix, sizeof prefix, format, values);
    va_end(values);
    size_t added = strlen(prefix);
    size_t kept = strnlen(f->message, sizeof f->message - 1 - added);
    memmove(f->message + added, f->message, kept);
    memcpy(f->message, prefix, added);
    f->message[added + kept] = '\0';
}

dla_status dlai_failure_publish(const failure *f) {
    if (f->status != DLA_OK)
        last = *f;
    return f->status;
}

const char *dla_error_message(void) {
    return last.message;
}

int64_t dla_error_row(void) {
    return last.row;
}

int64_t dla_error_col(void) {
    return last.col;
}
