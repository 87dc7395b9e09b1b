/* The sums and means of rows and columns, and shifting by them. */
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/fronts.h"
#include "ops/shared/scan.h"

/* `sums` has two zeros for each local row. Sums that overflow are made again with headroom. */
static void add_up_rows(call *c, view a, double divisor, dla_scalar *sums) {
    block mine = view_local(a), totals = block_packed(DLA_C128, sums, mine.rows, 1);
    dlai_block_add_in_rows(mine, 1, sums);
    sum_across(col_peers(a), totals);
    double headroom = 0x1p32;
    bool overflows = holds_on_any_rank(c->comm, dlai_find_not_finite(totals, &(int64_t){0}, &(int64_t){0}));
    dla_scalar *scaled = sums + mine.rows;
    if (overflows) {
        dlai_block_add_in_rows(mine, 1 / headroom, scaled);
        sum_across(col_peers(a), block_packed(DLA_C128, scaled, mine.rows, 1));
    }
    for (int64_t i = 0; i < mine.rows; i++)
        sums[i] = scalar_is_finite(sums[i]) ? sums[i] / divisor : scaled[i] / divisor * headroom;
}

static dla_status line_sums(const char *name, dla_side side, bool averaging, const dla_matrix *a,
                            operand result, const dla_vector *x) {
    call c;
    if (BEGIN_AS(&c, name, {"a", a}, result) &&
        dlai_check_size(&c, result.name, vector_column(x), on_side(side, a->view).rows.length, 1))
        check_apart(&c, NAMED(a), (named_view){result.name, vector_column(x)});
    while (next_pass_writing(&c, result.matrix)) {
        view v = on_side(side, a->view), model = {.type = DLA_C128, .grid = v.grid};
        int64_t count = axis_count(v.rows);
        dla_scalar *sums = dlai_call_zeros(&c, 2 * count, sizeof *sums);
        if (call_runs(&c))
            add_up_rows(&c, v, averaging ? (double)v.cols.length : 1, sums);
        view_copy(&c,
                  view_packed(model, v.rows, grid_axis_at(v.grid, v.cols.over, 1, 0),
                              block_packed(DLA_C128, sums, count, 1)),
                  vector_column(x));
    }
    return dlai_call_end(&c);
}

dla_status dla_row_sums(const dla_matrix *a, dla_vector *sums) {
    return line_sums(__func__, DLA_LEFT, false, a, (operand)VECTOR(sums), sums);
}

dla_status dla_col_sums(const dla_matrix *a, dla_vector *sums) {
    return line_sums(__func__, DLA_RIGHT, false, a, (operand)VECTOR(sums), sums);
}

dla_status dla_row_means(const dla_matrix *a, dla_vector *means) {
    return line_sums(__func__, DLA_LEFT, true, a, (operand)VECTOR(means), means);
}

dla_status dla_col_means(const dla_matrix *a, dla_vector *means) {
    return line_sums(__func__, DLA_RIGHT, true, a, (operand)VECTOR(means), means);
}

/* A += alpha x 1^T. */
static dla_status shift_lines(const char *name, dla_side side, dla_scalar alpha, const dla_vector *x,
                              dla_matrix *a) {
    call c;
    if (dlai_begin_with_real_allowed(&c, name, a, false, (operand)VECTOR(x)) &&
        dlai_check_scalar(&c, "alpha", alpha, a->view.type))
        dlai_check_size(&c, "x", vector_column(x), on_side(side, a->view).rows.length, 1);
    while (next_pass_writing(&c, a)) {
        view v = on_side(side, a->view);
        view nearby = view_scratch(&c, a->view, v.rows, grid_whole_axis(v.grid, 1));
        block ones = block_scratch(&c, v.type, 1, axis_count(v.cols));
        view_copy(&c, vector_column(x), nearby);
        if (call_runs(&c) && alpha != 0 && v.rows.me >= 0) {
            dlai_block_fill(ones, 1);
            dlai_block_gemm(alpha, view_local(nearby), ones, 1, view_local(v));
        }
    }
    return dlai_call_end(&c);
}

dla_status dla_shift_rows(dla_scalar alpha, const dla_vector *x, dla_matrix *a) {
    return shift_lines(__func__, DLA_LEFT, alpha, x, a);
}

dla_status dla_shift_cols(dla_scalar alpha, const dla_vector *x, dla_matrix *a) {
    return shift_lines(__func__, DLA_RIGHT, alpha, x, a);
}
