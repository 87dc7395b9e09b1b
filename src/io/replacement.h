/* A file that takes an existing one's place only when it is complete. All of this is local. */
#pragma once

#include "core/error.h"
#include <limits.h>

typedef struct replacement {
    const char *path;
    int descriptor; /* for writing; -1 after a failure */
    char target[PATH_MAX];
    char temporary[PATH_MAX + 32]; /* empty for a device or a pipe, which is written to directly */
} replacement;

bool dlai_replacement_open(failure *f, replacement *r, const char *path);

/* Puts the file in place, or after a failure removes it. Accepts one that failed to open. */
void dlai_replacement_close(failure *f, replacement *r);

/* Fails with DLA_ERR_IO for the reason in errno. */
bool dlai_fail_to_write(failure *f, const char *path);
