/* A file that all ranks of a call read or write at once. */
#pragma once

#include "dist/comm/file.h"
#include "dist/handles/call.h"
#include "io/replacement.h"

/* That there is a path, and that all ranks pass the same. */
bool dlai_check_path(call *c, const char *path);

/* Opens a regular file, and gives every rank its size and its first `room` bytes, padded with zeros. Rank 0
 * reads `spooled` in its place, unless that is -1. Collective, and agreed. The file must be closed whatever
 * the outcome. */
bool dlai_input_open(call *c, file *input, const char *path, int spooled, int64_t *size, void *head,
                     int64_t room);

/* That the file holds `bytes` and no more. Local. */
bool dlai_check_file_size(call *c, const char *path, int64_t size, int64_t bytes);

/* Fails with DLA_ERR_FORMAT, and puts the path first. */
#define BAD_FILE(c, path, ...)                                                                               \
    (call_ok(c) && !dlai_fail(&(c)->failure, DLA_ERR_FORMAT, __VA_ARGS__) && dlai_blame_file(c, path))
bool dlai_blame_file(call *c, const char *path);

typedef struct shared_output {
    file file;
    replacement replacement;
} shared_output;

/* Both are collective, and agreed. The second must follow the first whatever the outcome; it puts the file in
 * place if no rank has failed. */
bool dlai_output_open(call *c, shared_output *output, const char *path);
bool dlai_output_close(call *c, shared_output *output);

/* That all ranks could write the file. Changes nothing. Collective, and agreed. */
bool dlai_output_try(call *c, const char *path);
