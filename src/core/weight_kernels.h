/* Loops over a block whose rows and columns carry weights. Blocks are untransposed. */
#pragma once

#include "core/block.h"

/* Entry (i, j) counts as (a(i, j) cols[j]) rows[i]. NULL stands for ones. */
typedef struct weighting {
    const double *rows, *cols;
} weighting;

typedef struct weight_kernels {
    /* Raises each maximum to the weighted magnitudes. NaN makes its column's infinite. Either may be NULL. */
    void (*maxima)(block a, weighting w, double *by_row, double *by_col);
    /* Adds each row's magnitudes, with all weights and with those of the rows alone. */
    void (*row_sums)(block a, weighting w, double *weighted, double *by_rows_alone);
    /* Stores or adds the weighted entries. `from` may be `to`, or have the other precision. */
    void (*scale)(block from, weighting w, bool adding, block to);
    /* Raises gaps[0] to the largest |a - b|, and gaps[1] to the largest |a - conj(b)|. */
    void (*compare)(block a, block b, double gaps[2]);
} weight_kernels;

extern const weight_kernels dlai_weights_s, dlai_weights_d, dlai_weights_c, dlai_weights_z;

static inline const weight_kernels *weight_kernels_of(dla_type type) {
    static const weight_kernels *const table[] = {&dlai_weights_s, &dlai_weights_d, &dlai_weights_c,
                                                  &dlai_weights_z};
    return table[type - DLA_F32];
}
