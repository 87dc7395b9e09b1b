#include "core/error.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local failure last = {.row = -1, .col = -1};
static _Thread_local const failure *announced;

/* The length of what the format prints before `place`. */
__attribute__((format(printf, 1, 0))) static uint16_t printed_before(const char *format, const char *place,
                                                                     va_list values) {
    char head[sizeof last.message];
    snprintf(head, sizeof head, "%.*s", (int)(place - format), format);
    va_list copy;
    va_copy(copy, values);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    int length = vsnprintf(NULL, 0, head, copy);
#pragma GCC diagnostic pop
    va_end(copy);
    return (uint16_t)min64(length, sizeof last.message);
}

__attribute__((format(printf, 2, 0))) static void locate_indices(failure *f, const char *format,
                                                                 va_list values) {
    f->index_count = 0;
    for (const char *p = strchr(format, '%'); p && f->index_count < MAX_INDICES; p = strchr(p + 2, '%')) {
        if (p[1] != '1' || !strchr("l.", p[2]))
            continue;
        f->indices[f->index_count].begin = printed_before(format, p, values);
        f->indices[f->index_count++].end = printed_before(format, p + strcspn(p, "dg") + 1, values);
    }
}

__attribute__((format(printf, 5, 0))) static void record(failure *f, dla_status status, int64_t row,
                                                         int64_t col, const char *format, va_list values) {
    if (f->status != DLA_OK)
        return;
    f->status = status;
    f->row = row;
    f->col = col;
    locate_indices(f, format, values);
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
    for (int i = 0; i < f->index_count; i++) {
        f->indices[i].begin += (uint16_t)added;
        f->indices[i].end += (uint16_t)added;
    }
}

dla_status dlai_failure_publish(const failure *f) {
    if (f->status != DLA_OK)
        last = *f;
    return f->status;
}

void dlai_failure_announce(const failure *refusal) {
    announced = refusal;
}

void dlai_failure_take_announced(failure *f) {
    if (announced)
        *f = *announced;
    announced = NULL;
}

const char *dla_error_message(void) {
    return last.message;
}

void dlai_error_message_from_one(char *text, size_t size) {
    size_t used = 0;
    int done = 0;
    for (int i = 0; i < last.index_count && last.indices[i].end <= strlen(last.message) && used < size; i++) {
        int begin = last.indices[i].begin;
        char index[32];
        snprintf(index, sizeof index, "%.*s", last.indices[i].end - begin, last.message + begin);
        used += (size_t)snprintf(text + used, size - used, "%.*s%.17g", begin - done, last.message + done,
                                 strtod(index, NULL) + 1);
        done = last.indices[i].end;
    }
    if (used < size)
        snprintf(text + used, size - used, "%s", last.message + done);
}

int64_t dla_error_row(void) {
    return last.row;
}

int64_t dla_error_col(void) {
    return last.col;
}
