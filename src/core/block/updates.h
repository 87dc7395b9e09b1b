/* The kernels of remote access. Its patches are often tiny, so they take bare arrays. */
#pragma once

#include "core/common.h"
#include <dla/access.h>

/* Entry (i, j) of a tile is element, and bit of a mask, i + j * TILE_ROWS. */
enum { TILE_ROWS = 8, TILE_COLS = 4, TILE_ENTRIES = TILE_ROWS * TILE_COLS };

void dlai_block_combine(dla_type type, dla_combination how, int64_t rows, int64_t cols, const void *from,
                        int64_t from_ld, void *to, int64_t to_ld);
void dlai_block_combine_tile(dla_type type, dla_combination how, uint32_t mask, const void *tile, void *to,
                             int64_t ld);

/* Adds an array of at most a tile's size from (top, left) of the first of 2 x 2 tiles, listed by columns. */
void dlai_block_add_to_tiles(dla_type type, int64_t rows, int64_t cols, const void *from, int64_t ld,
                             int64_t top, int64_t left, void *const tiles[4]);
