/* Loops over a block whose rows and columns carry weights. Blocks are untransposed. */
#pragma once

#include "core/block.h"

/* Entry (i, j) counts as (a(i, j) cols[j]) rows[i]. NULL stands for ones. */
typedef struct weighting {
    const double *rows, *cols;
} weighting;

/* Ways to take entries into two arrays, of which the first goes by row. */
typedef enum tally {
    TALLY_MAXIMA,   /* of the weighted magnitudes, by row and by column; NaN counts as infinite; either may be
                       NULL */
    TALLY_ROW_SUMS, /* of the magnitudes, with all weights and with those of the rows alone */
    TALLY_PATTERN,  /* sums of rows[i] + cols[j] over the nonzero entries, by row and by column */
    TALLY_LOGS,     /* likewise of log2 |a(i, j)| + rows[i] + cols[j] */
    TALLIES
} tally;

typedef struct weight_kernels {
    void (*tally[TALLIES])(block a, weighting w, double *first, double *second);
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
