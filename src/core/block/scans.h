/* Searches and sums over entries. Sizes are |re| + |im|. Blocks are untransposed unless it says otherwise. */
#pragma once

#include "core/block/entries.h"

/* The first column from `col` on with a part that is neither zero nor within [low, high] in magnitude, or
 * a.cols. NaN is within nothing. */
int64_t dlai_block_find_outlier(block a, int64_t col, double low, double high);

/* In any block, the largest magnitude of a real or imaginary part; infinite for NaN. */
double dlai_block_largest_part(block a);
double dlai_block_largest_magnitude(block a);

/* Adds the magnitudes to sums[row], or to sums[col]. */
void dlai_block_sum_magnitudes(block a, bool by_row, double *sums);
double dlai_block_sum_squares(block a, double scale);

/* sums[i] -= |column(i)|^2. */
void dlai_block_subtract_squares(block column, double *sums);

/* For any column. The second gives the row of the first NaN or else of the first largest size, or -1. */
double dlai_block_sum_sizes(block column);
int64_t dlai_block_find_largest(block column);

/* Likewise by the magnitudes. */
int64_t dlai_block_find_largest_magnitude(block column);

/* These update one number for each row of any block. */
void dlai_block_keep_largest_in_rows(block a, double *largest);
void dlai_block_add_squares_in_rows(block a, const double *scales, double *sums);

/* Adds `scale` times each row's entries, in double precision. */
void dlai_block_add_in_rows(block a, double scale, dla_scalar *sums);

/* A power of two that keeps the squares of numbers up to `largest` in range. Scaling by it is exact. */
static inline double scale_for_squares(double largest) {
    return largest == 0 || !isfinite(largest) ? 1 : ldexp(1, -(int)max64(-1000, ilogb(largest)));
}

/* Ways to take entries into two arrays, of which the first goes by row. */
typedef enum tally {
    TALLY_MAXIMA,   /* of the weighted magnitudes, by row and by column; NaN counts as infinite; either may be
                       NULL */
    TALLY_ROW_SUMS, /* of the magnitudes, with all weights and with those of the rows alone */
    TALLY_PATTERN,  /* sums of rows[i] + cols[j] over the nonzero entries, by row and by column */
    TALLY_LOGS,     /* likewise of log2 |a(i, j)| + rows[i] + cols[j] */
    TALLIES
} tally;

void dlai_block_tally(tally kind, block a, weighting w, double *first, double *second);

/* Raises gaps[0] to the largest |a - b|, and gaps[1] to the largest |a - conj(b)|. */
void dlai_block_compare(block a, block b, double gaps[2]);
