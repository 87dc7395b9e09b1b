/* Small things that every layer uses. Internal names with linkage begin with dlai_. */
#pragma once

#include <complex.h>
#include <dla/dla.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Every dimension fits the BLAS's int. */
#define MAX_DIMENSION INT32_MAX

static inline int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t ceil_div(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t a, int64_t multiple) {
    return ceil_div(a, multiple) * multiple;
}

static inline int64_t common_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

/* SplitMix64's finalizer: nearby inputs give unrelated outputs. */
static inline uint64_t mix_bits(uint64_t x) {
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* Unlike re + im * I, this keeps infinities and signed zeros. */
static inline dla_scalar make_scalar(double re, double im) {
    union {
        double parts[2];
        dla_scalar value;
    } number = {{re, im}};
    return number.value;
}

static inline bool scalar_is_finite(dla_scalar value) {
    return isfinite(creal(value)) && isfinite(cimag(value));
}

/* Equality by which NaN equals NaN. */
static inline bool scalars_same(dla_scalar x, dla_scalar y) {
    return (creal(x) == creal(y) || (isnan(creal(x)) && isnan(creal(y)))) &&
           (cimag(x) == cimag(y) || (isnan(cimag(x)) && isnan(cimag(y))));
}

/* The size by which pivots are chosen, as in the BLAS. */
static inline double scalar_size(dla_scalar value) {
    return fabs(creal(value)) + fabs(cimag(value));
}

static inline bool type_is_floating(dla_type type) {
    return type >= DLA_F32 && type <= DLA_C128;
}

static inline bool type_is_complex(dla_type type) {
    return type == DLA_C64 || type == DLA_C128;
}

static inline bool type_is_single(dla_type type) {
    return type == DLA_F32 || type == DLA_C64;
}

static inline double unit_roundoff(dla_type type) {
    return type_is_single(type) ? 0x1p-24 : 0x1p-53;
}

/* The ends of the normal numbers' range. */
static inline double type_smallest(dla_type type) {
    return type_is_single(type) ? FLT_MIN : DBL_MIN;
}

static inline double type_largest(dla_type type) {
    return type_is_single(type) ? FLT_MAX : DBL_MAX;
}

/* Whether 1 / value is safe to multiply by. */
static inline bool has_safe_reciprocal(dla_type type, dla_scalar value) {
    return scalar_size(value) >= type_smallest(type) && scalar_size(value) <= 0.5 / type_smallest(type);
}

static inline dla_type real_type_of(dla_type type) {
    return type_is_single(type) ? DLA_F32 : DLA_F64;
}

static inline int64_t type_size(dla_type type) {
    static const int8_t sizes[] = {0, 4, 8, 8, 16, 4, 8, 1};
    return (unsigned)type < sizeof sizes ? sizes[type] : 0;
}

static inline const char *type_name(dla_type type) {
    static const char *const names[] = {"DLA_DEFAULT_TYPE", "DLA_F32", "DLA_F64", "DLA_C64",
                                        "DLA_C128",         "DLA_I32", "DLA_I64", "DLA_BYTE"};
    return (unsigned)type <= DLA_BYTE ? names[type] : "no type";
}
