/* Solving with P^T A P = L D L^T or L D L^H, where L may be upper triangular. */
#include "ops/blas/blas.h"
#include "ops/ldl/ldl.h"
#include "ops/shared/diagonal.h"

typedef struct diagonal_solve {
    view x;
    block weights; /* of a local row and of its partner in D^-1 */
} diagonal_solve;

/* Sets the row's weights, and divides it by what they leave out. */
static void weigh_row(const diagonal_solve *plan, pivot_block d, int64_t start, int within) {
    block x = view_local(plan->x);
    int64_t row = axis_local(plan->x.rows, start + within);
    pivot_inverse inverse = dlai_pivot_invert(x.type, d);
    dlai_block_set(plan->weights, row, 0, inverse.entries[within][within]);
    dlai_block_set(plan->weights, row, 1, inverse.entries[within][!within]);
    if (inverse.divisor != 1)
        dlai_block_divide(block_rows(x, row, row + 1), inverse.divisor);
}

/* X = D^-1 X. Each row becomes a sum of itself and of its partner in a block of order 2. */
static void divide_by_d(call *c, const dla_factors *f, view v) {
    RELEASE_ON_RETURN(c);
    int64_t n = v.rows.length;
    block x = view_local(v), diagonal = block_scratch(c, v.type, n, 1);
    block room = block_scratch(c, v.type, x.rows, dlai_tuning.permute_width);
    diagonal_solve plan = {v, block_scratch(c, v.type, x.rows, 2)};
    int32_t *partner_of = dlai_call_scratch(c, n, sizeof *partner_of);
    row_exchange exchange = dlai_row_exchange_plan(c, v, n, room.cols, false);
    if (call_prepares(c))
        return;
    gather_diagonal(c, f->matrix.view, diagonal);
    pivot_block d;
    for (int64_t start = 0; start < n; start += d.order) {
        d = dlai_pivot_at(f, diagonal, start);
        for (int i = 0; i < d.order; i++) {
            partner_of[start + i] = (int32_t)(start + d.order - 1 - i);
            if (axis_owns(v.rows, start + i))
                weigh_row(&plan, d, start, i);
        }
    }
    dlai_rows_route(&exchange, exchange.rows, n, partner_of, NULL);
    for (int64_t col = 0; col < x.cols; col += room.cols) {
        block strip = block_cols(x, col, min64(x.cols, col + room.cols));
        block partners = block_cols(room, 0, strip.cols);
        block_copy(strip, partners);
        dlai_rows_permute(&exchange, partners);
        dlai_block_scale_rows(column_at(plan.weights, 0), false, strip);
        dlai_block_scale_rows(column_at(plan.weights, 1), false, partners);
        dlai_block_add(1, partners, 1, strip);
    }
}

/* X = P L'^-1 D^-1 L^-1 P^T X, where ' is the method's mirror. op(A) is A or its conjugate. */
void dlai_ldl_solve(call *c, const dla_factors *f, dla_op op, view x) {
    RELEASE_ON_RETURN(c);
    bool lower = factors_are_lower(f);
    dla_op mirrored = f->kind == DLA_LDLH ? DLA_CONJ_TRANS : DLA_TRANS;
    int32_t *order = dlai_call_scratch(c, x.rows.length, sizeof *order);
    if (call_runs(c))
        order_after_swaps(lower, x.rows.length, x.rows.length, f->pivots, order);
    conjugate_if(c, op != DLA_NO_TRANS && op != mirrored, x);
    dlai_permute_rows(c, order, false, x);
    dlai_trsm(c, lower ? UNIT_LOWER : UNIT_UPPER, f->matrix.view, x);
    divide_by_d(c, f, x);
    dlai_trsm(c, lower ? UNIT_UPPER : UNIT_LOWER, view_op(mirrored, f->matrix.view), x);
    dlai_permute_rows(c, order, true, x);
    conjugate_if(c, op != DLA_NO_TRANS && op != mirrored, x);
}
