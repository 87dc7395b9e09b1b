/* Kernels for the vector operations and the helpers, by type. Blocks are as seen, and may be empty. */
#pragma once

#include "core/block.h"

typedef struct vector_kernels {
    /* The sum of the products of matching entries. Only A may be conjugated. */
    dla_scalar (*dot)(block a, block b);
    /* Sizes are |re| + |im|. */
    double (*sum_sizes)(block column);
    /* The row of the first NaN or else of the first largest size, or -1. */
    int64_t (*find_largest)(block column);
    /* These update one number for each row. */
    void (*keep_largest_in_rows)(block a, double *largest);
    void (*add_squares_in_rows)(block a, const double *scales, double *sums);
} vector_kernels;

extern const vector_kernels dlai_vectors_s, dlai_vectors_d, dlai_vectors_c, dlai_vectors_z;

static inline const vector_kernels *vector_kernels_for(dla_type type) {
    static const vector_kernels *const table[] = {[DLA_F32] = &dlai_vectors_s,
                                                  [DLA_F64] = &dlai_vectors_d,
                                                  [DLA_C64] = &dlai_vectors_c,
                                                  [DLA_C128] = &dlai_vectors_z};
    return table[type];
}

/* A power of two that keeps the squares of numbers up to `largest` in range. Scaling by it is exact. */
static inline double scale_for_squares(double largest) {
    return largest == 0 || !isfinite(largest) ? 1 : ldexp(1, -(int)max64(-1000, ilogb(largest)));
}
