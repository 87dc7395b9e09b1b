/* How LAPACK's routines carve their arrays from one block. */
#pragma once

#include "core/cpu/precision.h"

static inline real *take_reals(block *work, int64_t count) {
    return parts_of(block_take(work, ceil_div(count, PARTS), 1), 0);
}

static inline int32_t *take_integers(block *work, int64_t count) {
    return (int32_t *)(void *)take_reals(work, count);
}

static inline int64_t spare_work(block a) {
    return SPARE_COLS * (max64(a.rows, a.cols) + 1);
}

static inline int length_of_work(block work, block a) {
    return (int)min64(work.rows * work.cols - spare_work(a), INT32_MAX);
}

/* Forming T costs width / n of the update, whose loss of speed falls as 1 / width. */
static inline int64_t geqrt_width(block a) {
    int64_t steps = min64(a.rows, a.cols);
    return max64(1, min64(steps, steps < 768 ? 32 : steps < 1536 ? 64 : 128));
}

static inline int64_t heevd_reals(int64_t n, bool vectors) {
    return !IS_COMPLEX ? 0 : vectors ? 1 + 5 * n + 2 * n * n : n;
}

static inline int64_t heevd_integers(int64_t n) {
    return 3 + 5 * n;
}

static inline int64_t gesdd_reals(block a, bool vectors) {
    int64_t k = IS_COMPLEX ? min64(a.rows, a.cols) : 0;
    return (vectors ? 6 * k * k : 0) + 7 * k;
}
