/* All of a view, or the entries on one side of a diagonal. */
#pragma once

#include "dist/handles/view.h"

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

/* The local rows that it has in a local column. */
static inline span region_local_rows(region r, view v, int64_t local_col) {
    int64_t col = axis_global(v.cols, local_col);
    span rows = region_rows(r, v.rows.length, (span){col, col + 1});
    return (span){axis_local(v.rows, rows.start), axis_local(v.rows, rows.end)};
}

/* Its entries in that column. `mine` is the view's local block, or one that matches it. */
static inline block region_local_column(region r, view v, block mine, int64_t local_col) {
    span rows = region_local_rows(r, v, local_col);
    return block_part(mine, rows.start, local_col, rows.end - rows.start, 1);
}

/* These touch no entry outside the region, and are local. */
void dlai_region_fill(region r, view v, dla_scalar value);
void dlai_region_scale(region r, dla_scalar alpha, view v);

/* to = alpha from + beta to, where `from` matches this process's entries of `to`. */
void dlai_region_add(region r, dla_scalar alpha, block from, dla_scalar beta, view to);
