/* Block-cyclic arrays, and checks on them that use neither ScaLAPACK nor dla. */
#pragma once

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum precision { SINGLE, DOUBLE, SINGLE_COMPLEX, DOUBLE_COMPLEX } precision;

typedef struct setting {
    precision type;
    int context, procs[2], me[2];
    int block, nrhs;
} setting;

extern setting chosen;

bool is_complex(void);

/* Zeroed memory, room for `count` of the largest numbers. Like all that follows, it lasts until
 * release_all(). */
void *room_for(size_t count);
void release_all(void);

typedef struct array {
    void *data;
    int size[2], held[2], block;
    int descriptor[9];
} array;

/* The four arguments by which ScaLAPACK takes a whole array. */
#define WHOLE(a) (a).data, &(int){1}, &(int){1}, (a).descriptor

typedef enum kind { GENERAL, HERMITIAN, DEFINITE } kind;

array zero_array(int rows, int cols, int block);
array random_array(int rows, int cols, kind wanted, unsigned seed);
array copy_of(array a);

/* A number of the chosen precision, real or complex. */
void *scalar(double value);

/* Whole on every rank. `scale` is the size that its rounding errors are relative to. */
typedef struct vector {
    int length;
    double complex *entries;
    double scale;
} vector;

typedef enum part { ALL, LOWER, UPPER, HESSENBERG, MIRRORED_LOWER } part;

vector probe(int count);

/* A short x is continued by zeros. */
vector times(array a, part used, vector x);
vector adjoint_times(array a, part used, vector x);
vector weighted(const void *reals, vector x);
/* P x, for the column pivots that go with A. */
vector unpermuted(array a, const int *pivots, vector x);

/* Over the entries that both have, and scaled so that it is below 30 if they agree. NaN if either has one. */
double discrepancy(vector x, vector y);
