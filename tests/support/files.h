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
