/* Cholesky with complete pivoting, P^T A P = L L^H, on the lower triangle as seen. One process runs the same
 * algorithm as many, because LAPACK's pstrf leaves no remainder by which to tell an indefinite matrix. */
#include "ops/algorithms.h"
#include "ops/elimination/elimination.h"
#include "ops/qr/qr.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/triangles.h"
#include <inttypes.h>

typedef struct pivoted_job {
    job job;
    call *c;
    dla_factors *factors;
    view a, saved;
    elimination elimination;
    double *remaining; /* the Schur complement's diagonal, on the homes */
    double tolerance, first_pivot;
} pivoted_job;

static void load_diagonal(const elimination *e, double *remaining) {
    block entry;
    for (int64_t row = 0; row < e->homes.count; row++) {
        int64_t index = diagonal_layout_index(&e->homes, row);
        if (view_holds(e->a, index, index, &entry))
            remaining[row] = creal(dlai_block_get(entry, 0, 0));
    }
}

static ballot elect_pivot(const elimination *e, const double *remaining) {
    int64_t best = -1;
    double largest = 0;
    for (int64_t row = 0; row < e->homes.count; row++) {
        if (remaining[row] > largest) {
            largest = remaining[row];
            best = row;
        }
    }
    return dlai_diagonal_layout_elect(
        &e->homes,
        (ballot){.index = best < 0 ? -1 : diagonal_layout_index(&e->homes, best), .size = largest});
}

static bool take_largest(elimination *e, void *context) {
    pivoted_job *plan = context;
    if (e->done == 0)
        load_diagonal(e, plan->remaining);
    ballot pivot = elect_pivot(e, plan->remaining);
    if (e->start + e->done == 0)
        plan->first_pivot = pivot.size;
    if (pivot.index < 0 || pivot.size <= plan->tolerance * plan->first_pivot)
        return false;
    block w = dlai_elimination_column(e, pivot.index, 0);
    block l = block_cols(e->l, e->done, e->done + 1);
    dlai_block_scale(1 / sqrt(pivot.size), w);
    block_copy(w, l);
    if (e->homes.hermitian)
        conjugate_in_place(w);
    dlai_block_subtract_squares(l, plan->remaining);
    if (diagonal_layout_holds(&e->homes, pivot.index))
        plan->remaining[dlai_diagonal_layout_row(&e->homes, pivot.index)] = 0;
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
        span rows = rest.transposed ? (span){0, axis_local(stored.rows, col + 1)}
                                    : (span){axis_local(stored.rows, col), mine.rows};
        block column = block_part(mine, rows.start, j, rows.end - rows.start, 1);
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

static void factor(job *self) {
    pivoted_job *plan = (pivoted_job *)self;
    dla_factors *f = plan->factors;
    view a = plan->a;
    int64_t n = a.rows.length;
    if (f->options.restore)
        dlai_copy_lower(a, plan->saved);
    f->rank = dlai_eliminate(&plan->elimination, take_largest, plan);
    dlai_order_after_swaps(true, n, f->rank, plan->elimination.swaps, f->pivots);
    dlai_tell_idle_ranks(plan->c, a.grid, &f->rank, sizeof f->rank);
    dlai_tell_idle_ranks(plan->c, a.grid, f->pivots, n * (int64_t)sizeof *f->pivots);

    view rest = view_spans(a, (span){f->rank, n}, (span){f->rank, n});
    double noise = (double)n * unit_roundoff(a.type) + sqrt(unit_roundoff(a.type));
    double bound = (plan->tolerance + noise) * plan->first_pivot;
    check_remainder(plan->c, f, rest, fmin(bound, type_largest(a.type)));
    if (dlai_call_agree(plan->c))
        dlai_fill_lower(rest, 0);
    else if (f->options.restore)
        dlai_copy_lower(plan->saved, a);
}

static job *prepare_factor(call *c, dla_factors *f) {
    view a = view_as_lower(f->matrix.view, f->options.triangle);
    pivoted_job *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (pivoted_job){.job = {factor}, .c = c, .factors = f, .a = a};
    plan->tolerance = f->options.has_tolerance ? fmin(f->options.tolerance, 1)
                                               : (double)a.rows.length * unit_roundoff(a.type);
    if (f->options.restore)
        plan->saved = view_scratch(c, a, a.rows, a.cols);
    int32_t *swaps = dlai_call_scratch(c, a.rows.length, sizeof *swaps);
    plan->elimination = dlai_elimination_prepare(c, a, true, type_is_complex(a.type), swaps);
    plan->remaining =
        dlai_call_scratch(c, diagonal_layout_capacity(plan->elimination.a), sizeof *plan->remaining);
    dlai_check_finite_lower(c, "the matrix", a);
    return &plan->job;
}

/* The least-squares solution of least norm. For the first `rank` columns L = Z U, (L L^H)^+ = Z U^-H U^-1
 * Z^H. */
typedef struct deficient_solve {
    job job;
    call *c;
    row_factors z; /* its job is NULL once it has run */
    block beyond_rank;
    job *into_range, *out_of_range;
} deficient_solve;

/* L's entries are square roots, so they need no headroom. */
static void solve_deficient(job *self) {
    deficient_solve *plan = (deficient_solve *)self;
    if (plan->z.factor)
        dlai_row_factors_run(plan->c, &plan->z);
    plan->z.factor = NULL;
    job_run(plan->into_range);
    dlai_block_fill(plan->beyond_rank, 0);
    job_run(plan->out_of_range);
}

static job *prepare_deficient(call *c, const dla_factors *f, dla_op op, view x) {
    deficient_solve *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    view l = view_cols(view_as_lower(f->matrix.view, f->options.triangle), 0, f->rank);
    l.conjugated = type_is_complex(l.type) && (f->options.triangle == DLA_UPPER) != (op == DLA_TRANS);
    row_factors z = dlai_row_factors_prepare(c, l);
    *plan = (deficient_solve){
        {solve_deficient}, c, z, .beyond_rank = view_local(view_rows(x, f->rank, x.rows.length))};
    view u = view_rows(z.packed, 0, f->rank);
    view top = view_rows(x, 0, f->rank);
    job *steps = dlai_reflect_prepare(c, &(reflection){z.packed, z.tau, DLA_LEFT, DLA_CONJ_TRANS, x, false});
    steps = dlai_sequence_prepare(c, steps,
                                  dlai_trsm_prepare(c, &(triangular_system){1, {.lower = false}, u, top}));
    plan->into_range = dlai_sequence_prepare(
        c, steps,
        dlai_trsm_prepare(c, &(triangular_system){1, {.lower = true}, view_op(DLA_CONJ_TRANS, u), top}));
    plan->out_of_range =
        dlai_reflect_prepare(c, &(reflection){z.packed, z.tau, DLA_LEFT, DLA_NO_TRANS, x, false});
    return &plan->job;
}

static job *prepare_solve(call *c, const dla_factors *f, dla_op op, view x) {
    dlai_call_share(c, "the factors' rank", f->rank);
    job *steps = dlai_permute_rows_prepare(c, f->pivots, false, x);
    steps = dlai_sequence_prepare(
        c, steps, (f->rank < x.rows.length ? prepare_deficient : dlai_cholesky.prepare_solve)(c, f, op, x));
    return dlai_sequence_prepare(c, steps, dlai_permute_rows_prepare(c, f->pivots, true, x));
}

const factorization dlai_cholesky_pivoted = {.prepare_factor = prepare_factor,
                                             .prepare_solve = prepare_solve};
