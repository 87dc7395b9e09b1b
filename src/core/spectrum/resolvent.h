/* The local work of inverse iteration, on a Hermitian band matrix whose norm is about 1. Vectors are DLA_C128
 * columns or, for a real matrix, DLA_F64 ones. */
#pragma once

#include "core/block/block.h"

typedef struct resolvent {
    block lower;     /* DLA_C128, in LAPACK's band storage, with at least one subdiagonal */
    block work;      /* DLA_C128, with resolvent_vectors() columns of n + 1 entries */
    int32_t *pivots; /* n */
} resolvent;

static inline int64_t resolvent_vectors(int64_t width) {
    return 3 * width + 3;
}

/* x = ((A - value)^2 + blur^2)^-1 x, normalized. Unlike a real shift's inverse, this favours no eigenvalue
 * within the blur, so the vectors of a cluster stay independent. */
void dlai_resolvent_filter(const resolvent *r, double value, double blur, block x);

/* x = (A - value) x. */
void dlai_resolvent_residual(const resolvent *r, double value, block x);
