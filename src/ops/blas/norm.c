#include "core/kernels.h"
#include "dist/operands.h"

static double largest_everywhere(call *c, double mine) {
    dlai_comm_allreduce(c->comm, REDUCE_MAX, DLA_F64, &mine, 1);
    return mine;
}

static double largest_entry(call *c, view v) {
    block mine = block_stored(view_local(v));
    return largest_everywhere(c,
                              block_is_empty(mine) ? 0 : dlai_kernels(v.type)->blas->largest_magnitude(mine));
}

/* `sums` has a zero for each local column. */
static double largest_column_sum(call *c, view v, double *sums) {
    block mine = view_local(v);
    if (!block_is_empty(mine))
        dlai_kernels(v.type)->entries->sum_magnitudes(block_stored(mine), mine.transposed, sums);
    dlai_comm_reduce(v.grid->peers[v.rows.over], 0, REDUCE_SUM, DLA_F64, sums, mine.cols);
    double largest = 0;
    for (int64_t j = 0; j < mine.cols && v.rows.me == 0; j++)
        largest = sums[j] > largest || isnan(sums[j]) ? sums[j] : largest;
    return largest_everywhere(c, largest);
}

/* Scaling by a power of two is exact, and keeps the squares in range. */
static double frobenius(call *c, view v) {
    double largest = largest_entry(c, v);
    if (largest == 0 || !isfinite(largest))
        return largest;
    int exponent = (int)max64(-1000, ilogb(largest));
    block mine = view_local(v);
    double sum =
        block_is_empty(mine) ? 0 : dlai_kernels(v.type)->entries->sum_squares(mine, ldexp(1, -exponent));
    dlai_comm_allreduce(c->comm, REDUCE_SUM, DLA_F64, &sum, 1);
    return ldexp(sqrt(sum), exponent);
}

dla_status dla_norm(dla_norm_kind kind, const dla_matrix *a, double *norm) {
    call c;
    view v = {0};
    double *sums = NULL;
    if (BEGIN_WITH(&c, {"a", a}) && dlai_check_choice(&c, "kind", (int)kind, DLA_NORM_ONE, DLA_NORM_MAX) &&
        dlai_check_pointer(&c, "norm", norm)) {
        v = kind == DLA_NORM_INF ? view_transpose(a->view) : a->view;
        if (kind == DLA_NORM_ONE || kind == DLA_NORM_INF)
            sums = dlai_call_zeros(&c, axis_count(v.cols), sizeof *sums);
    }
    if (dlai_call_agree(&c))
        *norm = sums                   ? largest_column_sum(&c, v, sums)
                : kind == DLA_NORM_MAX ? largest_entry(&c, v)
                                       : frobenius(&c, v);
    return dlai_call_end(&c);
}
