/* All of a view, or the entries on one side of a diagonal. */
#pragma once

#include "dist/handles/view.h"

static inline staircase view_staircase(region r, view v) {
    return (staircase){r, v.rows, v.cols};
}

/* The local rows that the region has in a local column. */
static inline span region_local_rows(region r, view v, int64_t local_col) {
    return staircase_rows(&(staircase){r, v.rows, v.cols}, local_col);
}

/* Its entries in that column. `mine` is the view's local block, or one that matches it. */
static inline block region_local_column(region r, view v, block mine, int64_t local_col) {
    span rows = region_local_rows(r, v, local_col);
    return block_part(mine, rows.start, local_col, span_length(rows), 1);
}

/* These touch no entry outside the region, and are local. */
void dlai_region_fill(region r, view v, dla_scalar value);
void dlai_region_scale(region r, dla_scalar alpha, view v);

/* to = alpha from + beta to, where `from` matches this process's entries of `to`. */
static inline void region_add(region r, dla_scalar alpha, block from, dla_scalar beta, view to) {
    dlai_block_add_staircase(view_staircase(r, to), alpha, from, beta, view_local(to));
}

/* Moves `run`, zeroed at first, to the next diagonal entries that this process holds, and shows them as a
 * column. Returns false when there are no more. */
bool dlai_next_diagonal_run(view a, span *run, block *entries);
