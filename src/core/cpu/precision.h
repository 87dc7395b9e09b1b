/* The CPU's backend. The files in this folder are compiled once per type, with PRECISION set to LAPACK's
 * letter for it. */
#pragma once

#include "core/block/backend.h"
#include "core/meter.h"

#include <cblas.h>
#include <lapacke.h>

#define JOIN_TOKENS(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_TOKENS(a, b, c)
#define TYPED(name) JOIN(name, _, PRECISION)
#define CBLAS_NAME(name) JOIN(cblas_, PRECISION, name)
#define LAPACK_NAME(name) JOIN(LAPACKE_, PRECISION, name##_work)

/* Calls have one pair of parentheses, since clang-format takes NAME(x)(y) for two statements. */
#define CBLAS(name, ...) CBLAS_NAME(name)(__VA_ARGS__)
#define LAPACK(name, ...) LAPACK_NAME(name)(LAPACK_COL_MAJOR, __VA_ARGS__)
#define LAPACK_ON_VECTORS(name, ...) LAPACK_NAME(name)(__VA_ARGS__)
#define LAPACK_HERMITIAN(name, ...) HERMITIAN(LAPACKE_, name##_work)(LAPACK_COL_MAJOR, __VA_ARGS__)

/* The routine for Hermitian matrices, which are the symmetric ones if they are real. */
#if IS_COMPLEX
#define HERMITIAN(library, name) JOIN(library, PRECISION, he##name)
#else
#define HERMITIAN(library, name) JOIN(library, PRECISION, sy##name)
#endif

/* This type's version of dlai_block_name. */
#define CPU(name) JOIN(dlai_cpu_##name, _, PRECISION)
/* The name of a VECTORIZED function. Clang gives even a static one's resolver linkage. */
#define CLONED(name) JOIN(name, _, PRECISION)
#define DECLARE(name) __typeof__(dlai_block_##name) CPU(name);
BLOCK_OPERATIONS(DECLARE)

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

static inline real *parts_of(block b, int64_t col) {
    return (real *)column_of(b, col);
}

static inline element *entry_at(block b, int64_t row, int64_t col) {
    return (element *)(void *)block_at(b, row, col);
}

/* From one row to the next. */
static inline int64_t step_down(block b) {
    return b.transposed ? b.ld : 1;
}

/* Whether the BLAS and LAPACK, which multiply by the diagonal's reciprocals, can take the triangle. */
static inline bool diagonal_is_safe(block t) {
    for (int64_t i = 0; i < t.rows; i++)
        if (!has_safe_reciprocal(t.type, column_of(t, i)[i]))
            return false;
    return true;
}

/* The BLAS conjugates only what it also transposes. */
static inline bool blas_takes(block operand, block result) {
    return !operand.conjugated || !IS_COMPLEX || operand.transposed != result.transposed;
}

static inline enum CBLAS_TRANSPOSE op_of(block b) {
    return !b.transposed ? CblasNoTrans : b.conjugated && IS_COMPLEX ? CblasConjTrans : CblasTrans;
}

/* That many multiply-adds for each entry. */
static inline void count_products(block result, int64_t each) {
    count_flops(result.type, 2 * (double)(result.rows * result.cols) * (double)each);
}

static inline enum CBLAS_UPLO triangle_of(bool lower) {
    return lower ? CblasLower : CblasUpper;
}
