/* A call's verdict and temporaries. */
#include "own.h"

#include "core/error.h"
#include <stdarg.h>
#include <stdlib.h>

/* This thread's last failure if the binding found it, and "" if the library did. */
static _Thread_local char own_message[512];

dla_status dlaf_fail(twin *t, dla_status status, const char *format, ...) {
    if (t->status != DLA_OK)
        return t->status;
    size_t used = (size_t)snprintf(own_message, sizeof own_message, "%s: ", t->name);
    va_list values;
    va_start(values, format);
    vsnprintf(own_message + used, sizeof own_message - used, format, values);
    va_end(values);
    return t->status = status;
}

void dlaf_note(twin *t, dla_status from_c) {
    if (t->status != DLA_OK || from_c == DLA_OK)
        return;
    t->status = from_c;
    own_message[0] = '\0';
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
    static _Thread_local char from_one[sizeof(failure)];
    if (*own_message)
        return own_message;
    dlai_error_message_from_one(from_one, sizeof from_one);
    return from_one;
}

int64_t dlaf_error_row(const twin *t) {
    (void)t;
    return *own_message ? -1 : dla_error_row();
}

int64_t dlaf_error_col(const twin *t) {
    (void)t;
    return *own_message ? -1 : dla_error_col();
}
