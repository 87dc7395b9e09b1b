/* The local kernels of Cholesky and of the inverses. Blocks are square, untransposed and not empty. */
#pragma once

#include "core/block.h"

typedef struct cholesky_kernels {
    /* Returns the order of the first minor that is not definite, or 0. It may overlook NaN. */
    int64_t (*potrf)(bool lower, block a);
    void (*lauum)(bool lower, block a);
} cholesky_kernels;

extern const cholesky_kernels dlai_cholesky_kernels_s, dlai_cholesky_kernels_d, dlai_cholesky_kernels_c,
    dlai_cholesky_kernels_z;

static inline const cholesky_kernels *cholesky_kernels_of(dla_type type) {
    static const cholesky_kernels *const table[] = {&dlai_cholesky_kernels_s, &dlai_cholesky_kernels_d,
                                                    &dlai_cholesky_kernels_c, &dlai_cholesky_kernels_z};
    return table[type - DLA_F32];
}
