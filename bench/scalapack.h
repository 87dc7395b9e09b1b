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

/* A routine's four precisions, to declare them, and the one that a trial needs. */
#define ALL_TYPES(name) ps##name##_, pd##name##_, pc##name##_, pz##name##_
#define FOR_TYPE(t, name) ((__typeof__(&pd##name##_)[]){ALL_TYPES(name)})[(t)->row->type - DLA_F32]
