/* Least squares subject to C X = D, by the null-space method. With the columns scaled by S, and
 * (C S)^H P = Q R, the unknowns Y = Q^H S^-1 X fall into Y1, which the constraints settle, and Y2:
 *
 *     R11^H Y1 = P^T D,   min |(A S Q)2 Y2 - (B - (A S Q)1 Y1)|.
 */
#include "ops/blas/blas.h"
#include "ops/factor/condition.h"
#include "ops/factor/fronts.h"
#include "ops/linsolve/restated.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/scan.h"

typedef struct null_space {
    linear_system *s;
    const restated *p;
    const double *scales; /* S */
    dla_factors *f;
    view a, b, d, y;
    double *numbers;   /* one for each of A's rows, and two for C's or X's longest side */
    double *row_sizes; /* of A S */
    double condition;  /* of R11 */
    double largest,
        free_sizes[2]; /* the norms of A S's longest column, and of (A S Q)2's shortest and longest */
} null_space;

/* In place. The factors keep the storage, and are NULL if the call has failed before. */
static dla_factors *factor_pivoted(call *c, dla_matrix *a, double tolerance) {
    dla_factor_options options = {.tolerance = tolerance};
    dla_factors *f = call_ok(c) ? dlai_factors_allocate(c, a, DLA_QR_PIVOTED, &options) : NULL;
    factoring work = dlai_factoring(c, f, a);
    dlai_factor(c, &work);
    dlai_matrix_clear(a);
    return f;
}

/* Each constraint gets the size 1. */
static void factor_constraints(null_space *t) {
    call *c = t->s->c;
    view given = t->s->options.constraints->view, shape;
    dla_matrix copy = {0};
    if (dlai_matrix_describe(c, t->a.grid, given.type, given.cols.length, given.rows.length, NULL, &shape))
        dlai_matrix_allocate(c, &copy, shape);
    while (dlai_next_pass(c)) {
        view_copy(c, view_adjoint(given), copy.view);
        view_copy(c, t->s->options.constraint_values->view, t->d);
        for (int pass = 0; pass < 2 && call_runs(c); pass++) {
            weighting w = {pass ? t->scales : NULL, NULL};
            view_maxima(c, copy.view, w, NULL, t->numbers);
            for (int64_t i = 0; i < given.rows.length; i++)
                t->numbers[i] = scale_for(t->numbers[i]);
            dlai_weigh(copy.view, (weighting){w.rows, t->numbers}, false, copy.view);
            dlai_weigh(t->d, (weighting){t->numbers, NULL}, false, t->d);
        }
    }
    t->f = factor_pivoted(c, &copy, 4 * rounding_level(given.type, given.cols.length));
}

/* What is left of the constraints that depend on the others must be rounding errors. */
static void check_consistent(const null_space *t) {
    call *c = t->s->c;
    int64_t rank = t->f->rank, count = t->d.cols.length;
    double *left = t->numbers, *sizes = left + count;
    view_maxima(c, view_rows(t->d, rank, t->d.rows.length), (weighting){0}, NULL, left);
    view_maxima(c, view_rows(t->y, 0, rank), (weighting){0}, NULL, sizes);
    double level = 16 * t->f->options.tolerance * sqrt((double)(rank * t->y.rows.length));
    for (int64_t j = 0; j < count; j++)
        if (!(left[j] <= level * sizes[j]))
            dlai_fail(&c->failure, DLA_ERR_SINGULAR,
                      "the constraints contradict each other, to working precision");
}

static void measure_columns(const null_space *t, view a, double ends[2]) {
    int64_t n = a.cols.length;
    dlai_column_norms(t->s->c, region_all(), a, t->numbers, t->numbers + n);
    ends[0] = ends[1] = dlai_largest_of(t->numbers, n);
    for (int64_t j = 0; j < n; j++)
        ends[0] = fmin(ends[0], t->numbers[j]);
}

/* Of a row that the constraints settle, only rounding errors are left, which could outweigh the light rows.
 */
static void drop_settled_rows(const null_space *t, view free_part) {
    double *kept = t->numbers, level = 4 * rounding_level(t->a.type, t->a.cols.length);
    view_maxima(t->s->c, free_part, (weighting){0}, kept, NULL);
    for (int64_t i = 0; i < t->a.rows.length; i++)
        kept[i] = kept[i] > level * t->row_sizes[i];
    dlai_weigh(free_part, (weighting){kept, NULL}, false, free_part);
    dlai_weigh(t->b, (weighting){kept, NULL}, false, t->b);
}

/* A step that finds Y1, and the problem for Y2. */
static void reduce(null_space *t) {
    call *c = t->s->c;
    int64_t rank = t->f->rank, n = t->a.cols.length;
    view packed = t->f->matrix.view, r11 = view_part(packed, 0, 0, rank, rank), y1 = view_rows(t->y, 0, rank);
    dlai_permute_rows(c, t->f->pivots, false, t->d);
    view_copy(c, view_rows(t->d, 0, rank), y1);
    dlai_trsm(c, LOWER, view_adjoint(r11), y1);
    dlai_gemm(c, -1, view_adjoint(view_part(packed, 0, rank, rank, packed.cols.length - rank)), y1, 1,
              view_rows(t->d, rank, t->d.rows.length));
    double norm = dlai_norm(c, DLA_NORM_INF, (structure){STRUCTURE_TRIANGULAR, UPPER}, r11);
    const dla_factors factor = upper_triangle_as_factors(r11);
    t->condition =
        1 / dlai_estimate_rcond(c, dlai_invertible(&factor), DLA_NORM_INF, call_runs(c) ? norm : 1);
    dlai_copy_weighted(c, t->p, t->p->a, t->a);
    dlai_copy_weighted(c, t->p, t->p->b, t->b);
    if (call_runs(c)) {
        dlai_weigh(t->a, (weighting){NULL, t->scales}, false, t->a);
        measure_columns(t, t->a, t->free_sizes);
        t->largest = t->free_sizes[1];
        view_maxima(c, t->a, (weighting){0}, t->row_sizes, NULL);
    }
    dlai_reflect(c, DLA_TRANS, packed, block_rows(t->f->scalars, 0, rank), view_transpose(t->a));
    dlai_gemm(c, -1, view_cols(t->a, 0, rank), y1, 1, t->b);
    if (dlai_agree_on_range(c, "the solution", region_all(), y1) &&
        dlai_agree_on_range(c, "the solution", region_all(), t->b) && call_runs(c)) {
        drop_settled_rows(t, view_cols(t->a, rank, n));
        measure_columns(t, view_cols(t->a, rank, n), t->free_sizes);
        check_consistent(t);
        dlai_call_agree(c);
    }
}

/* The free columns carry the rounding errors of A's longest, so the rank must end at those. Unpivoted QR can
 * judge that only if their lengths are alike. */
static restated free_problem(const null_space *t) {
    restated p = {view_cols(t->a, t->f->rank, t->a.cols.length), t->b, .options = t->p->options};
    p.damping = t->p->damping > 0 && t->a.cols.length > 0 ? t->p->damping * t->scales[0] : 0;
    if (p.damping > 0 || p.options.has_tolerance || p.options.tolerance > 0)
        return p;
    bool alike = 16 * t->free_sizes[0] > t->free_sizes[1] && p.a.rows.length >= p.a.cols.length;
    double noise = 4 * rounding_level(p.a.type, t->a.cols.length) * t->largest;
    p.options.method = alike ? p.options.method : DLA_QR_PIVOTED;
    p.options.tolerance = fmin(1, ratio(noise, t->free_sizes[!alike]));
    return p;
}

/* The rank of the free columns once all rows have the same size. */
static int64_t rank_by_level_rows(const null_space *t, view a) {
    call *c = t->s->c;
    int64_t m = a.rows.length;
    dla_matrix level = {0};
    dlai_matrix_allocate_like(c, &level, a, a.type);
    double ends[2] = {0};
    if (dlai_call_agree(c)) {
        for (int64_t i = 0; i < m; i++)
            t->numbers[i] = scale_for(t->row_sizes[i]);
        dlai_weigh(a, (weighting){t->numbers, NULL}, false, level.view);
        measure_columns(t, level.view, ends);
    }
    double noise = 4 * rounding_level(a.type, t->a.cols.length) * sqrt((double)m);
    dla_factors *f = factor_pivoted(c, &level, fmin(1, ratio(noise, ends[1])));
    int64_t rank = call_ok(c) ? f->rank : 0;
    dla_factors_destroy(f);
    return rank;
}

/* A tolerance can take light rows for a heavy one's rounding errors. The plain solver tells them apart. */
static void solve_free(const null_space *t, const restated *p) {
    linear_system *s = t->s;
    call *c = s->c;
    view y2 = view_rows(t->y, t->f->rank, t->y.rows.length);
    dlai_solve_damped(s, p, y2);
    bool singular = c->failure.status == DLA_ERR_SINGULAR;
    if (p->options.tolerance == t->p->options.tolerance ||
        !(singular || (call_ok(c) && s->report.rank < diagonal_length(p->a))))
        return;
    call_forget_failure(c);
    int64_t rank = rank_by_level_rows(t, p->a);
    if (!call_ok(c) || (!singular && rank <= s->report.rank))
        return;
    dlai_solve_damped(s, &(restated){p->a, p->b, .options = t->p->options}, y2);
    if (s->report.rank != rank)
        s->report.forward_error = INFINITY;
}

/* Y2's own bound is for columns that are off by a few u of their own length. They are off by that of the
 * longest, and the null space by u times the constraints' condition. */
static void bound_error(const null_space *t, view x, double damping) {
    call *c = t->s->c;
    dla_report *report = &t->s->report;
    int64_t n = x.rows.length, rank = t->f->rank;
    double level = rounding_level(x.type, n), of_y = level * t->condition;
    if (report->rank > 0) {
        double shortest = hypot(fmax(t->free_sizes[0], level * t->largest), damping);
        double share = dlai_size_ratio(c, view_rows(t->y, rank, n), t->y);
        of_y += (1 + t->condition) * fmax(1, t->largest / shortest) *
                ((share > 0 ? share * report->forward_error : 0) + level / report->rcond);
    }
    double bound = of_y * sqrt((double)n) * dlai_largest_of(t->scales, n) * dlai_size_ratio(c, t->y, x);
    report->forward_error = isnan(bound) ? INFINITY : bound;
    report->rank += rank;
}

static void solve_scaled(linear_system *s, const restated *p, const double *scales, view x) {
    call *c = s->c;
    RELEASE_ON_RETURN(c);
    int64_t m = p->a.rows.length, n = x.rows.length, count = x.cols.length;
    int64_t constraints = s->options.constraints->view.rows.length;
    null_space t = {s, p, scales, .a = view_scratch_on(c, x.grid, x.type, m, n)};
    t.b = view_scratch_on(c, x.grid, x.type, m, count);
    t.d = view_scratch_on(c, x.grid, x.type, constraints, count);
    t.y = view_scratch_on(c, x.grid, x.type, n, count);
    t.numbers = dlai_call_scratch(c, max64(m, 2 * max64(max64(n, count), constraints)), sizeof(double));
    t.row_sizes = dlai_call_scratch(c, m, sizeof(double));
    factor_constraints(&t);
    while (dlai_next_pass(c))
        reduce(&t);
    restated rest = call_ok(c) ? free_problem(&t) : *p;
    if (call_ok(c))
        solve_free(&t, &rest);
    while (dlai_next_pass(c)) {
        view_copy(c, t.y, x);
        dlai_reflect(c, DLA_NO_TRANS, t.f->matrix.view, block_rows(t.f->scalars, 0, t.f->rank), x);
        if (call_runs(c))
            dlai_weigh(x, (weighting){scales, NULL}, false, x);
        dlai_agree_on_range(c, "the solution", region_all(), x);
    }
    if (call_ok(c))
        bound_error(&t, x, rest.damping);
    dla_factors_destroy(t.f);
}

/* Columns of unlike units would drown in each other's rounding errors, so they are scaled apart. That changes
 * which solution is the shortest, and may make the constraints ill-conditioned; then one scale serves all,
 * and the smaller bound wins. */
void dlai_solve_constrained(linear_system *s, const restated *p, view x) {
    call *c = s->c;
    int64_t n = x.rows.length;
    double *sizes = dlai_call_scratch(c, 2 * n, sizeof *sizes);
    view results[2];
    for (int i = 0; i < 2; i++)
        results[i] = view_scratch_on(c, p->a.grid, x.type, n, x.cols.length);
    if (!dlai_call_agree(c))
        return;
    view_maxima(c, p->a, (weighting){0}, NULL, sizes);
    s->wanted.x = results[0];
    const double *apart =
        p->damping > 0 || s->options.no_equilibration ? NULL : dlai_scales_if_needed(s, sizes, n, sizes + n);
    if (apart)
        solve_scaled(s, p, apart, results[0]);
    dla_report first = s->report;
    bool stands = apart && call_ok(c) && first.rank == n,
         settled = stands && first.forward_error < sqrt(unit_roundoff(x.type));
    if (!settled && (call_ok(c) || is_numerical_failure(c->failure.status))) {
        call_forget_failure(c);
        dlai_block_fill(block_of_doubles(sizes, n), scale_for(dlai_largest_of(sizes, n)));
        solve_scaled(s, p, sizes, results[1]);
        stands = stands && (call_ok(c) ? s->report.rank < n || first.forward_error <= s->report.forward_error
                                       : is_numerical_failure(c->failure.status));
    }
    if (stands) {
        call_forget_failure(c);
        s->report = first;
        s->report.equilibrated = true;
    }
    if (call_ok(c)) {
        dlai_note_write(view_local(x));
        view_copy(c, results[!stands], x);
    }
}
