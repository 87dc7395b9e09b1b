/* An actual argument, as far as the caller tells of it. */
#pragma once

#include <dla/types.h>
#include <stdbool.h>
#include <stdint.h>

/* gfortran passes a descriptor for an assumed-rank dummy argument, in another format under BIND(C). */
typedef enum passing { BY_ADDRESS, BY_DESCRIPTOR, BY_C_DESCRIPTOR } passing;

/* The intrinsic ones have gfortran's numbers. */
typedef enum category { UNTOLD, AN_INTEGER, A_LOGICAL, A_REAL, A_COMPLEX, NO_NUMBER } category;

enum { MAX_RANK = 15 };

/* Of an assumed-size array, and of a scalar, which may be the element at which an array begins. */
#define UNKNOWN_SIZE INT64_MAX

typedef struct actual {
    char *data; /* NULL if it is absent or not allocated */
    category category;
    int64_t element_bytes, size;
    int64_t adjacent; /* how many elements follow each other in memory; all, if it is contiguous */
    int rank;
    int64_t extents[MAX_RANK], strides[MAX_RANK]; /* strides in bytes */
} actual;

void dlaf_describe(actual *x, passing how, const void *passed);

/* Element i, in Fortran's order. */
char *dlaf_locate(const actual *x, int64_t i);

/* The bytes from each run of adjacent elements to the next, or 0 if they vary. */
int64_t dlaf_run_stride(const actual *x);

/* DLA_DEFAULT_TYPE if there is no such type. A LOGICAL counts as an INTEGER. */
dla_type dlaf_actual_type(const actual *x);

/* Whether the address is read-only, as that of a literal is. */
bool dlaf_is_constant(const void *address);
