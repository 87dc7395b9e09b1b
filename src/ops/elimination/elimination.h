/* Blocked elimination with symmetric pivoting, for any rule of choosing pivots. A pivot may come from
 * anywhere, so there can be no look-ahead; the panel is dealt over the indices' homes instead, and they all
 * work on it. Within a panel the matrix is only read, and indices keep their places. Swaps follow in bulk. */
#pragma once

#include "dist/move/relayout.h"
#include "dist/move/rows.h"
#include "ops/elimination/diagonal_layout.h"

typedef struct elimination {
    call *c;
    relayout layout;
    view a;
    homes homes;
    int64_t width;
    int64_t start, done; /* steps before this panel, and in it */
    /* The panel subtracts L W^T from the matrix. L also holds the entries that go on the diagonal. */
    block l, w;
    block fetched, row;
    char *room;
    int32_t *swaps;         /* by position */
    int32_t *order, *where; /* the index at a position, and an index's position */
    int32_t *pivot_rows;    /* where this panel's pivots lie in its columns, or -1 */
    int32_t *from, *to;
    int32_t *panel_ends; /* by a panel's first step */
    row_exchange late_swaps;
} elimination;

/* Takes the next pivot, of one or two columns, or returns false to end the factorization. */
typedef bool pivot_rule(elimination *e, void *context);

/* The lower triangle is eliminated from its first column on, and the upper from its last. */
static inline int64_t position_of_step(bool lower, int64_t n, int64_t step) {
    return lower ? step : n - 1 - step;
}

static inline int64_t elimination_position(const elimination *e, int64_t step) {
    return position_of_step(e->homes.lower, e->a.rows.length, step);
}

/* Each step records the position that it swapped with, which the rule may then complement. */
static inline int32_t swap_partner(int32_t swap) {
    return swap < 0 ? ~swap : swap;
}

elimination dlai_elimination_prepare(call *c, view original, bool lower, bool hermitian, int32_t *swaps);

/* Collective over the call, though ranks beyond the grid learn nothing. Returns the number of steps. */
int64_t dlai_eliminate(elimination *e, pivot_rule *rule, void *context);

/* Puts a column of the Schur complement in column done + ahead of W, and returns that. The rows of the
 * panel's pivots are zero. Collective over the grid. */
block dlai_elimination_column(elimination *e, int64_t index, int64_t ahead);

/* Makes the index the next pivot, whose columns of L and W are in place, and returns its position. */
int64_t dlai_elimination_accept(elimination *e, int64_t index, dla_scalar diagonal);

/* Sets an entry of a column, on the index's home. */
void dlai_elimination_set(const elimination *e, block column, int64_t index, dla_scalar value);

/* Row order[i] of the original is row i after the first `steps` swaps. */
void dlai_order_after_swaps(bool lower, int64_t n, int64_t steps, const int32_t *swaps, int32_t *order);
