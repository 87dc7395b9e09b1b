/* Small steps on files. They leave the cause of a failure in errno. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The file that a path leads to, which need not exist. Returns whether that is a descriptor, as /dev/stdout
 * is. */
bool follow_links(const char *path, char end[PATH_MAX]);

/* A file without a name, and a path by which this process can open it again. */
typedef struct scratch {
    FILE *stream;
    char path[32];
} scratch;

/* In the folder of `neighbour`, or without one in TMPDIR. */
bool open_scratch(scratch *s, const char *neighbour);
void close_scratch(scratch *s);

/* Copies up to `most` bytes, and flushes them. */
bool copy_bytes(FILE *from, FILE *to, int64_t most);

bool copy_file(const char *from, const char *to);

/* Closes a stream, which may be NULL. Returns whether both that and the work before it succeeded. */
bool close_after(FILE *stream, bool worked);
