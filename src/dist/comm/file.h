/* The part of the communication interface that reads and writes a file at any offset: MPI-IO, or stdio in the
 * serial library. Each rank opens the file by itself, so one that cannot fails without holding up the others.
 * After a failure, transfers do nothing and return false. */
#pragma once

#include "core/error.h"

typedef struct file {
    failure *failure;
    const char *name; /* for messages */
    bool writing, open;
    bool alone; /* rank 0 moves all the bytes, since no other rank can open the file */
    union {
        void *pointer;
        uintptr_t bits;
    } handle;
} file;

/* The file must exist. */
file dlai_file_open(failure *f, const char *path, const char *name, bool writing);

bool dlai_file_read(file *f, int64_t offset, void *data, int64_t bytes);
bool dlai_file_write(file *f, int64_t offset, const void *data, int64_t bytes);

/* Forces what was written to storage. Accepts a zeroed file. */
void dlai_file_close(file *f);

static inline bool file_is_usable(const file *f) {
    return f->open && f->failure->status == DLA_OK;
}

static inline bool file_fail(const file *f, const char *reason) {
    return dlai_fail(f->failure, DLA_ERR_IO, "cannot %s %s: %s", f->writing ? "write" : "read", f->name,
                     reason);
}
