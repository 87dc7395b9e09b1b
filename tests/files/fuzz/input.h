/* What the fuzz targets share. Each aborts when a reader breaks a promise. */
#pragma once

#include "core/common.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that now holds the bytes. Starts the library the first time. */
const char *input_file(const void *data, size_t size);

/* That a reader either succeeded or blamed the file, and that all of its memory is back. */
void check_outcome(dla_status status);
