/* A file that takes an existing one's place only when it is complete. All of this is local. */
#pragma once

#include "core/error.h"
#include "dist/comm/file_path.h"
#include "io/draft.h"

typedef enum staging {
    STAGED_NOWHERE, /* a stream is written directly */
    STAGED_BESIDE,  /* in a draft, which other ranks can open */
    STAGED_APART    /* in a scratch file, where there can be no draft */
} staging;

typedef struct replacement {
    const char *path;
    path_end target;
    staging staged;
    int descriptor; /* for writing; -1 after a failure */
    draft draft;    /* its path also names a scratch file */
} replacement;

/* A writer that goes `in_order` needs no staging for a stream. */
bool dlai_replacement_open(failure *f, replacement *r, const char *path, bool in_order);

/* Puts the file in place, or after a failure discards it. Both accept one that failed to open. */
void dlai_replacement_close(failure *f, replacement *r);
void dlai_replacement_discard(replacement *r);

/* That a writer that goes in order could open the path. Changes nothing. */
bool dlai_replacement_try(failure *f, const char *path);

/* Fails with DLA_ERR_IO for the reason in errno. */
bool dlai_fail_to_write(failure *f, const char *path);
