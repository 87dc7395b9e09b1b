/* Applies quads to a strip of columns at a time. The BLAS would multiply by as many zeros as entries. Here W
 * = T V^H Z stays in the registers, and each row of Z -= V W is the inner loop of a matrix product. */
#include "core/cpu/lanes.h"
#include <string.h>

/* A strip's row is a few vectors of real entries, or the real and the imaginary parts of one. */
enum { VECTORS = IS_COMPLEX ? 2 : STRIP_BYTES / sizeof(lanes), STRIP = VECTORS * LANES / PARTS };

/* sum += sign factor x, with the factor's imaginary part times `conjugation`. */
INLINED void multiply_add(int count, lanes *sum, real sign, element factor, real conjugation,
                          const lanes *x) {
    UNROLLED
    for (int v = 0; v < count; v++) {
        sum[v] += sign * ((real)creal(factor) * x[v]);
        if (IS_COMPLEX)
            sum[v] += (v ? sign : -sign) * conjugation * ((real)cimag(factor) * x[!v]);
    }
}

INLINED void apply_quad(int count, const element *gram, int64_t height, lanes *z) {
    const element *v = gram + (int64_t)QUAD * QUAD;
    lanes sums[QUAD][VECTORS] = {0}, w[QUAD][VECTORS] = {0};
    for (int64_t i = 0; i < height; i++) {
        UNROLLED
        for (int r = 0; r < QUAD; r++)
            multiply_add(count, sums[r], 1, v[QUAD * i + r], -1, z + VECTORS * i);
    }
    UNROLLED
    for (int r = QUAD - 1; r >= 0; r--) {
        UNROLLED
        for (int later = QUAD - 1; later > r; later--)
            multiply_add(count, sums[r], -1, gram[QUAD * r + later], 1, w[later]);
        multiply_add(count, w[r], 1, gram[QUAD * r + r], 1, sums[r]);
    }
    for (int64_t i = 0; i < height; i++) {
        lanes row[VECTORS];
        UNROLLED
        for (int k = 0; k < count; k++)
            row[k] = z[VECTORS * i + k];
        UNROLLED
        for (int r = QUAD - 1; r >= 0; r--)
            multiply_add(count, row, -1, v[QUAD * i + r], 1, w[r]);
        UNROLLED
        for (int k = 0; k < count; k++)
            z[VECTORS * i + k] = row[k];
    }
}

/* Four rows of the strip that begins in that column. */
INLINED void prefetch(block part, int64_t row, int64_t col) {
    for (int64_t i = row; i < min64(part.rows, row + QUAD) && col < part.cols; i++) {
        __builtin_prefetch(column_of(part, i) + col, 0, 2);
        __builtin_prefetch(column_of(part, i) + min64(part.cols, col + STRIP) - 1, 0, 2);
    }
}

INLINED void apply_quads(int count, const brick *b, lanes *z, int64_t next) {
    int64_t rows = b->upper.rows + b->lower.rows, each = b->quads.cols / b->shares;
    for (int64_t q = b->order / QUAD - 1; q >= 0; q--) {
        const element *quad = column_of(b->quads, q % b->shares * each + q / b->shares);
        prefetch(b->upper, QUAD * q, next);
        prefetch(b->lower, QUAD * q, next);
        for (int64_t top = QUAD * q; top < min64(rows, QUAD * q + b->order); top += b->width) {
            apply_quad(count, quad, min64(b->width + QUAD - 1, rows - top), z + VECTORS * top);
            quad += quad_entries(b->width);
        }
    }
}

INLINED void load(block part, real *z) {
    for (int64_t i = 0; i < part.rows; i++, z += (int64_t)VECTORS * LANES) {
        const real *row = parts_of(part, i);
        if (part.cols < STRIP)
            memset(z, 0, VECTORS * sizeof(lanes));
        if (!IS_COMPLEX && part.cols == STRIP)
            memcpy(z, row, VECTORS * sizeof(lanes));
        else
            for (int64_t j = 0; j < part.cols * PARTS; j++)
                z[j % PARTS * LANES + j / PARTS] = row[j];
    }
}

INLINED void store(const real *z, block part) {
    for (int64_t i = 0; i < part.rows; i++, z += (int64_t)VECTORS * LANES) {
        real *row = parts_of(part, i);
        if (!IS_COMPLEX && part.cols == STRIP)
            memcpy(row, z, VECTORS * sizeof(lanes));
        else
            for (int64_t j = 0; j < part.cols * PARTS; j++)
                row[j] = z[j % PARTS * LANES + j / PARTS];
    }
}

VECTORIZED static void CLONED(reflect_strip)(const brick *b, int64_t start, int64_t end) {
    block upper = block_cols(b->upper, start, end), lower = block_cols(b->lower, start, end);
    real *z = parts_of(b->work, 0), *z_lower = z + upper.rows * VECTORS * LANES;
    load(upper, z);
    load(lower, z_lower);
    if (IS_COMPLEX || end - start > 2 * (int64_t)LANES)
        apply_quads(VECTORS, b, (lanes *)z, end);
    else
        apply_quads(2, b, (lanes *)z, end);
    store(z, upper);
    store(z_lower, lower);
}

void CPU(reflect_brick)(const brick *b) {
    count_products(b->upper, 2 * b->order);
    for (int64_t start = 0; start < b->upper.cols; start += STRIP)
        CLONED(reflect_strip)(b, start, min64(start + STRIP, b->upper.cols));
}
