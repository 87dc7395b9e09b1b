/* Cholesky with complete pivoting, P^T A P = L L^H, on the lower triangle as seen. */
#include "dist/move/messages.h"
#include "dist/move/staircase.h"
#include "ops/blas/blas.h"
#include "ops/elimination/elimination.h"
#include "ops/qr/qr.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/method.h"
#include "ops/shared/one_process.h"

typedef struct pivot_choice {
    double *remaining; /* the Schur complement's diagonal, on its owners */
    double least;      /* a pivot must exceed this */
} pivot_choice;

static void load_diagonal(const elimination *e, double *remaining) {
    block entry;
    for (int64_t row = 0; row < e->diagonal.count; row++) {
        int64_t index = diagonal_layout_index(&e->diagonal, row);
        if (view_holds(e->a, index, index, &entry))
            remaining[row] = creal(dlai_block_get(entry, 0, 0));
    }
}

static candidate elect_pivot(const elimination *e, const double *remaining) {
    int64_t best = -1;
    double largest = 0;
    for (int64_t row = 0; row < e->diagonal.count; row++) {
        if (remaining[row] > largest) {
            largest = remaining[row];
            best = row;
        }
    }
    return dlai_diagonal_layout_elect(
        &e->diagonal,
        best < 0 ? NO_CANDIDATE : (candidate){largest, .index = diagonal_layout_index(&e->diagonal, best)});
}

/* l = a / sqrt(pivot), for the column a of the largest diagonal entry. */
static bool take_largest(elimination *e, void *context) {
    pivot_choice *plan = context;
    if (e->done == 0)
        load_diagonal(e, plan->remaining);
    candidate pivot = elect_pivot(e, plan->remaining);

    if (pivot.index < 0 || pivot.size <= plan->least)
        return false;
    block w = dlai_elimination_column(e, pivot.index, 0);
    block l = column_at(e->l, e->done);
    dlai_block_scale(1 / sqrt(pivot.size), w);
    block_copy(w, l);
    if (e->diagonal.hermitian)
        conjugate_in_place(w);
    dlai_block_subtract_squares(l, plan->remaining);
    if (diagonal_layout_holds(&e->diagonal, pivot.index))
        plan->remaining[dlai_diagonal_layout_row(&e->diagonal, pivot.index)] = 0;
    dlai_elimination_accept(e, pivot.index, sqrt(pivot.size));
    return true;
}

static bool fail_indefinite(call *c, const dla_factors *f, int64_t i, int64_t j) {
    int64_t low = min64(f->pivots[f->rank + i], f->pivots[f->rank + j]);
    int64_t high = max64(f->pivots[f->rank + i], f->pivots[f->rank + j]);
    int64_t row = f->options.triangle == DLA_LOWER ? high : low;
    return dlai_fail_at(&c->failure, DLA_ERR_NOT_DEFINITE, row, low + high - row,
                        "the matrix is not positive semidefinite: %" PRId64 " pivots leave none that counts, "
                        "but entry (%" PRI_INDEX ", %" PRI_INDEX ") is not negligible",
                        f->rank, row, low + high - row);
}

/* No entry of a semidefinite remainder exceeds its diagonal, apart from rounding errors. */
static bool check_remainder(call *c, const dla_factors *f, view rest, double bound) {
    view stored = rest.transposed ? view_transpose(rest) : rest;
    block mine = view_local(stored);
    for (int64_t j = 0; j < mine.cols; j++) {
        int64_t col = axis_global(stored.cols, j);
        span rows = region_local_rows(region_triangle(!rest.transposed), stored, j);
        block column = block_part(mine, rows.start, j, span_length(rows), 1);
        if (dlai_block_find_outlier(column, 0, 0, bound) > 0)
            continue;
        for (int64_t i = rows.start; i < rows.end; i++) {
            int64_t row = axis_global(stored.rows, i);
            dla_scalar entry = dlai_block_get(mine, i, j);
            if (!(fabs(creal(entry)) <= bound && (row == col || fabs(cimag(entry)) <= bound)))
                return fail_indefinite(c, f, row, col);
        }
    }
    return true;
}

static int64_t by_elimination(call *c, dla_factors *f, view a, double least) {
    RELEASE_ON_RETURN(c);
    int64_t n = a.rows.length;
    int32_t *swaps = dlai_call_scratch(c, n, sizeof *swaps);
    elimination e = dlai_elimination_plan(c, a, true, type_is_complex(a.type), swaps);
    pivot_choice choice = {dlai_call_scratch(c, diagonal_layout_capacity(e.a), sizeof(double)), least};
    int64_t rank = dlai_eliminate(&e, take_largest, &choice);
    if (call_runs(c))
        order_after_swaps(true, n, rank, swaps, f->pivots);
    return rank;
}

/* LAPACK leaves no remainder by which to tell an indefinite matrix, so A22 - L21 L21^H is made from a copy.
 */
static int64_t by_lapack(call *c, dla_factors *f, view a, double least) {
    RELEASE_ON_RETURN(c);
    int64_t n = a.rows.length;
    block copy = block_scratch(c, a.type, axis_count(a.rows) * (n + 1) / 2, 1);
    block work = workspace_scratch(c, LAPACK_PSTRF, a);

    if (call_prepares(c) || a.rows.me < 0)
        return 0;
    dlai_block_pack_lower(view_local(a), copy);
    int64_t rank = dlai_block_pstrf(view_local(a), f->pivots, least, work);
    count_from_zero(f->pivots, n);
    span rest = {rank, n};
    view a22 = view_spans(a, rest, rest), l21 = view_spans(a, rest, (span){0, rank});
    dlai_block_gather_hermitian(copy, f->pivots + rank, rank, view_local(a22));
    update_lower(c, -1, view_local(l21), view_local(view_adjoint(l21)), a22);
    return rank;
}

static double largest_diagonal_entry(call *c, view a) {
    double largest = 0;
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(a, &run, &entries);)
        for (int64_t i = 0; i < entries.rows; i++)
            largest = fmax(largest, creal(dlai_block_get(entries, i, 0)));
    return largest_of_all(c->comm, largest);
}

/* LAPACK takes the first pivot whatever the tolerance. */
static void factor(call *c, factoring *work) {
    dla_factors *f = work->f;
    view a = view_as_lower(f->matrix.view, f->options.triangle);
    int64_t n = a.rows.length;
    double u = unit_roundoff(a.type), largest = call_runs(c) ? largest_diagonal_entry(c, a) : 0;
    double tolerance = f->options.has_tolerance ? fmin(f->options.tolerance, 1) : (double)n * u;
    demands needs = {&work->progress, work->extreme, .own_rule = tolerance == 1, .copies = true,
                     .indexed = a.ld * a.cols.length};
    int64_t rank = (lapack_serves(c, a, needs) ? by_lapack : by_elimination)(c, f, a, tolerance * largest);
    if (call_prepares(c))
        return;
    f->rank = rank;
    dlai_share_factors(c, f);
    view rest = view_spans(a, (span){f->rank, n}, (span){f->rank, n});
    check_remainder(c, f, rest, fmin((tolerance + (double)n * u + sqrt(u)) * largest, type_largest(a.type)));
    if (dlai_call_agree(c))
        dlai_region_fill(region_triangle(true), rest, 0);
}

/* The least-squares solution of least norm. For the first `rank` columns L = Z U, (L L^H)^+ = Z U^-H U^-1
 * Z^H. L's entries are square roots, so they need no headroom. */
static void solve_deficient(call *c, const dla_factors *f, dla_op op, view x) {
    row_factors z = dlai_row_factors(c, f, op);
    if (c->agreed)
        return;
    view u = view_rows(z.packed, 0, f->rank), top = view_rows(x, 0, f->rank);
    dlai_reflect(c, DLA_CONJ_TRANS, z.packed, z.tau, x);
    dlai_trsm(c, UPPER, u, top);
    dlai_trsm(c, LOWER, view_adjoint(u), top);
    view_fill(c, region_all(), view_rows(x, f->rank, x.rows.length), 0);
    dlai_reflect(c, DLA_NO_TRANS, z.packed, z.tau, x);
}

static void solve(call *c, const dla_factors *f, dla_op op, view x) {
    dlai_permute_rows(c, f->pivots, false, x);
    (f->rank < x.rows.length ? solve_deficient : dlai_cholesky.solve)(c, f, op, x);
    dlai_permute_rows(c, f->pivots, true, x);
}

static void factor_rows(call *c, const dla_factors *f) {
    if (factors_are_singular(f))
        dlai_row_factors(c, f, DLA_NO_TRANS);
}

const factorization dlai_cholesky_pivoted = {.factor = factor,
                                             .solve = solve,
                                             .determinant = dlai_diagonal_determinant,
                                             .check_independent = factor_rows};
