/* Vectors laid out as a matrix's diagonal is: the owner of index i is the process that holds entry (i, i). It
 * shares a process row with row i and a process column with column i, so each entry of a symmetric matrix's
 * column is one message away from its index's owner, whichever triangle it is stored in. A "column" here has
 * one row for each of this process's active indices. Functions that communicate are collective over the grid.
 */
#pragma once

#include "dist/handles/view.h"
#include "dist/move/election.h"

/* The matrix or its transpose, with this process's rows grouped by the owners of their indices. */
typedef struct lane {
    view a;
    comm peers;
    int32_t *rows;
    int64_t *starts;   /* one per peer, and the end */
    request *requests; /* for each column, one per peer */
    block box;         /* entries on their way */
    block spread;
} lane;

enum { LANE_ROWS, LANE_COLS };

typedef struct diagonal_layout {
    lane lanes[2];
    bool lower, hermitian;
    span active;
    int64_t first, count; /* where this process's active indices lie in lanes[LANE_ROWS].rows */
    election election;
    block moving;
} diagonal_layout;

/* For panels of up to `width` columns. */
diagonal_layout dlai_diagonal_layout_plan(call *c, view a, bool lower, bool hermitian, int64_t width);

/* Before the first use. */
void dlai_diagonal_layout_start(diagonal_layout *h);

void dlai_diagonal_layout_activate(diagonal_layout *h, span active);

static inline int64_t diagonal_layout_capacity(view a) {
    return min64(axis_count(a.rows), axis_count(a.cols));
}

static inline bool diagonal_layout_holds(const diagonal_layout *h, int64_t index) {
    return axis_owns(h->lanes[LANE_ROWS].a.rows, index) && axis_owns(h->lanes[LANE_ROWS].a.cols, index);
}

/* Between an index and its row in a column. */
int64_t dlai_diagonal_layout_row(const diagonal_layout *h, int64_t index);

static inline int64_t diagonal_layout_index(const diagonal_layout *h, int64_t row) {
    return axis_global(h->lanes[LANE_ROWS].a.rows, h->lanes[LANE_ROWS].rows[h->first + row]);
}

/* Up to a panel's width of the symmetric matrix's columns, as far as they lie `within` some active rows. */
typedef struct symmetric_columns {
    const int32_t *indices; /* within those rows too */
    span within;
    block entries;
} symmetric_columns;

void dlai_diagonal_layout_fetch_start(const diagonal_layout *h, const symmetric_columns *set);
void dlai_diagonal_layout_fetch_finish(const diagonal_layout *h, const symmetric_columns *set);

/* Spoils the entries. */
void dlai_diagonal_layout_store(const diagonal_layout *h, const symmetric_columns *set);

/* Gives every process a panel's row, as a packed column. */
void dlai_diagonal_layout_share_row(const diagonal_layout *h, block panel, int64_t index, block row);

/* The panel's row for index from[i] becomes that for to[i], for at most twice the width of them. */
void dlai_diagonal_layout_move_rows(const diagonal_layout *h, block panel, int64_t count, const int32_t *from,
                                    const int32_t *to);

/* The rows of a packed panel that match this process's active rows, or columns, of the matrix. */
block dlai_diagonal_layout_spread(const diagonal_layout *h, int which_lane, block panel);

/* Among all processes of the grid. Candidates carry one entry, as does the note. */
candidate dlai_diagonal_layout_elect(const diagonal_layout *h, candidate mine);
