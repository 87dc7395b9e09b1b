/* The files in this folder are compiled once per type, with PRECISION set to LAPACK's letter for it. */
#pragma once

#include "core/block.h"

#define JOIN_TOKENS(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_TOKENS(a, b, c)
#define TYPED(name) JOIN(name, _, PRECISION)
#define CBLAS(name) JOIN(cblas_, PRECISION, name)
#define LAPACKE(name) JOIN(LAPACKE_, PRECISION, name##_work)

#if IS_SINGLE
typedef float real;
#define REAL_COMPLEX float _Complex
#else
typedef double real;
#define REAL_COMPLEX double _Complex
#endif

#if IS_COMPLEX
typedef REAL_COMPLEX element;
enum { PARTS = 2 };
/* CBLAS takes complex scalars by address. */
#define CBLAS_SCALAR(x) (&(x))
#else
typedef real element;
enum { PARTS = 1 };
#define CBLAS_SCALAR(x) (x)
#endif

static inline element to_element(dla_scalar value) {
#if IS_COMPLEX
    return (element)value;
#else
    return (element)creal(value);
#endif
}

static inline element conjugate(element x) {
#if IS_COMPLEX
    return (element)conj(x);
#else
    return x;
#endif
}

/* The usual formulas for a complex quotient overflow before it does. A wider type keeps them in range. */
static inline element quotient(element x, element y) {
#if IS_COMPLEX
    const double limit = IS_SINGLE ? 0x1p60 : 0x1p500;
    double size = scalar_size(y);
    if (!(size < limit && size > 1 / limit && scalar_size(x) < limit))
        return (element)((long double _Complex)x / y);
#endif
    return x / y;
}

static inline element *column_of(block b, int64_t col) {
    return (element *)(void *)b.data + col * b.ld;
}

static inline double magnitude(element x) {
#if IS_COMPLEX
    double squared = creal(x) * creal(x) + cimag(x) * cimag(x);
    if (squared > 1e-290 && squared < 1e290)
        return sqrt(squared);
    return isnan(squared) ? squared : cabs(x);
#else
    return fabs(x);
#endif
}

/* Some of OpenBLAS's kernels, such as those for small products, keep offsets in an int. */
enum { SAFE_SPAN = 1 << 26 };
