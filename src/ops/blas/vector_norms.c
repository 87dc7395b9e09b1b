/* The public measures of a vector, and of each row or column of a matrix. */
#include "dist/move/election.h"
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/fronts.h"

dla_status dla_asum(const dla_vector *x, double *sum) {
    call c;
    if (BEGIN_WITH(&c, VECTOR(x)))
        dlai_check_pointer(&c, "sum", sum);
    if (dlai_call_agree(&c)) {
        block mine = view_local(vector_column(x));
        double total = dlai_block_sum_sizes(mine);
        sum_across(c.comm, block_of_doubles(&total, 1));
        *sum = total;
    }
    return dlai_call_end(&c);
}

dla_status dla_iamax(const dla_vector *x, int64_t *index) {
    call c;
    if (BEGIN_WITH(&c, VECTOR(x)))
        dlai_check_pointer(&c, "index", index);
    election among_ranks = dlai_election_plan(&c, DLA_F64, 0);
    if (dlai_call_agree(&c)) {
        block mine = view_local(vector_column(x));
        int64_t row = dlai_block_find_largest(mine);
        candidate largest = row < 0 ? NO_CANDIDATE
                                    : (candidate){scalar_size(dlai_block_get(mine, row, 0)),
                                                  .index = axis_global(vector_column(x).rows, row)};
        *index = dlai_elect(&among_ranks, c.comm, largest).index;
    }
    return dlai_call_end(&c);
}

/* Leaves the norms of the local rows on the first process that shares them. Both arrays start as zeros. */
static void measure_rows(dla_norm_kind kind, view a, double *norms, double *scales) {
    block mine = view_local(a);
    comm peers = col_peers(a);

    if (kind == DLA_NORM_ONE) {

        dlai_block_sum_magnitudes(block_stored(mine), !mine.transposed, norms);
        sum_to(peers, 0, block_of_doubles(norms, mine.rows));
        return;
    }
    dlai_block_keep_largest_in_rows(mine, norms);
    max_across(peers, block_of_doubles(norms, mine.rows));
    if (kind != DLA_NORM_FROBENIUS)
        return;
    for (int64_t i = 0; i < mine.rows; i++) {
        scales[i] = scale_for_squares(norms[i]);
        norms[i] = 0;
    }
    dlai_block_add_squares_in_rows(mine, scales, norms);
    sum_to(peers, 0, block_of_doubles(norms, mine.rows));
    for (int64_t i = 0; i < mine.rows; i++)
        norms[i] = sqrt(norms[i]) / scales[i];
}

static dla_status line_norms(const char *name, dla_op op, dla_norm_kind kind, const dla_matrix *a,
                             dla_vector *norms) {
    call c;
    if (dlai_begin_with_real_allowed(&c, name, a, false, (operand)VECTOR(norms)) && check_norm_kind(&c, kind))
        dlai_check_size(&c, "norms", vector_column(norms), view_op(op, a->view).rows.length, 1);
    while (next_pass_writing(&c, dlai_vector_operand(norms))) {
        view v = view_op(op, a->view), model = {.type = DLA_F64, .grid = v.grid};
        int64_t count = axis_count(v.rows);
        double *found = dlai_call_zeros(&c, 2 * count, sizeof *found);
        if (call_runs(&c))
            measure_rows(kind, v, found, found + count);
        view_copy(&c,
                  view_packed(model, v.rows, grid_axis_at(v.grid, v.cols.over, 1, 0),
                              block_of_doubles(found, count)),
                  vector_column(norms));
    }
    return dlai_call_end(&c);
}

dla_status dla_row_norms(dla_norm_kind kind, const dla_matrix *a, dla_vector *norms) {
    return line_norms(__func__, DLA_NO_TRANS, kind, a, norms);
}

dla_status dla_col_norms(dla_norm_kind kind, const dla_matrix *a, dla_vector *norms) {
    return line_norms(__func__, DLA_TRANS, kind, a, norms);
}
