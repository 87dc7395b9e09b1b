/* Arithmetic on a cache line of elements at once. */
#pragma once

#include "core/typed/precision.h"
#include "core/vectorized.h"

enum { LANES = 64 / sizeof(real), STRIDE = LANES / PARTS };

typedef real lanes __attribute__((vector_size(64), aligned(sizeof(real)), may_alias));

#define LANES_AT(address) (*(lanes *)(address))

/* Trades the real and imaginary parts. */
#define PAIR(v, i) (v)[(i) + 1], (v)[i]
#if IS_SINGLE
#define TRADED(v)                                                                                            \
    { PAIR(v, 0), PAIR(v, 2), PAIR(v, 4), PAIR(v, 6), PAIR(v, 8), PAIR(v, 10), PAIR(v, 12), PAIR(v, 14) }
#define SIGNS                                                                                                \
    { -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1 }
#else
#define TRADED(v)                                                                                            \
    { PAIR(v, 0), PAIR(v, 2), PAIR(v, 4), PAIR(v, 6) }
#define SIGNS                                                                                                \
    { -1, 1, -1, 1, -1, 1, -1, 1 }
#endif

/* Without the operator's care for infinities, which cannot occur here. */
INLINED element times(element x, element y) {
    if (!IS_COMPLEX)
        return x * y;
    return to_element(
        make_scalar(creal(x) * creal(y) - cimag(x) * cimag(y), creal(x) * cimag(y) + cimag(x) * creal(y)));
}

INLINED real total(const lanes *v) {
    typedef real quarter __attribute__((vector_size(16), aligned(sizeof(real)), may_alias));
    const quarter *quarters = (const quarter *)v;
    quarter sum = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
    return IS_SINGLE ? (sum[0] + sum[LANES / 4 - 2]) + (sum[1] + sum[LANES / 4 - 1]) : sum[0] + sum[1];
}
