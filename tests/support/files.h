/* What the tests of files share. */
#pragma once

#include "support/samples.h"

/* The whole file, on every rank, until the case ends. Collective. */
char *file_contents(const char *path, size_t *size);

/* The file's matrix, read onto a drawn grid and layout. */
dense read_values(const char *path, dla_type type);

/* Makes writes beyond that many bytes fail, as on a full disk, or with 0 succeed again. */
void limit_file_size(int64_t bytes);

bool has_leftover_files(void);

/* That the write fails beyond so many bytes, and leaves the file's real values as they were, and nothing
 * else. */
void check_write_to_full_disk(const dla_matrix *a, const char *path, int64_t bytes, dense kept);
