/* Has a static function compiled with fused multiply-adds and, on x86-64, for several vector widths, of which
 * the loader picks one. The versions may round differently, so their results never steer more than one rank.
 */
#pragma once

#include <stdint.h> /* which says whether the C library has such a loader */

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define SANITIZES_THREADS
#endif
#endif

/* ThreadSanitizer is not yet running when the loader picks. */
#if !defined(__x86_64__) || !defined(__GLIBC__) || defined(__SANITIZE_THREAD__) || defined(SANITIZES_THREADS)
#define FOR_EACH_WIDTH
#elif defined(__clang__) || __GNUC__ < 12
#define FOR_EACH_WIDTH __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define FOR_EACH_WIDTH __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif

#ifdef __clang__ /* which fuses by default */
#define VECTORIZED FOR_EACH_WIDTH
#else
#define VECTORIZED FOR_EACH_WIDTH __attribute__((optimize("fp-contract=fast")))
#endif

/* For the helpers of such a function, which would otherwise be compiled for the narrowest width. */
#define INLINED static inline __attribute__((always_inline))
