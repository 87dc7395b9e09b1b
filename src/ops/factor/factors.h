/* Factors, and what each method supplies. */
#pragma once

#include "core/watch.h"
#include "dist/matrix.h"

enum { FACTORS_TAG = 0x646c6146 };

typedef struct factorization {
    /* Checks the entries that the method reads. Its job may fail the call on some ranks. */
    job *(*prepare_factor)(call *c, dla_factors *f);
    /* Overwrites the right-hand sides. */
    job *(*prepare_solve)(call *c, const dla_factors *f, dla_op op, view x);
} factorization;

struct dla_factors {
    uint32_t tag;
    const factorization *method;
    dla_matrix matrix;
    watch watch;
    int64_t zero_pivot; /* the first, or -1 */
    int32_t pivots[];   /* from 0, on every rank */
};

extern const factorization dlai_lu;
