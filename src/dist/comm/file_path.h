/* Where a path leads: through links to a file that need not exist, or to a descriptor, as /dev/stdout does.
 * All of this is local, and leaves the cause of a failure in errno. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct path_end {
    char path[PATH_MAX]; /* of the file itself, unless it is a descriptor's */
    bool exists;
    struct stat status;
    bool is_descriptor; /* of any process */
    int own_descriptor; /* or -1 */
} path_end;

bool dlai_follow_path(const char *path, path_end *end);

/* What is written to in place and in order: a descriptor, pipe or device. */
static inline bool is_stream(const path_end *end) {
    return end->exists && (end->is_descriptor || !S_ISREG(end->status.st_mode));
}

/* Opens nothing, since closing a pipe would end its reader. */
bool dlai_is_writable(const path_end *end);

/* These give a new descriptor, or -1. A stream is written from where it stands, and a file from afresh. */
int dlai_open_to_read(const char *path);
int dlai_open_to_write(const char *path);

/* A file without a name in TMPDIR, and a path by which this process can open it again. */
enum { ALIAS_BYTES = 32 };
int dlai_open_scratch(void);
void dlai_alias_of(int descriptor, char alias[ALIAS_BYTES]);

/* Returns the last part of the path. */
const char *dlai_split_path(const char *path, char folder[PATH_MAX]);
