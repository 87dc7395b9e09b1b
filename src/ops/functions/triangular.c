/* Sylvester's equation for Schur forms, by halves as in Jonsson and Kågström (ACM TOMS 28(4), 2002). With A
 * upper triangular and cut in two:
 *
 *     A22 X2 + X2 B = C2           X2 - A22 X2 B = C2
 *     A11 X1 + X1 B = C1 - A12 X2  X1 - A11 X1 B = C1 + A12 X2 B
 *
 * A cut of B is the same on the transposed equation. So nearly all the work is in products. */
#include "ops/functions/triangular.h"

#include "dist/move/transfer.h"
#include "ops/blas/blas.h"

/* A step: C1 -= A12 X2, or C1 += A12 X2 B. */
static void eliminate(call *c, bool discrete, view coupling, view solved, view b, view rest) {
    RELEASE_ON_RETURN(c);
    view factor = discrete ? view_scratch(c, solved, solved.rows, solved.cols) : solved;
    if (discrete)
        dlai_gemm(c, 1, solved, b, 0, factor);
    dlai_gemm(c, discrete ? 1 : -1, coupling, factor, 1, rest);
}

static void solve_by_halves(call *c, bool discrete, quasi_triangle a, quasi_triangle b, view x) {
    bool cuts_b = x.cols.length > x.rows.length;
    quasi_triangle whole = cuts_b ? b : a;
    view seen = cuts_b ? view_transpose(b.t) : a.t, other = cuts_b ? view_transpose(a.t) : b.t;
    view rows = cuts_b ? view_transpose(x) : x;
    span sides[] = {{0, middle_cut(whole)}, {middle_cut(whole), seen.rows.length}};
    span first = sides[!seen.transposed], second = sides[seen.transposed];
    view parts[] = {view_rows(rows, first.start, first.end), view_rows(rows, second.start, second.end)};
    for (int i = 0; i < 2; i++) {
        quasi_triangle part = triangle_part(whole, i ? second : first);
        dlai_triangular_sylvester(c, discrete, cuts_b ? a : part, cuts_b ? part : b,
                                  cuts_b ? view_transpose(parts[i]) : parts[i]);
        if (i == 0)
            eliminate(c, discrete, view_spans(seen, second, first), parts[0], other, parts[1]);
    }
}

/* A step: a copy on the process that holds the first entry of `beside`, stored the same way round. */
static view copy_beside(call *c, view v, view beside) {
    int64_t rows = v.transposed ? v.cols.length : v.rows.length,
            cols = v.transposed ? v.rows.length : v.cols.length;
    view copy =
        view_scratch(c, beside, grid_axis_at(beside.grid, OVER_ROWS, rows, axis_owner(beside.rows, 0)),
                     grid_axis_at(beside.grid, OVER_COLS, cols, axis_owner(beside.cols, 0)));
    copy = v.transposed ? view_transpose(copy) : copy;
    view_copy(c, v, copy);
    return copy;
}

/* A step. The other ranks go on meanwhile. */
static void solve_on_one(call *c, bool discrete, quasi_triangle a, quasi_triangle b, view x) {
    RELEASE_ON_RETURN(c);
    a.t = copy_beside(c, a.t, x);
    b.t = copy_beside(c, b.t, x);
    view copy = copy_beside(c, x, x);
    dlai_triangular_sylvester(c, discrete, a, b, copy);
    view_copy(c, copy, x);
}

void dlai_triangular_sylvester(call *c, bool discrete, quasi_triangle a, quasi_triangle b, view x) {
    int64_t order = max64(x.rows.length, x.cols.length);
    bool is_local = views_on_one_process(a.t, x) && views_on_one_process(b.t, x);
    if (view_is_empty(x) || (is_local && block_is_empty(view_local(x))))
        return;
    if (!is_local && order <= dlai_tuning.equation_leaf)
        solve_on_one(c, discrete, a, b, x);
    else if (!is_local || order > min64(SMALL_EQUATION, dlai_tuning.equation_leaf))
        solve_by_halves(c, discrete, a, b, x);
    else if (call_runs(c))
        dlai_block_small_sylvester(discrete, view_local(a.t), view_local(b.t), view_local(x));
}
