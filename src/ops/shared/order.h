/* Permutations and pivots, which every rank holds whole. */
#pragma once

#include "core/common.h"

static inline void order_reset(int32_t *order, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        order[i] = (int32_t)i;
}

static inline void order_swap(int32_t *order, int64_t i, int64_t j) {
    int32_t held = order[i];
    order[i] = order[j];
    order[j] = held;
}

/* The lower triangle is eliminated from its first column on, and the upper from its last. */
static inline int64_t position_of_step(bool lower, int64_t n, int64_t step) {
    return lower ? step : n - 1 - step;
}

/* Each step records the position that it swapped with, which the rule may then complement. */
static inline int32_t swap_partner(int32_t swap) {
    return swap < 0 ? ~swap : swap;
}

/* Row order[i] of the original is row i after the first `steps` swaps. LU's go as a lower triangle's. */
static inline void order_after_swaps(bool lower, int64_t n, int64_t steps, const int32_t *swaps,
                                     int32_t *order) {
    order_reset(order, n);
    for (int64_t step = 0; step < steps; step++) {
        int64_t position = position_of_step(lower, n, step);
        order_swap(order, position, swap_partner(swaps[position]));
    }
}

/* From LAPACK's, whose negative ones are already the complements. */
static inline void count_from_zero(int32_t *pivots, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        pivots[i] -= pivots[i] > 0;
}
