/* A call's verdict and temporaries. */
#include "own.h"

#include "core/error.h"
#include <stdarg.h>
#include <stdlib.h>

/* This thread's last failure, if the binding found it and not the library. */
static _Thread_local failure own;
static _Thread_local const char *own_caller;

dla_status dlaf_fail(twin *t, dla_status status, const char *format, ...) {
    if (t->status != DLA_OK)
        return t->status;
    own = (failure){.status = status, .row = -1, .col = -1};
    own_caller = t->name;
    va_list values;
    va_start(values, format);
    vsnprintf(own.message, sizeof own.message, format, values);
    va_end(values);
    return t->status = status;
}

void dlaf_note(twin *t, dla_status from_c) {
    if (t->status != DLA_OK || from_c == DLA_OK)
        return;
    t->status = from_c;
    own_caller = NULL;
}

bool dlaf_proceed(const twin *t) {
    if (t->status != DLA_OK && own_caller)
        dlai_failure_announce(&own);
    return !t->abandoned;
}

void *dlaf_temporary(twin *t, int64_t count, size_t size) {
    void *memory =
        t->temporary_count < MAX_TEMPORARIES ? malloc(size * (size_t)(count > 0 ? count : 1)) : NULL;
    if (memory)
        t->temporaries[t->temporary_count++] = memory;
    else
        dlaf_fail(t, DLA_ERR_MEMORY, "cannot get %.0f bytes to convert an argument",
                  (double)count * (double)size);
    return memory;
}

void dlaf_end(twin *t, int *info) {
    if (t->status != DLA_OK)
        dlai_failure_announce(NULL);
    if (t->written_copies)
        dlaf_return_copies(t);
    for (int i = 0; i < t->temporary_count; i++)
        free(t->temporaries[i]);
    if (t->index_vector)
        dla_vector_destroy(t->index_vector);
    if (info) {
        *info = (int)t->status;
    } else if (t->status != DLA_OK) {
        fprintf(stderr, "%s\n", dlaf_error_message(t));
        exit(EXIT_FAILURE);
    }
}

const char *dlaf_error_message(const twin *t) {
    (void)t;
    static _Thread_local char text[sizeof own];
    if (own_caller)
        snprintf(text, sizeof text, "%.40s: %s", own_caller, own.message);
    else
        dlai_error_message_from_one(text, sizeof text);
    return text;
}

int64_t dlaf_error_row(const twin *t) {
    (void)t;
    return own_caller ? -1 : dla_error_row();
}

int64_t dlaf_error_col(const twin *t) {
    (void)t;
    return own_caller ? -1 : dla_error_col();
}
