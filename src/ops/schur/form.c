/* The stages of a Schur form in their order, and its way in and out of working storage. */
#include "ops/schur/form.h"

#include "dist/handles/matrix.h"
#include "dist/handles/subgrid.h"
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/condensed/working.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/one_process.h"
#include "ops/shared/scan.h"

/* A round of windows takes about as long as its products only if each rank has several blocks a side. */
static dla_grid *working_grid(call *c, dla_grid *grid, int64_t n) {
    int64_t blocks = n / dlai_tuning.schur_block;
    int ranks =
            ranks_for(grid, dlai_tuning.whim ? 1 + (int64_t)(dlai_tuning.whim % 13) : blocks * blocks / 4),
        rows = 1;
    for (int candidate = 2; candidate <= ranks / candidate; candidate++)
        rows = ranks % candidate ? rows : candidate;
    return dlai_subgrid(c, grid, rows, ranks / rows);
}

/* Larger windows speed up the products, and smaller ones the chase, and they share the work better. */
static int64_t working_block(const dla_grid *grid, int64_t n) {
    int64_t unit = dlai_tuning.schur_block, blocks = n / unit / grid->procs[OVER_COLS];
    return max64(4, blocks < 6 ? 3 * unit / 4 : blocks < 64 ? unit : 3 * unit / 2);
}

schur_form dlai_schur_plan(call *c, view like, bool pencil, schur_parts parts) {
    int64_t n = like.rows.length;
    dla_grid *grid = working_grid(c, like.grid, n), *slabs = dlai_subgrid(c, grid, grid_positions(grid), 1);
    int64_t size = working_block(grid, n);
    schur_form f = {c, n, .parts = parts};
    view *matrices[] = {&f.a, &f.b}, *vectors[] = {&f.z, &f.q};
    for (int i = 0; i <= pencil; i++) {
        *matrices[i] = padded_scratch(c, like.type, grid, grid_axis(grid, OVER_ROWS, n, size, 0),
                                      grid_axis(grid, OVER_COLS, n, size, 0));
        if (parts == FORM_AND_VECTORS)
            *vectors[i] =
                padded_scratch(c, like.type, slabs, grid_axis(slabs, OVER_ROWS, n, min64(size, 4), 0),
                               grid_axis(slabs, OVER_COLS, n, size, 0));
    }
    f.values = dlai_call_zeros(c, n, sizeof *f.values);
    for (int i = 0; i < 2; i++)
        f.scales[i] = dlai_call_scratch(c, n, sizeof *f.scales[i]);
    return f;
}

void dlai_column_squares(call *c, region r, view v, double scale, double *sums) {
    block mine = view_local(v);
    dlai_block_fill(block_of_doubles(sums, v.cols.length), 0);
    for (int64_t j = 0; j < mine.cols; j++)
        sums[axis_global(v.cols, j)] =
            dlai_block_sum_squares(block_stored(region_local_column(r, v, mine, j)), scale);
    sum_across(c->comm, block_of_doubles(sums, v.cols.length));
}

void dlai_scale_by_power(call *c, region r, view v, int exponent) {
    for (int step; exponent != 0; exponent -= step) {
        step = (int)max64(-100, min64(100, exponent));
        view_scale(c, r, ldexp(1, step), v);
    }
}

/* A step that brings the largest entry to at least 1. It stays as high as products allow, so that small
 * eigenvalues stay clear of underflow; but a pencil's two matrices must be alike. */
static void normalize(schur_form *f, bool of_b) {
    call *c = f->c;
    view m = of_b ? f->b : f->a;
    double largest = call_runs(c) ? dlai_largest_part(c, region_all(), m) : 0;
    int exponent = largest > 0 ? ilogb(largest) : 0;
    if (exponent > 0 && !has_b(f))
        exponent = (int)max64(0, exponent - working_exponent(m.type));
    dlai_scale_by_power(c, region_all(), m, -exponent);
    f->exponents[of_b] += exponent;
    f->norms[of_b] = dlai_norm(c, DLA_NORM_FROBENIUS, GENERAL, m);
}

void dlai_schur_load(schur_form *f, view a, view b) {
    dlai_subgrid_connect(f->c, f->a.grid);
    if (f->z.grid)
        dlai_subgrid_connect(f->c, f->z.grid);
    f->is_scaled = false;
    for (int of_b = 0; of_b <= has_b(f); of_b++) {
        view_copy(f->c, of_b ? b : a, of_b ? f->b : f->a);
        f->exponents[of_b] = 0;
        normalize(f, of_b);
        f->given_norms[of_b] = ldexpl(f->norms[of_b], f->exponents[of_b]);
    }
}

void dlai_schur_store(const schur_form *f, bool of_b, view to) {
    view_copy(f->c, of_b ? f->b : f->a, to);
    dlai_scale_by_power(f->c, region_all(), to, f->exponents[of_b]);
}

bool dlai_schur_values(const schur_form *f, const int32_t *order, dla_scalar *alphas, double *betas) {
    for (int64_t i = 0; i < f->n; i++) {
        eigenvalue v = f->values[order ? order[i] : i];
        dla_scalar alpha =
            make_scalar(ldexp(creal(v.alpha), f->exponents[0]), ldexp(cimag(v.alpha), f->exponents[0]));
        double beta = ldexp(v.beta, f->exponents[1]);
        if (!scalar_is_finite(alpha) || !isfinite(beta))
            return dlai_fail(&f->c->failure, DLA_ERR_RANGE, "an eigenvalue overflows; scale the matrix down");
        if (alphas)
            alphas[i] = alpha;
        if (betas)
            betas[i] = beta;
    }
    return true;
}

int64_t dlai_zero_pairs(const schur_form *f) {
    double level = 64 * unit_roundoff(f->a.type);
    int64_t count = 0;
    for (int64_t i = 0; i < f->n && has_b(f); i++)
        count += scalar_size(f->values[i].alpha) <= level * f->norms[0] &&
                 f->values[i].beta <= level * f->norms[1];
    return count;
}

bool dlai_check_regular(const schur_form *f) {
    int64_t count = dlai_zero_pairs(f);
    return count == 0 ||
           dlai_fail(&f->c->failure, DLA_ERR_SINGULAR,
                     "the pencil is singular: %" PRId64 " of its pairs (alpha, beta) are 0 / 0 to rounding",
                     count);
}

typedef struct stages {
    schur_form *f;
    view a, b;
    bool scaling;
    int32_t *order;
    span rows; /* that the permutation has left */
} stages;

/* A step. */
static double least_column(call *c, view a) {
    RELEASE_ON_RETURN(c);
    double *squares = dlai_call_scratch(c, a.cols.length, sizeof *squares), least = INFINITY;
    if (call_prepares(c))
        return 0;
    dlai_column_squares(c, region_all(), a, 1, squares);
    for (int64_t j = 0; j < a.cols.length; j++)
        least = fmin(least, squares[j]);
    return sqrt(least);
}

/* A step. */
static void load_balanced(stages *s) {
    schur_form *f = s->f;
    dlai_schur_load(f, s->a, s->b);
    if (s->scaling)
        dlai_balance_by_scaling(f, s->a, s->b);
    for (int of_b = 0; of_b <= has_b(f) && f->is_scaled; of_b++)
        normalize(f, of_b);
    s->rows = has_b(f) ? (span){0, f->n} : dlai_balance_by_permuting(f, s->order);
    view rest = call_runs(f->c) ? view_spans(f->a, s->rows, s->rows) : f->a;
    f->noise = 2 * unit_roundoff(rest.type) * dlai_norm(f->c, DLA_NORM_FROBENIUS, GENERAL, rest);
    if (!has_b(f) && f->parts == FORM_AND_VECTORS)
        f->least_column = least_column(f->c, f->a);
}

/* A step. LAPACK does not look for B's null space, and so would make some infinite eigenvalues finite. */
static bool suits_lapack(const schur_form *f) {
    return lapack_serves_stage(f->c, f->a, (demands){.indexed = f->a.ld * f->n}) &&
           !(has_b(f) && dlai_b_may_be_singular(f));
}

/* A step, which returns whether LAPACK has made the form. If not, it has spoilt the matrices. */
static bool try_lapack(schur_form *f) {
    call *c = f->c;
    RELEASE_ON_RETURN(c);
    lapack_routine routine = has_b(f) ? LAPACK_GGES3 : LAPACK_GEES;
    block work = workspace_scratch(c, routine, f->a);
    if (call_prepares(c))
        return false;
    local_pencil p = {view_local(f->a), .z = f->z.grid ? view_local(f->z) : (block){0}};
    if (has_b(f)) {
        p.b = view_local(f->b);
        p.q = f->q.grid ? view_local(f->q) : (block){0};
    }
    bool converged = f->a.rows.me >= 0 && dlai_block_gees(p, f->values, work);
    dlai_tell_idle_ranks(c, f->a.grid, RECORD(converged));
    dlai_tell_idle_ranks(c, f->a.grid, block_of_records(f->values, f->n, sizeof *f->values));
    return converged;
}

/* A step. */
static bool reduce_matrix(const stages *s) {
    schur_form *f = s->f;
    call *c = f->c;
    RELEASE_ON_RETURN(c);
    span after = {s->rows.start + 1, s->rows.end};
    block tau = block_scratch(c, f->a.type, max64(0, span_length(after)), 1);
    if (call_runs(c) && dlai_largest_part(c, below_hessenberg(), f->a) == 0)
        return true;
    if (!dlai_hessenberg(c, f->a, s->rows, tau))
        return false;
    if (f->z.grid && tau.rows > 0) {
        stretch outer = dlai_freeze_stage();
        dlai_form_q(c, view_spans(f->a, after, s->rows), tau, view_spans(f->z, after, after));
        dlai_thaw_stage(outer);
    }
    view_fill(c, below_hessenberg(), f->a, 0);
    return !c->agreed;
}

static void by_windows(stages *s, double share) {
    schur_form *f = s->f;
    call *c = f->c;
    while (dlai_next_pass(c)) {
        view vectors[] = {f->z, f->q};
        for (int i = 0; i < 2 && vectors[i].grid; i++)
            dlai_set_identity(c, vectors[i]);
        if (call_begins_stage(c, 0.4 * share) && !has_b(f))
            reduce_matrix(s);
    }
    if (call_ok(c) && has_b(f))
        dlai_hessenberg_triangular(f);
    while (dlai_next_pass(c))
        if (call_begins_stage(c, 0.6 * share / (1 - 0.4 * share)))
            dlai_schur_iterate(f);
}

bool dlai_schur_compute(schur_form *f, view a, view b, bool scaling, double share) {
    call *c = f->c;
    RELEASE_ON_RETURN(c);
    stages s = {f, a, b, scaling, .order = dlai_call_scratch(c, f->n, sizeof *s.order)};
    bool solved = false;
    while (dlai_next_pass(c)) {
        if (!call_begins_stage(c, 0))
            continue;
        load_balanced(&s);
        if (!suits_lapack(f))
            continue;
        solved = try_lapack(f);
        if (!solved)
            load_balanced(&s);
    }
    if (solved)
        dlai_next_stage(share);
    else if (call_ok(c))
        by_windows(&s, share);
    while (f->z.grid && span_length(s.rows) < f->n && dlai_next_pass(c))
        dlai_permute_rows(c, s.order, true, f->z);
    return call_ok(c);
}
