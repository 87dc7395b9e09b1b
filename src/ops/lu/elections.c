/* A panel on several process rows is factored recursively, with one election per column. That carries the
 * pivot's row and the one that it replaces, so every process builds the diagonal block for itself and nothing
 * else need be sent. */
#include "dist/move/messages.h"
#include "ops/lu/panel.h"

typedef struct recursion {
    const election *election;
    view a;
    block mine;
    const panel *p;
    block pivot_row, diagonal_row; /* in the election */
} recursion;

static block local_row(const recursion *r, int64_t row) {
    int64_t local = axis_local(r->a.rows, row);
    return block_rows(r->mine, local, local + 1);
}

static block rows_from(const recursion *r, int64_t row, int64_t start, int64_t end) {
    return block_cols(block_rows(r->mine, axis_local(r->a.rows, row), r->mine.rows), start, end);
}

static candidate nominate(const recursion *r, int64_t col) {
    candidate mine = NO_CANDIDATE;
    int64_t first = axis_local(r->a.rows, col);
    if (first < r->mine.rows) {
        int64_t local = first + dlai_block_iamax(rows_from(r, col, col, col + 1));
        mine = (candidate){scalar_size(dlai_block_get(r->mine, local, col)),
                           .index = axis_global(r->a.rows, local)};
        block_copy(block_rows(r->mine, local, local + 1), r->pivot_row);
    }
    mine.has_note = axis_owns(r->a.rows, col);
    if (mine.has_note)
        block_copy(local_row(r, col), r->diagonal_row);
    return mine;
}

/* Swaps the largest entry's row to the diagonal, and l = a / pivot below it. */
static void factor_column(const recursion *r, int64_t col) {
    int64_t row = dlai_elect(r->election, row_peers(r->a), nominate(r, col)).index;
    r->p->pivots[col] = (int32_t)row;
    block_copy(r->pivot_row, block_rows(r->p->square, col, col + 1));
    if (row != col && axis_owns(r->a.rows, row))
        block_copy(r->diagonal_row, local_row(r, row));
    dlai_block_divide_by_pivot(rows_from(r, col + 1, col, col + 1), dlai_block_get(r->p->square, col, col));
}

/* The left half; U12 = L11^-1 A12 and A22 -= L21 U12; the right half. */
static void factor_columns(const recursion *r, int64_t start, int64_t end) {
    if (end - start == 1) {
        factor_column(r, start);
        return;
    }
    int64_t middle = start + (end - start) / 2;
    factor_columns(r, start, middle);
    block solved = block_rows(r->p->square, start, middle);
    dlai_block_trsm(UNIT_LOWER, block_cols(solved, start, middle), block_cols(solved, middle, end));
    dlai_block_gemm(-1, rows_from(r, middle, start, middle), block_cols(solved, middle, end), 1,
                    rows_from(r, middle, middle, end));
    factor_columns(r, middle, end);
}

void dlai_panel_by_elections(const election *among_rows, view a, const panel *p) {
    block mine = view_local(a);

    recursion r = {among_rows,
                   a,
                   mine,
                   p,
                   block_transpose(block_rows(among_rows->entries, 0, mine.cols)),
                   block_transpose(block_rows(among_rows->note, 0, mine.cols))};
    factor_columns(&r, 0, mine.cols);
    dlai_pick_owned(axis_part(a.rows, 0, mine.cols), p->square, mine);
}
