/* A view as a column-major array in a file. Every rank reads or writes contiguous slices of bounded size: its
 * own columns where it holds them whole, and otherwise slices that the redistribution engine deals out. */
#pragma once

#include "dist/comm/file.h"
#include "dist/handles/view.h"
#include "dist/move/tiles.h"
#include "io/encoding.h"

typedef struct stored_array {
    call *c;
    view a; /* transposed for a file that goes row by row */
    encoding encoding;
    const char *task;  /* for progress reports, or NULL */
    int64_t first_col; /* if it is part of a larger array: for positions in errors */
    dla_triangle only; /* the one that reading overwrites, or 0 for all */
    bool checksummed;
    uint32_t checksum; /* the result: the CRC-32 of the array's bytes */
    block slice;
    char *encoded; /* the slice's own memory, unless the numbers need converting */
    holding *holdings;
} stored_array;

/* For writing, the encoding must be that of the view's type. */
stored_array dlai_array_prepare(call *c, view a, encoding e);

/* Has reading spare the other triangle. */
void dlai_array_restrict(stored_array *s, dla_triangle only);

typedef enum array_action { ARRAY_READ, ARRAY_WRITE, ARRAY_SCAN /* for the checksum alone */ } array_action;

/* Collective, and agreed. It may run more than once. */
bool dlai_array_run(stored_array *s, array_action action, file *f, int64_t offset);

/* Where such an array ends; INT64_MAX if no file is that long. */
static inline int64_t array_end(int64_t offset, int64_t rows, int64_t cols, int64_t bytes) {
    return rows * cols > (INT64_MAX - offset) / bytes ? INT64_MAX : offset + rows * cols * bytes;
}
