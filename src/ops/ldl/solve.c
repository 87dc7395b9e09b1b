/* Solving with P^T A P = L D L^T or L D L^H, where L may be upper triangular. */
#include "core/settings.h"
#include "ops/algorithms.h"
#include "ops/ldl/ldl.h"
#include "ops/shared/diagonal.h"

typedef struct ldl_solve {
    job job;
    call *c;
    const dla_factors *factors;
    bool conjugated; /* op(A) is A or its conjugate */
    view x;
    block diagonal;
    block weights;  /* of a local row and of its partner in D^-1 */
    block partners; /* a strip of x, with the rows of each pair exchanged */
    int32_t *order;
    row_exchange exchange;
    job *forward, *backward;
} ldl_solve;

static void permute(ldl_solve *plan, bool back) {
    int64_t n = plan->x.rows.length;
    dlai_order_after_swaps(factors_are_lower(plan->factors), n, n, plan->factors->pivots, plan->order);
    dlai_rows_plan(&plan->exchange, 0, n, back ? NULL : plan->order, back ? plan->order : NULL);
    dlai_rows_permute(&plan->exchange, view_local(plan->x));
}

/* Sets the row's weights, and divides it by what they leave out. */
static void weigh_row(const ldl_solve *plan, pivot_block d, int64_t start, int within) {
    block x = view_local(plan->x);
    int64_t row = axis_local(plan->x.rows, start + within);
    pivot_inverse inverse = dlai_pivot_invert(x.type, d);
    dlai_block_set(plan->weights, row, 0, inverse.entries[within][within]);
    dlai_block_set(plan->weights, row, 1, inverse.entries[within][!within]);
    if (inverse.divisor != 1)
        dlai_block_divide(block_rows(x, row, row + 1), inverse.divisor);
}

static void divide_by_d(ldl_solve *plan) {
    int64_t n = plan->x.rows.length;
    dlai_gather_diagonal(plan->c, plan->factors->matrix.view, plan->diagonal);
    pivot_block d;
    for (int64_t start = 0; start < n; start += d.order) {
        d = dlai_pivot_at(plan->factors, plan->diagonal, start);
        for (int i = 0; i < d.order; i++) {
            plan->order[start + i] = (int32_t)(start + d.order - 1 - i);
            if (axis_owns(plan->x.rows, start + i))
                weigh_row(plan, d, start, i);
        }
    }
    dlai_rows_plan(&plan->exchange, 0, n, plan->order, NULL);
    block x = view_local(plan->x);
    for (int64_t col = 0; col < x.cols; col += plan->partners.cols) {
        block strip = block_cols(x, col, min64(x.cols, col + plan->partners.cols));
        block partners = block_cols(plan->partners, 0, strip.cols);
        block_copy(strip, partners);
        dlai_rows_permute(&plan->exchange, partners);
        dlai_block_scale_rows(block_cols(plan->weights, 0, 1), false, strip);
        dlai_block_scale_rows(block_cols(plan->weights, 1, 2), false, partners);
        dlai_block_add(1, partners, 1, strip);
    }
}

static void run(job *self) {
    ldl_solve *plan = (ldl_solve *)self;
    if (plan->conjugated)
        conjugate_in_place(view_local(plan->x));
    permute(plan, false);
    job_run(plan->forward);
    divide_by_d(plan);
    job_run(plan->backward);
    permute(plan, true);
    if (plan->conjugated)
        conjugate_in_place(view_local(plan->x));
}

job *dlai_ldl_prepare_solve(call *c, const dla_factors *f, dla_op op, view x) {
    ldl_solve *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    dla_op mirror = f->kind == DLA_LDLH ? DLA_CONJ_TRANS : DLA_TRANS;
    *plan = (ldl_solve){{run}, c, f, type_is_complex(x.type) && op != DLA_NO_TRANS && op != mirror, .x = x};
    int64_t n = x.rows.length;
    plan->diagonal = block_scratch(c, x.type, n, 1);
    plan->weights = block_scratch(c, x.type, axis_count(x.rows), 2);
    plan->partners = block_scratch(c, x.type, axis_count(x.rows), dlai_tuning.permute_width);
    plan->order = dlai_call_scratch(c, n, sizeof *plan->order);
    plan->exchange = dlai_rows_prepare(c, x, n, dlai_tuning.permute_width, false);
    bool lower = factors_are_lower(f);
    view l = f->matrix.view;
    plan->forward = dlai_trsm_prepare(c, &(triangular_system){1, {.lower = lower, .unit = true}, l, x});
    plan->backward =
        dlai_trsm_prepare(c, &(triangular_system){1, {.lower = !lower, .unit = true}, view_op(mirror, l), x});
    return &plan->job;
}
