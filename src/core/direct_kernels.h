/* The local kernels of Cholesky, the inverses and the norm estimator. Blocks are untransposed and not empty.
 */
#pragma once

#include "core/block.h"

/* What lacn2 keeps between its steps. It starts with zeroed numbers. */
typedef struct norm_search {
    block vectors; /* two columns, of which the first is the one to multiply */
    int32_t *signs;
    int32_t wanted; /* 1 for a product with the matrix, 2 with its adjoint, 0 at the end */
    int32_t saved[3];
    double estimate;
} norm_search;

typedef struct direct_kernels {
    /* Returns the order of the first minor that is not definite, or 0. It may overlook NaN. */
    int64_t (*potrf)(bool lower, block a);
    void (*lauum)(bool lower, block a);
    void (*trtri)(triangle shape, block a);
    void (*lacn2)(norm_search *search);
} direct_kernels;

extern const direct_kernels dlai_direct_s, dlai_direct_d, dlai_direct_c, dlai_direct_z;

static inline const direct_kernels *direct_kernels_of(dla_type type) {
    static const direct_kernels *const table[] = {&dlai_direct_s, &dlai_direct_d, &dlai_direct_c,
                                                  &dlai_direct_z};
    return table[type - DLA_F32];
}
