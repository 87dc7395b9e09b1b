/* Loops that put, add, and keep extremes. */
#include "core/cpu/precision.h"
#include <string.h>

/* NaN wins a maximum and a minimum, as in a grid's reductions. */
static inline element combined(dla_combination how, element held, element offered) {
    if (how == DLA_COMBINE_SUM)
        return held + offered;
#if !IS_COMPLEX
    if (how != DLA_COMBINE_REPLACE && !isnan(offered))
        return (how == DLA_COMBINE_MAX ? offered > held : offered < held) ? offered : held;
#endif
    return offered;
}

/* Inlined with constant arguments, which leaves short sums without loops or tests. */
static inline void combine_columns(dla_combination how, int64_t rows, int64_t cols, const element *from,
                                   int64_t from_ld, element *to, int64_t to_ld) {
    for (int64_t j = 0; j < cols; j++, from += from_ld, to += to_ld)
        for (int64_t i = 0; i < rows; i++)
            to[i] = combined(how, to[i], from[i]);
}

void CPU(combine)(dla_type type, dla_combination how, int64_t rows, int64_t cols, const void *from,
                  int64_t from_ld, void *to, int64_t to_ld) {
    (void)type;
    if (how == DLA_COMBINE_SUM && rows == 1)
        combine_columns(DLA_COMBINE_SUM, 1, cols, from, from_ld, to, to_ld);
    else if (how == DLA_COMBINE_SUM && rows == 2)
        combine_columns(DLA_COMBINE_SUM, 2, cols, from, from_ld, to, to_ld);
    else if (how == DLA_COMBINE_SUM && rows == 3)
        combine_columns(DLA_COMBINE_SUM, 3, cols, from, from_ld, to, to_ld);
    else if (how == DLA_COMBINE_SUM)
        combine_columns(DLA_COMBINE_SUM, rows, cols, from, from_ld, to, to_ld);
    else if (how != DLA_COMBINE_REPLACE)
        combine_columns(how, rows, cols, from, from_ld, to, to_ld);
    else if (rows == 3)
        combine_columns(DLA_COMBINE_REPLACE, 3, cols, from, from_ld, to, to_ld);
    else if (rows <= TILE_ROWS)
        combine_columns(DLA_COMBINE_REPLACE, rows, cols, from, from_ld, to, to_ld);
    else
        for (int64_t j = 0; j < cols; j++)
            memmove((element *)to + j * to_ld, (const element *)from + j * from_ld,
                    (size_t)rows * sizeof(element));
}

void CPU(combine_tile)(dla_type type, dla_combination how, uint32_t mask, const void *tile, void *to,
                       int64_t ld) {
    if (mask == UINT32_MAX) {
        dlai_block_combine(type, how, TILE_ROWS, TILE_COLS, tile, TILE_ROWS, to, ld);
        return;
    }
    for (; mask; mask &= mask - 1) {
        int bit = __builtin_ctz(mask);
        element *entry = (element *)to + bit % TILE_ROWS + bit / TILE_ROWS * ld;
        *entry = combined(how, *entry, ((const element *)tile)[bit]);
    }
}

/* Choosing each entry's tile by arithmetic keeps the loops' lengths predictable. */
static inline void add_entries(int64_t rows, int64_t cols, const element *from, int64_t ld, uint64_t top,
                               uint64_t left, void *const tiles[4]) {
    for (int64_t j = 0; j < cols; j++, left++, from += ld) {
        for (int64_t i = 0; i < rows; i++) {
            uint64_t row = top + (uint64_t)i;
            element *tile = tiles[row / TILE_ROWS + left / TILE_COLS * 2];
            tile[row % TILE_ROWS + left % TILE_COLS * TILE_ROWS] += from[i];
        }
    }
}

void CPU(add_to_tiles)(dla_type type, int64_t rows, int64_t cols, const void *from, int64_t ld, int64_t top,
                       int64_t left, void *const tiles[4]) {
    (void)type;
    if (rows == 3)
        add_entries(3, cols, from, ld, (uint64_t)top, (uint64_t)left, tiles);
    else
        add_entries(rows, cols, from, ld, (uint64_t)top, (uint64_t)left, tiles);
}
