/* A sweep's updates are only a block wide. So a large triangle of narrow blocks is halved first, which leaves
 * most of the work to products and solves. */
#include "dist/handles/device.h"
#include "ops/blas/blas.h"
#include "ops/triangular/sweeps.h"
#include "ops/triangular/triangular.h"

typedef struct quarters {
    view a11, a12, a21, a22;
} quarters;

static bool is_worth_halving(view a) {
    axis dealt = a.cols.procs > 1 ? a.cols : a.rows;
    return dlai_tuning.whim % 2
               ? a.rows.length > dlai_tuning.inverse_panel
               : 4 * dealt.block < dlai_tuning.inverse_panel &&
                     a.rows.length > 4 * dlai_tuning.inverse_panel * max64(a.rows.procs, a.cols.procs);
}

static quarters quarters_of(view a) {
    int64_t n = a.rows.length, edge = axis_run_start(a.cols.procs > 1 ? a.cols : a.rows, n / 2);
    span first = {0, edge > n / 4 ? edge : n / 2}, second = {first.end, n};
    return (quarters){view_spans(a, first, first), view_spans(a, first, second), view_spans(a, second, first),
                      view_spans(a, second, second)};
}

static quarters quarters_in(halves l) {
    return (quarters){halves_corner(l, 0), .a21 = halves_side(l), .a22 = l.part[1]};
}

/* X21 = -X22 L21 L11^-1, or -L22^-1 L21 X11 if U is stored; either keeps X T - I small for the stored T. */
static void invert_quarters(call *c, quarters q, bool upper, bool unit) {
    view beside = upper ? q.a21 : view_transpose(q.a21);
    dlai_trtri(c, upper ? q.a11 : q.a22, unit);
    dlai_trmm(c, (triangle){!upper, unit}, -1, upper ? view_transpose(q.a11) : q.a22, view_transpose(beside));
    dlai_trsm(c, (triangle){upper, unit}, upper ? q.a22 : view_transpose(q.a11), beside);
    dlai_trtri(c, upper ? q.a22 : q.a11, unit);
}

static void square_quarters(call *c, quarters q) {
    dlai_lauum(c, q.a11);
    dlai_rank_update(c, &(product){1, 1, view_adjoint(q.a21), .c = q.a11}, HERMITIAN_LOWER, false);
    dlai_trmm(c, UPPER, 1, view_adjoint(q.a22), q.a21);
    dlai_lauum(c, q.a22);
}

/* A GPU takes the sweeps. */
static bool suits_lapack(const call *c, view a) {
    return view_has_one_holder(a) && !DEVICE_SUITS(c->group, sweep_flops(a), &a);
}

void dlai_trtri(call *c, view l, bool unit) {
    if (suits_lapack(c, l)) {
        if (call_runs(c))
            dlai_block_trtri(view_local(l), unit);
    } else if (is_worth_halving(l)) {
        invert_quarters(c, quarters_of(l), l.transposed, unit);
    } else {
        dlai_sweep_trtri(c, l, unit);
    }
}

void dlai_lauum(call *c, view l) {
    if (suits_lapack(c, l)) {
        if (call_runs(c))
            dlai_block_lauum(view_local(l));
    } else if (is_worth_halving(l)) {
        square_quarters(c, quarters_of(l));
    } else {
        dlai_sweep_lauum(c, l);
    }
}

void dlai_upper_times_lower(call *c, view a) {
    if (suits_lapack(c, a)) {
        if (call_runs(c))
            dlai_block_upper_times_lower(view_local(a));
    } else if (is_worth_halving(a)) {
        quarters q = quarters_of(a);
        dlai_upper_times_lower(c, q.a11);
        dlai_gemm(c, 1, q.a12, q.a21, 1, q.a11);
        dlai_trmm(c, UNIT_UPPER, 1, view_transpose(q.a22), view_transpose(q.a12));
        dlai_trmm(c, UPPER, 1, q.a22, q.a21);
        dlai_upper_times_lower(c, q.a22);
    } else {
        dlai_sweep_upper_times_lower(c, a);
    }
}

void dlai_trtri_halves(call *c, halves t, bool unit) {
    halves l = halves_as_lower(DLA_TRANS, t);
    if (is_undivided(l))
        dlai_trtri(c, l.part[0], unit);
    else
        invert_quarters(c, quarters_in(l), !t.lower, unit);
}

void dlai_lauum_halves(call *c, halves t) {
    halves l = halves_as_lower(DLA_TRANS, t);
    if (is_undivided(l))
        dlai_lauum(c, l.part[0]);
    else
        square_quarters(c, quarters_in(l));
}
