/* Blocked elimination with symmetric pivoting, for any rule of choosing pivots. A pivot may come from
 * anywhere, so there can be no look-ahead; the panel is dealt over the owners of the diagonal instead, and
 * they all work on it. Within a panel the matrix is only read, and indices keep their places. Swaps follow in
 * bulk. */
#pragma once

#include "core/progress.h"
#include "dist/move/relayout.h"
#include "dist/move/rows.h"
#include "ops/elimination/diagonal_layout.h"
#include "ops/shared/order.h"

typedef struct elimination {
    call *c;
    relayout layout;
    view a;
    diagonal_layout diagonal;
    int64_t width;
    progress_state *so_far; /* set this after planning, to go on from a pause and to make one; or NULL */
    int64_t start, done;    /* steps before this panel, and in it */
    /* The panel subtracts L W^T from the matrix. L also holds the entries that go on the diagonal. */
    block l, w;
    block fetched, row;
    block room;
    int32_t *swaps;         /* by position */
    int32_t *order, *where; /* the index at a position, and an index's position */
    int32_t *pivot_rows;    /* where this panel's pivots lie in its columns, or -1 */
    int32_t *from, *to;
    int32_t *panel_ends; /* by a panel's first step */
    row_exchange late_swaps;
} elimination;

/* Takes the next pivot, of one or two columns, or returns false to end the factorization. */
typedef bool pivot_rule(elimination *e, void *context);

static inline int64_t elimination_position(const elimination *e, int64_t step) {
    return position_of_step(e->diagonal.lower, e->a.rows.length, step);
}

elimination dlai_elimination_plan(call *c, view original, bool lower, bool hermitian, int32_t *swaps);

/* A step, collective over the call, though ranks beyond the grid learn nothing. Returns the number of steps.
 */
int64_t dlai_eliminate(elimination *e, pivot_rule *rule, void *context);

/* Puts a column of the Schur complement in column done + ahead of W, and returns that. The rows of the
 * panel's pivots are zero. Collective over the grid. */
block dlai_elimination_column(elimination *e, int64_t index, int64_t ahead);

/* Makes the index the next pivot, whose columns of L and W are in place, and returns its position. */
int64_t dlai_elimination_accept(elimination *e, int64_t index, dla_scalar diagonal);

/* Sets an entry of a column, on the index's owner. */
void dlai_elimination_set(const elimination *e, block column, int64_t index, dla_scalar value);
