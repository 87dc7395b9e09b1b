/* Between band and dense storage. The router takes each entry of the band to its new owner. */
#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "dist/move/router.h"
#include "ops/band/band.h"

static void store_entry(void *context, void *record) {
    const moving_entry *e = record;
    block entry;
    if (matrix_holds(context, e->row, e->col, &entry))
        dlai_block_set(entry, 0, 0, e->value);
}

/* Of each column, only the entries beyond the widths so far need a look. */
static void measure_widths(call *c, view v, int64_t widths[2]) {
    block mine = view_local(v);
    for (int64_t j = 0; j < mine.cols; j++) {
        int64_t col = axis_global(v.cols, j);
        int64_t below = axis_local(v.rows, min64(v.rows.length, col + widths[0] + 1));
        int64_t above = axis_local(v.rows, max64(0, col - widths[1]));
        int64_t last = mine.rows - 1;
        int64_t first = 0;
        while (last >= below && dlai_block_get(mine, last, j) == 0)
            last--;
        while (first < above && dlai_block_get(mine, first, j) == 0)
            first++;
        widths[0] = last >= below ? axis_global(v.rows, last) - col : widths[0];
        widths[1] = first < above ? col - axis_global(v.rows, first) : widths[1];
    }
    max_across(c->comm, block_packed(DLA_I64, widths, 2, 1));
}

static void post_dense(router *r, view v, const band *b) {
    block mine = view_local(v);
    for (int64_t j = 0; j < mine.cols; j++) {
        int64_t col = axis_global(v.cols, j);
        int64_t end = axis_local(v.rows, min64(b->n, col + b->lower + 1));
        for (int64_t i = axis_local(v.rows, max64(0, col - b->upper)); i < end; i++) {
            int64_t row = axis_global(v.rows, i);
            post_entry(r, band_owner(b, row), row, col, dlai_block_get(mine, i, j));
        }
    }
    dlai_router_finish(r);
}

dla_status dla_band_from_dense(const dla_matrix *dense, int64_t lower, int64_t upper, dla_matrix **a) {
    call c;
    if (BEGIN_WITH(&c, {"dense", dense}) && dlai_check_pointer(&c, "a", a))
        dlai_check_square(&c, "dense", dense->view);
    dlai_call_share(&c, "the lower bandwidth", lower);
    dlai_call_share(&c, "the upper bandwidth", upper);
    if (!dlai_call_agree(&c))
        return dlai_matrix_deliver(&c, NULL, a);
    view v = dense->view;
    int64_t widths[2] = {0};
    if (lower == DLA_NARROWEST || upper == DLA_NARROWEST)
        measure_widths(&c, v, widths);
    dla_matrix *made = dlai_call_allocate(&c, 1, sizeof *made);
    dlai_band_allocate(&c, made, v.grid, v.type, v.rows.length, lower == DLA_NARROWEST ? widths[0] : lower,
                       upper == DLA_NARROWEST ? widths[1] : upper);
    router r = dlai_router_plan(&c, sizeof(moving_entry), store_entry, NULL, made);
    if (dlai_call_agree(&c))
        post_dense(&r, v, matrix_band(made));
    return dlai_matrix_deliver(&c, made, a);
}

static void post_band(router *r, const band *b, view v) {
    span cols = band_cols(b);
    for (int64_t col = cols.start; col < cols.end; col++) {
        span rows;
        block column = band_column(b, col, &rows);
        for (int64_t row = rows.start; row < rows.end; row++)
            post_entry(r, view_owner(v, row, col), row, col, dlai_block_get(column, row - rows.start, 0));
    }
    dlai_router_finish(r);
}

void dlai_band_to_dense(call *c, const dla_matrix *a, view dense) {
    RELEASE_ON_RETURN(c);

    router r = dlai_router_plan(c, sizeof(moving_entry), store_entry, NULL, &(dla_matrix){.view = dense});
    if (call_prepares(c))
        return;
    r.comm = dense.grid->group->all; /* which may number the same processes differently */
    dlai_block_fill(view_local(dense), 0);
    post_band(&r, matrix_band(a), dense);
}

dla_status dla_band_to_dense(const dla_matrix *a, dla_matrix *dense) {
    call c;
    if (dlai_band_begin(&c, __func__, a, "dense", dense))
        dlai_check_size(&c, "dense", dense->view, a->view.rows.length, a->view.cols.length);
    while (next_pass_writing(&c, dense))
        dlai_band_to_dense(&c, a, dense->view);
    return dlai_call_end(&c);
}

int64_t dlai_band_width(const dla_matrix *a, dla_triangle part) {
    const band *b = matrix_band(a);
    return !b ? -1 : part == DLA_LOWER ? b->lower : b->upper;
}

/* What lies in other parts' rows is stored as zeros. */
void dlai_band_replicate(call *c, const dla_matrix *a, dla_triangle part, block lower) {
    if (call_prepares(c))
        return;
    const band *b = matrix_band(a);
    dlai_block_fill(lower, 0);
    for (int64_t i = 0; i <= dlai_band_width(a, part); i++) {
        int64_t shift = part == DLA_LOWER ? 0 : i;
        span cols = {max64(band_cols(b).start, shift), band_cols(b).end};
        if (cols.start >= cols.end)
            continue;
        block diagonal = band_diagonal(b, part == DLA_LOWER ? -i : i, cols);
        block_copy(part == DLA_LOWER ? diagonal : block_conjugate(diagonal),
                   block_part(lower, i, cols.start - shift, 1, diagonal.cols));
    }
    sum_across(c->comm, lower);
}
