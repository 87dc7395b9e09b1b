/* Reductions over vectors, and over each row of a block. */
#include "core/vectors.h"
#include "core/meter.h"
#include "core/typed/precision.h"
#include <cblas.h>

static const element *entry_at(block b, int64_t row, int64_t col) {
    return (const element *)(void *)block_at(b, row, col);
}

static int step_down(block b) {
    return b.transposed ? (int)b.ld : 1;
}

static element dot_run(block a, block b, int64_t j, int64_t start, int64_t end) {
#if IS_COMPLEX
    element sum = 0;
    /* With a stride, OpenBLAS 0.3.21 reads one step past the end. */
    if (step_down(a) == 1 && step_down(b) == 1)
        (a.conjugated ? CBLAS(dotc_sub) : CBLAS(dotu_sub))((int)(end - start), entry_at(a, start, j), 1,
                                                           entry_at(b, start, j), 1, &sum);
    else
        for (int64_t i = start; i < end; i++)
            sum +=
                (a.conjugated ? (element)conj(*entry_at(a, i, j)) : *entry_at(a, i, j)) * *entry_at(b, i, j);
    return sum;
#else
    return CBLAS(dot)((int)(end - start), entry_at(a, start, j), step_down(a), entry_at(b, start, j),
                      step_down(b));
#endif
}

static dla_scalar dot(block a, block b) {
    dla_scalar total = 0;
    count_flops(a.type, 2 * (double)(a.rows * a.cols));
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i += SAFE_SPAN)
            total += dot_run(a, b, j, i, min64(i + SAFE_SPAN, a.rows));
    return total;
}

static double sum_sizes(block column) {
    double total = 0;
    for (int64_t i = 0; i < column.rows * column.cols; i++)
        total += scalar_size(column_of(column, 0)[i * step_down(column)]);
    return total;
}

/* The BLAS does not say what it does with NaN. */
static int64_t find_largest(block column) {
    int64_t found = -1;
    double largest = -1;
    for (int64_t i = 0; i < column.rows * column.cols && !isnan(largest); i++) {
        double size = scalar_size(column_of(column, 0)[i * step_down(column)]);
        if (!(size <= largest)) {
            largest = size;
            found = i;
        }
    }
    return found;
}

static void keep_largest_in_rows(block a, double *largest) {
    block stored = block_stored(a);
    for (int64_t j = 0; j < stored.cols; j++) {
        for (int64_t i = 0; i < stored.rows; i++) {
            dla_scalar value = column_of(a, j)[i];
            double *kept = &largest[a.transposed ? j : i];
            double bound = scalar_size(value);
            if (isnan(bound))
                *kept = bound;
            else if (bound > *kept)
                *kept = IS_COMPLEX ? fmax(*kept, cabs(value)) : bound;
        }
    }
}

static void add_squares_in_rows(block a, const double *scales, double *sums) {
    block stored = block_stored(a);
    for (int64_t j = 0; j < stored.cols; j++) {
        const real *parts = (const real *)column_of(a, j);
        for (int64_t i = 0; i < stored.rows * PARTS; i++) {
            int64_t row = a.transposed ? j : i / PARTS;
            sums[row] += (scales[row] * parts[i]) * (scales[row] * parts[i]);
        }
    }
}

const vector_kernels TYPED(dlai_vectors) = {dot, sum_sizes, find_largest, keep_largest_in_rows,
                                            add_squares_in_rows};
