/* One side of a diagonal. A process's part of that is a staircase in its storage. */
#pragma once

#include "core/axis.h"
#include "core/block/block.h"

typedef enum region_kind { REGION_ALL, REGION_LOWER, REGION_UPPER } region_kind;

/* The entries, as seen, whose row - col is at least `shift` if lower, and at most `shift` if upper. */
typedef struct region {
    region_kind kind;
    int64_t shift;
} region;

static inline region region_all(void) {
    return (region){REGION_ALL, 0};
}

/* With the main diagonal. */
static inline region region_triangle(bool lower) {
    return (region){lower ? REGION_LOWER : REGION_UPPER, 0};
}

/* Without the diagonal that bounds it. */
static inline region region_interior(region r) {
    return (region){r.kind, r.shift + (r.kind == REGION_LOWER ? 1 : -1)};
}

static inline region region_strict(bool lower) {
    return region_interior(region_triangle(lower));
}

static inline region region_transpose(region r) {
    return r.kind == REGION_ALL ? r
                                : (region){r.kind == REGION_LOWER ? REGION_UPPER : REGION_LOWER, -r.shift};
}

/* The same entries, in the part of the view from (row, col) on. */
static inline region region_from(region r, int64_t row, int64_t col) {
    return (region){r.kind, r.shift - row + col};
}

/* Those of `count` rows that have entries in some of the columns. */
static inline span region_rows(region r, int64_t count, span cols) {
    int64_t edge = max64(0, min64(count, r.shift + (r.kind == REGION_LOWER ? cols.start : cols.end)));
    return (span){r.kind == REGION_LOWER ? edge : 0, r.kind == REGION_UPPER ? edge : count};
}

/* The region within a block that holds the local entries of these axes. */
typedef struct staircase {
    region r;
    axis rows, cols;
} staircase;

/* Its rows in one column. */
static inline span staircase_rows(const staircase *s, int64_t local_col) {
    int64_t col = axis_global(s->cols, local_col);
    span rows = region_rows(s->r, s->rows.length, (span){col, col + 1});
    return (span){axis_local(s->rows, rows.start), axis_local(s->rows, rows.end)};
}

static inline staircase staircase_transpose(staircase s) {
    return (staircase){region_transpose(s.r), s.cols, s.rows};
}

/* to = alpha from + beta to, within the staircase. */
void dlai_block_add_staircase(staircase s, dla_scalar alpha, block from, dla_scalar beta, block to);

/* Whether a part of some entry within it is neither zero nor within [low, high] in magnitude. */
bool dlai_block_has_outlier(staircase s, block a, double low, double high);

/* A digest of O(1) entries from each of its columns, in an untransposed block. */
uint64_t dlai_block_sample(staircase s, block a);

/* The next two take staircases of up to this many rows and columns, unless works_on_device(). */
enum { SMALL_STAIRCASE = 32 };

/* C += alpha A B, within C's staircase. */
void dlai_block_update_staircase(staircase s, dla_scalar alpha, block a, block b, block c);

/* How the diagonal that bounds a region is read. */
typedef enum edge_rule { EDGE_AS_STORED, EDGE_ONES, EDGE_REAL_PARTS } edge_rule;

/* C += alpha A B, where A is zero outside its staircase. */
void dlai_block_multiply_staircase(staircase s, edge_rule edge, dla_scalar alpha, block a, block b, block c);
