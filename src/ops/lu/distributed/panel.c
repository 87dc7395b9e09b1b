/* A panel on several process rows is factored recursively, with one exchange per column. The exchange carries
 * whole rows, so every process builds the diagonal block for itself and nothing else need be sent. */
#include "ops/lu/distributed/panel.h"

#include <string.h>

/* Followed by two rows: the candidate, and the one on the diagonal that it would replace. */
typedef struct candidate {
    double size; /* negative if the process has no rows left */
    int32_t row;
    int32_t has_diagonal_row;
} candidate;

typedef struct recursion {
    pivot_search search;
    view a;
    block mine;
    const panel *p;
    int64_t row_bytes;
} recursion;

pivot_search dlai_pivot_search_prepare(call *c, dla_type type, int64_t width) {
    int64_t bytes = (int64_t)sizeof(candidate) + 2 * width * type_size(type);
    candidate *best = dlai_call_zeros(c, 1, bytes);
    return (pivot_search){best, dlai_call_zeros(c, 1, bytes)};
}

static block carried_row(const recursion *r, candidate *message, bool diagonal) {
    char *data = (char *)(message + 1) + diagonal * r->row_bytes;
    return block_transpose(block_packed(r->a.type, data, r->mine.cols, 1));
}

static block local_row(const recursion *r, int64_t row) {
    int64_t local = axis_local(r->a.rows, row);
    return block_rows(r->mine, local, local + 1);
}

static void nominate(const recursion *r, int64_t col) {
    candidate *best = r->search.best;
    int64_t first = axis_local(r->a.rows, col);
    *best = (candidate){.size = -1, .has_diagonal_row = axis_owns(r->a.rows, col)};
    if (first < r->mine.rows) {
        block column = block_part(r->mine, first, col, r->mine.rows - first, 1);
        int64_t local = first + dlai_block_iamax(column);
        double size = scalar_size(dlai_block_get(r->mine, local, col));
        best->size = isnan(size) ? INFINITY : size; /* keeps the order total */
        best->row = (int32_t)axis_global(r->a.rows, local);
        block_copy(block_rows(r->mine, local, local + 1), carried_row(r, best, false));
    }
    if (best->has_diagonal_row)
        block_copy(local_row(r, col), carried_row(r, best, true));
}

static void take_offer(const recursion *r) {
    candidate *best = r->search.best;
    candidate *offered = r->search.offered;
    if (offered->size > best->size || (offered->size == best->size && offered->row < best->row)) {
        best->size = offered->size;
        best->row = offered->row;
        memcpy(best + 1, offered + 1, (size_t)r->row_bytes);
    }
    if (offered->has_diagonal_row) {
        best->has_diagonal_row = true;
        memcpy(carried_row(r, best, true).data, carried_row(r, offered, true).data, (size_t)r->row_bytes);
    }
}

static void trade(const recursion *r, int partner, bool give, bool take) {
    int64_t bytes = (int64_t)sizeof(candidate) + 2 * r->row_bytes;
    comm_swap(r->a.grid->peers[OVER_ROWS], CHANNEL_PIVOTS, partner, r->search.best, give * bytes, partner,
              r->search.offered, take * bytes);
    if (take)
        take_offer(r);
}

/* Recursive doubling. Processes beyond the largest power of two go through a partner below it. */
static void elect(const recursion *r) {
    int me = r->a.rows.me;
    int doubling = 1;
    while (doubling <= r->a.rows.procs / 2)
        doubling *= 2;
    if (me >= doubling) {
        trade(r, me - doubling, true, false);
        trade(r, me - doubling, false, true);
        return;
    }
    bool has_partner = me < r->a.rows.procs - doubling;
    if (has_partner)
        trade(r, me + doubling, false, true);
    for (int distance = 1; distance < doubling; distance *= 2)
        trade(r, me ^ distance, true, true);
    if (has_partner)
        trade(r, me + doubling, true, false);
}

static block rows_from(const recursion *r, int64_t row, int64_t start, int64_t end) {
    return block_cols(block_rows(r->mine, axis_local(r->a.rows, row), r->mine.rows), start, end);
}

static void factor_column(const recursion *r, int64_t col) {
    nominate(r, col);
    elect(r);
    candidate *best = r->search.best;
    r->p->pivots[col] = best->row;
    block_copy(carried_row(r, best, false), block_rows(r->p->top, col, col + 1));
    if (best->row != col && axis_owns(r->a.rows, best->row))
        block_copy(carried_row(r, best, true), local_row(r, best->row));

    dlai_block_divide_by_pivot(rows_from(r, col + 1, col, col + 1), dlai_block_get(r->p->top, col, col));
}

static void factor_columns(const recursion *r, int64_t start, int64_t end) {
    if (end - start == 1) {
        factor_column(r, start);
        return;
    }
    int64_t middle = start + (end - start) / 2;
    factor_columns(r, start, middle);
    block solved = block_rows(r->p->top, start, middle);
    dlai_block_trsm(UNIT_LOWER, block_cols(solved, start, middle), block_cols(solved, middle, end));
    dlai_block_gemm(-1, rows_from(r, middle, start, middle), block_cols(solved, middle, end), 1,
                    rows_from(r, middle, middle, end));
    factor_columns(r, middle, end);
}

void dlai_store_top_rows(block top, view a) {
    axis rows = axis_part(a.rows, 0, top.rows);
    for (span run = axis_next_run(rows, 0); run.start < run.end; run = axis_next_run(rows, run.end))
        block_copy(block_rows(top, run.start, run.end), view_local(view_rows(a, run.start, run.end)));
}

void dlai_panel_factor(pivot_search search, view a, const panel *p) {
    block mine = view_local(a);
    if (a.rows.procs == 1) {
        dlai_block_getrf2(mine, p->pivots);
        for (int64_t i = 0; i < mine.cols; i++)
            p->pivots[i]--;
        block_copy(block_rows(mine, 0, mine.cols), p->top);
        return;
    }
    factor_columns(&(recursion){search, a, mine, p, mine.cols * type_size(a.type)}, 0, mine.cols);
    dlai_store_top_rows(p->top, a);
}
