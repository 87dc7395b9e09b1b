/* Arithmetic on several elements at once. The width is AVX2's on x86-64, and NEON's elsewhere: GCC passes a
 * vector that is wider than the registers through memory, which is several times slower. */
#pragma once

#include "core/cpu/precision.h"
#include "core/vectorized.h"

#ifdef __x86_64__
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

enum { LANES = VECTOR_BYTES / sizeof(real), STRIDE = LANES / PARTS };

typedef real lanes __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(real)), may_alias));

#define UNROLLED _Pragma("GCC unroll 8")

#define LANES_AT(address) (*(lanes *)(address))

/* TRADED trades the real and imaginary parts. */
#define PAIR(v, i) (v)[(i) + 1], (v)[i]
#if VECTOR_BYTES == 32 && IS_SINGLE
#define TRADED(v)                                                                                            \
    { PAIR(v, 0), PAIR(v, 2), PAIR(v, 4), PAIR(v, 6) }
#define SIGNS                                                                                                \
    { -1, 1, -1, 1, -1, 1, -1, 1 }
#elif VECTOR_BYTES == 32 || IS_SINGLE
#define TRADED(v)                                                                                            \
    { PAIR(v, 0), PAIR(v, 2) }
#define SIGNS                                                                                                \
    { -1, 1, -1, 1 }
#else
#define TRADED(v)                                                                                            \
    { PAIR(v, 0) }
#define SIGNS                                                                                                \
    { -1, 1 }
#endif

/* Without the operator's care for infinities, which cannot occur here. */
INLINED element times(element x, element y) {
    if (!IS_COMPLEX)
        return x * y;
    return to_element(
        make_scalar(creal(x) * creal(y) - cimag(x) * cimag(y), creal(x) * cimag(y) + cimag(x) * creal(y)));
}

INLINED real total(const lanes *v) {
    lanes all = *v;
#if VECTOR_BYTES == 16 && !IS_SINGLE
    return all[0] + all[1];
#else
    real sum = 0;
    for (int i = 0; i < LANES / 2; i += 2)
        sum += (all[i] + all[i + LANES / 2]) + (all[i + 1] + all[i + 1 + LANES / 2]);
    return sum;
#endif
}
