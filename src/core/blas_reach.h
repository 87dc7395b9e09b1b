/* How many entries of a local array the BLAS can address. */
#pragma once

#include <stdint.h>

#ifdef BLAS_IS_OTHER
/* A variable of the reference CBLAS. A system may exchange the BLAS after the build. */
extern int RowMajorStrg __attribute__((weak));

/* The reference counts the offsets along a row in 32 bits. */
static inline int64_t blas_reach(void) {
    return &RowMajorStrg ? INT32_MAX : INT64_MAX;
}
#else
static inline int64_t blas_reach(void) {
    return INT64_MAX;
}
#endif
