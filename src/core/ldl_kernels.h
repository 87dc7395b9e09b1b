/* The local kernels of the factorizations that pivot symmetrically. */
#pragma once

#include "core/block.h"

typedef struct ldl_kernels {
    /* hetrf_rk or sytrf_rk. Pivots count from 1. */
    void (*factor)(bool hermitian, bool lower, block a, block off_diagonal, int32_t *pivots, block work);
    /* Between the listed rows of a column, which may be transposed, and a packed one. */
    void (*pick)(block column, const int32_t *rows, block packed);
    void (*put)(block packed, const int32_t *rows, block column);
    /* Adds one column to another. */
    void (*accumulate)(block from, block to);
    /* sums[i] -= |column(i)|^2. */
    void (*subtract_squares)(block column, double *sums);
} ldl_kernels;

extern const ldl_kernels dlai_ldl_s, dlai_ldl_d, dlai_ldl_c, dlai_ldl_z;

static inline const ldl_kernels *ldl_kernels_for(dla_type type) {
    static const ldl_kernels *const table[] = {
        [DLA_F32] = &dlai_ldl_s, [DLA_F64] = &dlai_ldl_d, [DLA_C64] = &dlai_ldl_c, [DLA_C128] = &dlai_ldl_z};
    return table[type];
}
