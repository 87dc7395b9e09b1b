/* One attempt at a square system: factor, refine, and bound the error.
 *
 * The backward error is measured row by row, against the smaller of two bounds on R |A| |x|: that from |x|,
 * and that from |C^-1 x|. So it is never below the normwise one, yet needs no pass over |A| per step. */
#include "core/kernels.h"
#include "ops/factor/condition.h"
#include "ops/linsolve/system.h"

enum { MOST_STEPS = 5, MOST_MIXED_STEPS = 30, STABILITY_MARGIN = 30, PROBE_MARGIN = 10000 };

typedef struct attempt {
    linear_system *s;
    bool mixed;
    refiner wanted, probe;
    estimator estimator;
    double *sums[2]; /* of the rows of R |A| C and of R |A| */
    double *weights; /* by row */
} attempt;

static double worst_ratio(const refiner *r, const double *parts, const double *wholes, double factor) {
    double worst = 0;
    for (int64_t j = 0; j < r->residual.cols.length; j++)
        worst = fmax(worst, ratio(ratio(parts[j], factor), wholes[j]));
    return worst;
}

static double backward_error(const attempt *t, const refiner *r) {
    double worst = 0;
    dlai_refiner_measure(r);
    for (int bound = 0; bound < (t->s->scales.cols ? 2 : 1); bound++) {
        for (int64_t i = 0; i < r->residual.rows.length; i++)
            t->weights[i] = fmin(1 / t->sums[bound][i], dlai_kernels(DLA_F64)->largest);
        dlai_maxima(t->s->c, r->residual, (weighting){t->weights, NULL}, NULL, r->spare);
        worst = fmax(worst, worst_ratio(r, r->spare, bound ? r->x_sizes : r->scaled_x_sizes, 1));
    }
    return fmin(1, worst);
}

/* Returns the backward error, and counts the corrections. */
static double refine(const attempt *t, const refiner *r, double goal, int64_t *steps) {
    int64_t most = t->mixed ? MOST_MIXED_STEPS : t->s->options.no_refinement ? 0 : MOST_STEPS;
    dlai_refiner_start(r);
    for (double previous = 1;; ++*steps) {
        double error = backward_error(t, r);
        if (error <= goal || error > previous / 2 || *steps == most)
            return error;
        previous = error;
        dlai_refiner_correct(r);
    }
}

/* Refinement can converge for a singular matrix, whose factors in single precision look merely
 * ill-conditioned. For a random right-hand side, the backward error then stalls near their rcond. */
static bool converges_for_any(const attempt *t, double rcond) {
    const refiner *r = &t->probe;
    block b = view_local(r->columns.b);
    if (!block_is_empty(b))
        dlai_kernels(b.type)->entries->fill_random(b, 0, t->s->c->comm.rank, 1);
    double goal = rounding_level(b.type, r->residual.rows.length);
    return rcond >= PROBE_MARGIN * goal && refine(t, r, goal, &(int64_t){0}) <= goal;
}

/* LAPACK's bound |A^-1| (|r| + rounding |A| |x|) / |x|, with the largest weight of any column in each row. */
static double forward_error(const attempt *t) {
    const linear_system *s = t->s;
    const refiner *r = &t->wanted;
    int64_t n = s->a.rows.length;
    if (s->report.backward_error == 1)
        return INFINITY;
    for (int64_t j = 0; j < r->residual.cols.length; j++)
        r->spare[j] = fmin(1 / r->x_sizes[j], dlai_kernels(DLA_F64)->largest);
    dlai_maxima(s->c, r->residual, (weighting){NULL, r->spare}, t->weights, NULL);
    double stretch = worst_ratio(r, r->scaled_x_sizes, r->x_sizes, 1);
    for (int64_t i = 0; i < n; i++)
        t->weights[i] +=
            rounding_level(s->a.type, row_terms(s)) * fmin(t->sums[0][i] * stretch, t->sums[1][i]);
    return dlai_estimate_inverse(&t->estimator, DLA_NORM_INF, s->norm, s->scales.cols, t->weights);
}

static bool is_acceptable(const attempt *t) {
    const linear_system *s = t->s;
    const refiner *r = &t->wanted;
    int64_t n = s->a.rows.length;
    if (t->mixed)
        return s->report.backward_error <= rounding_level(s->a.type, row_terms(s));
    double normwise = worst_ratio(r, r->residual_sizes, r->scaled_x_sizes, s->norm);
    return normwise <= STABILITY_MARGIN * (double)n * unit_roundoff(s->a.type);
}

static void solve(const attempt *t) {
    linear_system *s = t->s;
    dla_report *report = &s->report;
    s->storage->row_sums(s, s->scales, t->sums[0], t->sums[1]);
    s->norm = dlai_largest_of(t->sums[0], s->a.rows.length);
    report->backward_error = refine(t, &t->wanted, unit_roundoff(s->a.type), &report->refinements);
    s->solved = !t->mixed;
    bool acceptable = is_acceptable(t);
    if (!s->options.no_estimates && (acceptable || !t->mixed)) {
        report->rcond = dlai_estimate_rcond(&t->estimator, DLA_NORM_INF, s->norm);
        if (t->mixed && report->rcond < sqrt(unit_roundoff(report->precision)))
            acceptable = converges_for_any(t, report->rcond);
        report->forward_error = forward_error(t);
    }
    s->solved = s->solved || acceptable;
    if (!acceptable)
        dlai_fail(&s->c->failure, DLA_ERR_NO_CONVERGENCE, "refinement leaves a backward error of %.1e",
                  report->backward_error);
    dlai_judge_condition(s);
}

static attempt prepare(linear_system *s, const dla_factors *f) {
    call *c = s->c;
    int64_t n = s->a.rows.length;
    attempt t = {.s = s, .mixed = f->matrix.view.type != s->a.type};
    t.wanted = dlai_refiner_prepare(s, s->wanted, f, DLA_NO_TRANS);
    if (!s->options.no_estimates)
        t.estimator = dlai_estimator_prepare(c, f);
    if (!s->options.no_estimates && t.mixed) {
        columns probe = {.b = dlai_default_scratch(c, s->a.grid, s->a.type, n, 1)};
        probe.x = dlai_default_scratch(c, s->a.grid, s->a.type, n, 1);
        t.probe = dlai_refiner_prepare(s, probe, f, DLA_NO_TRANS);
    }
    for (int i = 0; i < 2; i++)
        t.sums[i] = dlai_call_scratch(c, n, sizeof(double));
    t.weights = dlai_call_scratch(c, n, sizeof(double));
    return t;
}

void dlai_solve_square(linear_system *s, dla_method method, dla_type precision) {
    dla_matrix copy = {0};
    s->storage->load(s, s->scales, precision, &copy);
    dla_factors *f = dlai_factor_copy(s, &copy, method);
    if (f && dlai_check_full_rank(s->c, f)) {
        attempt t = prepare(s, f);
        if (dlai_call_agree(s->c))
            solve(&t);
    }
    dla_factors_destroy(f);
    dlai_matrix_clear(&copy);
}
