/* Searches and sums over entries. */
#include "core/cpu/precision.h"
#include "core/vectorized.h"
#include <string.h>

#if IS_SINGLE
typedef int32_t real_bits;
#else
typedef int64_t real_bits;
#endif

/* The bits of magnitudes order as integers, with NaN last, and integers need no branch. */
INLINED real_bits bits_of_magnitude(const real *part) {
    real_bits bits;
    memcpy(&bits, part, sizeof bits);
    return bits & (real_bits)(IS_SINGLE ? INT32_MAX : INT64_MAX);
}

/* A difference is negative where a bound is broken, and the sign bits of all of them are collected. */
INLINED bool has_outlier(const real *parts, int64_t count, real low, real high) {
    real_bits least = bits_of_magnitude(&low), most = bits_of_magnitude(&high), signs = 0;
    for (int64_t i = 0; i < count; i++) {
        real_bits bits = bits_of_magnitude(parts + i);
        signs |= (most - bits) | ((bits - least) & -bits);
    }
    return signs < 0;
}

VECTORIZED static int64_t CLONED(first_outlier)(block a, int64_t col, real low, real high) {
    while (col < a.cols && (a.rows == 0 || !has_outlier(parts_of(a, col), a.rows * PARTS, low, high)))
        col++;
    return col;
}

int64_t CPU(find_outlier)(block a, int64_t col, double low, double high) {
    return CLONED(first_outlier)(a, col, (real)low, (real)high);
}

VECTORIZED static bool CLONED(has_outlier_within)(const staircase *s, block a, real low, real high) {
    for (int64_t j = 0; j < a.cols && a.rows > 0; j++) {
        span rows = staircase_rows(s, j);
        if (has_outlier(parts_of(a, j) + rows.start * PARTS, span_length(rows) * PARTS, low, high))
            return true;
    }
    return false;
}

bool CPU(has_outlier)(staircase s, block a, double low, double high) {
    s = a.transposed ? staircase_transpose(s) : s;
    return CLONED(has_outlier_within)(&s, block_stored(a), (real)low, (real)high);
}

VECTORIZED static real CLONED(largest_of_parts)(block a) {
    real_bits largest = 0;
    for (int64_t j = 0; j < a.cols && a.rows > 0; j++) {
        const real *parts = parts_of(a, j);
        for (int64_t i = 0; i < a.rows * PARTS; i++)
            largest = bits_of_magnitude(parts + i) > largest ? bits_of_magnitude(parts + i) : largest;
    }
    real found;
    memcpy(&found, &largest, sizeof found);
    return found;
}

double CPU(largest_part)(block a) {
    a = block_stored(a);
    double largest = CLONED(largest_of_parts)(a.ld == a.rows ? block_flat(a) : a);
    return isnan(largest) ? INFINITY : largest;
}

double CPU(largest_magnitude)(block a) {
    return block_is_empty(a) ? 0
                             : LAPACK(lange, 'M', (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, NULL);
}

void CPU(sum_magnitudes)(block a, bool by_row, double *sums) {
    for (int64_t j = 0; j < a.cols && a.rows > 0; j++) {
        const element *column = column_of(a, j);
        double total = 0;
        for (int64_t i = 0; i < a.rows; i++) {
            if (by_row)
                sums[i] += magnitude(column[i]);
            else
                total += magnitude(column[i]);
        }
        if (!by_row)
            sums[j] += total;
    }
}

double CPU(sum_squares)(block a, double scale) {
    double total = 0;
    for (int64_t j = 0; j < a.cols && a.rows > 0; j++) {
        const real *parts = (const real *)column_of(a, j);
        double column_total = 0;
        for (int64_t i = 0; i < a.rows * PARTS; i++)
            column_total += (scale * parts[i]) * (scale * parts[i]);
        total += column_total;
    }
    return total;
}

void CPU(subtract_squares)(block column, double *sums) {
    for (int64_t i = 0; i < column.rows; i++) {
        dla_scalar entry = column_of(column, 0)[i];
        sums[i] -= creal(entry) * creal(entry) + (IS_COMPLEX ? cimag(entry) * cimag(entry) : 0);
    }
}

double CPU(sum_sizes)(block column) {
    double total = 0;
    for (int64_t i = 0; i < column.rows * column.cols; i++)
        total += scalar_size(column_of(column, 0)[i * step_down(column)]);
    return total;
}

/* The BLAS does not say what it does with NaN. */
INLINED int64_t first_largest(block column, bool by_magnitude) {
    int64_t found = -1;
    double largest = -1;
    for (int64_t i = 0; i < column.rows * column.cols && !isnan(largest); i++) {
        element entry = column_of(column, 0)[i * step_down(column)];
        double size = by_magnitude ? magnitude(entry) : scalar_size(entry);
        if (!(size <= largest)) {
            largest = size;
            found = i;
        }
    }
    return found;
}

int64_t CPU(find_largest)(block column) {
    return first_largest(column, false);
}

int64_t CPU(find_largest_magnitude)(block column) {
    return first_largest(column, true);
}

void CPU(keep_largest_in_rows)(block a, double *largest) {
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

void CPU(add_squares_in_rows)(block a, const double *scales, double *sums) {
    block stored = block_stored(a);
    for (int64_t j = 0; j < stored.cols; j++) {
        const real *parts = (const real *)column_of(a, j);
        for (int64_t i = 0; i < stored.rows * PARTS; i++) {
            int64_t row = a.transposed ? j : i / PARTS;
            sums[row] += (scales[row] * parts[i]) * (scales[row] * parts[i]);
        }
    }
}

/* Pairwise, so that the error grows with the logarithm of the length. */
static dla_scalar sum_of(int64_t count, const element *x, double scale) {
    enum { LEAF = 64, WAYS = 4 };
    if (count > LEAF)
        return sum_of(count / 2, x, scale) + sum_of(count - count / 2, x + count / 2, scale);
    double sums[WAYS] = {0};
    const real *parts = (const real *)x;
    int64_t i = 0;
    for (; i + WAYS <= count * PARTS; i += WAYS)
        for (int way = 0; way < WAYS; way++)
            sums[way] += scale * parts[i + way];
    for (; i < count * PARTS; i++)
        sums[i % WAYS] += scale * parts[i];
    return IS_COMPLEX ? make_scalar(sums[0] + sums[2], sums[1] + sums[3])
                      : (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

enum { SUMMED_ROWS = 512 };

/* Likewise across the columns, for up to that many rows. */
static void sum_columns(block a, double scale, double *sums) {
    enum { LEAF = 32 };
    int64_t count = a.rows * PARTS;
    if (a.cols > LEAF) {
        double second[SUMMED_ROWS * PARTS];
        sum_columns(block_cols(a, 0, a.cols / 2), scale, sums);
        sum_columns(block_cols(a, a.cols / 2, a.cols), scale, second);
        for (int64_t i = 0; i < count; i++)
            sums[i] += second[i];
        return;
    }
    for (int64_t i = 0; i < count; i++)
        sums[i] = 0;
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < count; i++)
            sums[i] += scale * parts_of(a, j)[i];
}

void CPU(add_in_rows)(block a, double scale, dla_scalar *sums) {
    for (int64_t i = 0; i < a.rows && a.transposed; i++)
        sums[i] += sum_of(a.cols, column_of(a, i), scale);
    for (int64_t top = 0; top < a.rows && !a.transposed; top += SUMMED_ROWS) {
        block rows = block_rows(a, top, min64(a.rows, top + SUMMED_ROWS));
        double found[SUMMED_ROWS * PARTS] = {0};
        sum_columns(rows, scale, found);
        for (int64_t i = 0; i < rows.rows; i++)
            sums[top + i] += make_scalar(found[i * PARTS], IS_COMPLEX ? found[i * PARTS + PARTS - 1] : 0);
    }
}
