/* Lets ScaLAPACK work on a dla matrix's own storage. */
#pragma once

#include "bench.h"

typedef struct descriptor {
    int fields[9];
} descriptor;

descriptor describe(const dla_matrix *a);

/* The four arguments by which ScaLAPACK takes a whole matrix, and their types. */
#define WHOLE(a)                                                                                             \
    local_data(a), &(int){1}, &(int){1}, (descriptor[]) {                                                    \
        describe(a)                                                                                          \
    }
#define MATRIX_PARAMETERS void *, const int *, const int *, const descriptor *

#define BY_REFERENCE(number) (&(int){(int)(number)})
