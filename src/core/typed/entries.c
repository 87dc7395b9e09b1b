/* Loops that set, convert and inspect elements. */
#include "core/kernels.h"
#include "core/typed/precision.h"
#include <math.h>
#include <string.h>

static dla_scalar load(const void *entry) {
    return *(const element *)entry;
}

static void store(void *entry, dla_scalar value) {
    *(element *)entry = to_element(value);
}

static void convert(int64_t count, dla_type from_type, const void *from, void *to) {
    element *target = to;
    for (int64_t i = 0; i < count; i++)
        target[i] = from_type == DLA_F32   ? to_element(((const float *)from)[i])
                    : from_type == DLA_F64 ? to_element(((const double *)from)[i])
                    : from_type == DLA_C64 ? to_element(((const float _Complex *)from)[i])
                                           : to_element(((const double _Complex *)from)[i]);
}

static void fill(block a, dla_scalar value) {
    element typed = to_element(value);
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++)
            column_of(a, j)[i] = typed;
}

static double uniform(uint64_t bits) {
    return (double)(int64_t)(bits >> 11) * 0x1p-52 - 1;
}

static void fill_random(block a, int64_t row, int64_t col, uint64_t seed) {
    for (int64_t j = 0; j < a.cols; j++) {
        uint64_t column_seed = mix_bits(mix_bits(seed) + (uint64_t)(col + j));
        for (int64_t i = 0; i < a.rows; i++) {
            uint64_t bits = mix_bits(column_seed + (uint64_t)(row + i));
            column_of(a, j)[i] = to_element(make_scalar(uniform(bits), uniform(mix_bits(bits))));
        }
    }
}

/* The wider type keeps a complex quotient's intermediate products in range. */
static void divide(block a, dla_scalar divisor) {
    for (int64_t j = 0; j < a.cols; j++) {
        element *column = column_of(a, j);
        for (int64_t i = 0; i < a.rows; i++) {
#if IS_COMPLEX
            column[i] = (element)((long double _Complex)column[i] / divisor);
#else
            column[i] /= to_element(divisor);
#endif
        }
    }
}

/* Written with the compiler's vectors, because it would not reorder a scalar loop's comparisons. */
static bool has_outlier(const real *parts, int64_t count, real low, real high) {
    typedef real lanes __attribute__((vector_size(16)));
    typedef int32_t masks __attribute__((vector_size(16))); /* SSE2 has few operations on wider ones */
    enum { WIDTH = sizeof(lanes) / sizeof(real) };
    const masks magnitude_bits = ~(masks)(-(lanes){0});
    masks all_fine = ~(masks){0};
    int64_t i = 0;
    for (; i + WIDTH <= count; i += WIDTH) {
        masks bits;
        memcpy(&bits, parts + i, sizeof bits);
        lanes size = (lanes)(bits & magnitude_bits);
        all_fine &= ((masks)(size >= low) & (masks)(size <= high)) | (masks)(size == 0);
    }
    bool fine = all_fine[0] && all_fine[1] && all_fine[2] && all_fine[3];
    for (; i < count; i++) {
        real size = parts[i] < 0 ? -parts[i] : parts[i];
        fine = fine && ((size >= low && size <= high) || size == 0);
    }
    return !fine;
}

static int64_t find_outlier(block a, int64_t col, double low, double high) {
    for (; col < a.cols; col++) {
        if (has_outlier((const real *)column_of(a, col), a.rows * PARTS, (real)low, (real)high))
            return col;
        if (a.ld == 0) /* dla_factor_memory()'s stand-in, whose columns are all one */
            break;
    }
    return a.cols;
}

static void sum_magnitudes(block a, bool by_row, double *sums) {
    for (int64_t j = 0; j < a.cols; j++) {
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

static double sum_squares(block a, double scale) {
    double total = 0;
    for (int64_t j = 0; j < a.cols; j++) {
        const real *parts = (const real *)column_of(a, j);
        double column_total = 0;
        for (int64_t i = 0; i < a.rows * PARTS; i++)
            column_total += (scale * parts[i]) * (scale * parts[i]);
        total += column_total;
    }
    return total;
}

const entry_kernels TYPED(dlai_entries) = {load,   store,        convert,        fill,       fill_random,
                                           divide, find_outlier, sum_magnitudes, sum_squares};
