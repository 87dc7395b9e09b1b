/* Has a function compiled for several vector widths, of which the loader picks one. The versions may round
 * differently, so their results never steer more than one rank. */
#pragma once

/* ThreadSanitizer is not yet running when the loader picks. */
#if !defined(__x86_64__) || !defined(__gnu_linux__) || defined(__clang__) || defined(__SANITIZE_THREAD__)
#define VECTORIZED
#elif __GNUC__ >= 12
#define VECTORIZED                                                                                           \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"),                             \
                   optimize("fp-contract=fast")))
#else
#define VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default")))
#endif

/* For the helpers of such a function, which would otherwise be compiled for the narrowest width. */
#define INLINED static inline __attribute__((always_inline))
