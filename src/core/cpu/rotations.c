#include "core/cpu/lanes.h"

/* The BLAS has no rotation with a complex sine. */
VECTORIZED static void CLONED(turn)(int64_t count, real c, element s, element *restrict l,
                                    element *restrict x) {
    real re = (real)creal(s);
    const lanes signs = SIGNS;
    int64_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE) {
        lanes u = LANES_AT(l + i), v = LANES_AT(x + i);
        lanes new_u = c * u + re * v, new_v = c * v - re * u;
        if (IS_COMPLEX) {
            real im = (real)cimag(s);
            new_u += im * signs * (lanes)TRADED(v);
            new_v += im * signs * (lanes)TRADED(u);
        }
        LANES_AT(l + i) = new_u;
        LANES_AT(x + i) = new_v;
    }
    for (; i < count; i++) {
        element u = l[i];
        l[i] = c * u + times(s, x[i]);
        x[i] = c * x[i] - times(conjugate(s), u);
    }
}

void CPU(absorb)(block l, block x, rotations found) {
    for (int64_t j = 0; j < l.cols; j++) {
        for (int64_t i = 0; i < x.cols; i++) {
            element *pivot = column_of(l, j) + j, *entry = column_of(x, i) + j;
            double length = hypot(creal(*pivot), magnitude(*entry));
            real c = (real)(creal(*pivot) / length);
            element s = to_element(conj((dla_scalar)*entry) / length);
            *entry_at(found.cosines, j, i) = c;
            *entry_at(found.sines, j, i) = s;
            *pivot = (real)length;
            *entry = 0;
            CLONED(turn)(l.rows - j - 1, c, s, pivot + 1, entry + 1);
        }
    }
}

/* So many rows at a time that X's stay in the cache. */
void CPU(rotate)(rotations g, bool backwards, block l, block x) {
    enum { CACHED_BYTES = 1 << 15 };
    int64_t height = round_up(CACHED_BYTES / (int64_t)sizeof(element) / (x.cols + 1) + 1, 64);
    count_products(l, 3 * x.cols);
    for (int64_t top = 0; top < l.rows; top += height) {
        for (int64_t step = 0; step < l.cols; step++) {
            int64_t j = backwards ? l.cols - 1 - step : step;
            int64_t rows = min64(height, l.rows - top);
            for (int64_t i = 0; i < x.cols; i++) {
                real c = (real)creal(*entry_at(g.cosines, j, i));
                CLONED(turn)(rows, c, *entry_at(g.sines, j, i), column_of(l, j) + top, column_of(x, i) + top);
            }
        }
    }
}
