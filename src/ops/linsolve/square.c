/* One attempt at a square system: factor, refine, and bound the error.
 *
 * The backward error is measured row by row, against the smaller of two bounds on R |A| |x|: that from |x|,
 * and that from |C^-1 x|. Refinement and the forward error also use R |A| |x| itself, for one x that envelops
 * all columns, so that it takes one pass over A for any number of them. */
#include "dist/handles/device.h"
#include "dist/handles/residence.h"
#include "ops/factor/fronts.h"
#include "ops/linsolve/rough.h"
#include "ops/shared/scan.h"

enum { MOST_STEPS = 5, MOST_ROUGH_STEPS = 30, STABILITY_MARGIN = 30, LEAST_GAIN = 16 };

typedef struct attempt {
    linear_system *s;
    rough_inverse *rough; /* NULL if the factors are those of R A C in the working precision */
    invertible inverse;
    refiner wanted, probe;
    const dla_factors *f;
    double *sums[2];         /* of the rows of R |A| C and of R |A| */
    double *terms;           /* R |A| times the envelope */
    double *weights, *spare; /* by row */
    double *shares;          /* by column: the envelope is at least |x| times this, and at most C */
    double stretch;          /* 1 / (|x| share) */
} attempt;

/* Where factors come from. */
typedef enum origin { EXACT, FROM_SINGLE, GIVEN } origin;

typedef struct errors {
    double by_row;   /* the backward error */
    double by_terms; /* the residual against `terms` */
} errors;

static double worst_ratio(const refiner *r, const double *parts, const double *wholes, double factor) {
    double worst = 0;
    for (int64_t j = 0; j < r->residual.cols.length; j++)
        worst = fmax(worst, ratio(ratio(parts[j], factor), wholes[j]));
    return worst;
}

static double share_of(const attempt *t, int64_t col) {
    return fmin(1 / (t->wanted.x_sizes[col] * t->stretch), type_largest(DLA_F64));
}

/* The first solution may be off by far more than its size, in an unknown whose column is tiny. */
static bool has_changed_size(const attempt *t) {
    for (int64_t j = 0; j < t->wanted.residual.cols.length; j++)
        if (fabs(share_of(t, j) - t->shares[j]) > t->shares[j] / 16)
            return true;
    return false;
}

static void find_terms(attempt *t) {
    const linear_system *s = t->s;
    const refiner *r = &t->wanted;
    t->stretch = worst_ratio(r, r->scaled_x_sizes, r->x_sizes, 1);
    for (int64_t j = 0; j < r->residual.cols.length; j++)
        t->shares[j] = share_of(t, j);
    view_maxima(s->c, r->columns.x, (weighting){NULL, t->shares}, t->weights, NULL);
    tally_matrix(s, TALLY_ROW_SUMS, (weighting){s->scales.rows, t->weights}, t->terms, t->sums[1]);
}

static double backward_error(const attempt *t, const refiner *r) {
    double worst = 0;
    for (int bound = 0; bound < (t->s->scales.cols ? 2 : 1); bound++) {
        for (int64_t i = 0, n = held_count(t->s); i < n; i++)
            t->weights[i] = fmin(1 / t->sums[bound][i], type_largest(DLA_F64));
        view_maxima(t->s->c, r->residual, (weighting){t->weights, NULL}, NULL, r->spare);
        worst = fmax(worst, worst_ratio(r, r->spare, bound ? r->x_sizes : r->scaled_x_sizes, 1));
    }
    return fmin(1, worst);
}

/* Leaves the residual's envelope in the weights. */
static errors measure(const attempt *t) {
    const refiner *r = &t->wanted;
    errors e = {backward_error(t, r), 0};
    view_maxima(t->s->c, r->residual, (weighting){NULL, t->shares}, t->weights, NULL);
    for (int64_t i = 0, n = held_count(t->s); i < n; i++)
        e.by_terms = fmax(e.by_terms, fmin(1, ratio(t->weights[i], t->terms[i])));
    e.by_terms = largest_of_all(holders(t->s), e.by_terms);
    return e;
}

static bool is_improving(double error, double previous, double goal) {
    return error > goal && error <= previous / 2;
}

static double goal_of(const attempt *t) {
    return rounding_level(t->s->a.type, row_terms(t->s));
}

/* A solve in single precision is off by u / rcond, and differently each time. */
static bool starts_gmres(const attempt *t) {
    const linear_system *s = t->s;
    rough_inverse *r = t->rough;
    if (r->may_iterate && type_is_single(t->f->matrix.view.type) && !type_is_single(s->a.type) &&
        storage_of(&t->f->matrix)->factors_in_place)
        r->needs_wider = dlai_estimate_rcond(s->c, t->inverse, DLA_NORM_INF, s->norm) <
                         LEAST_GAIN * unit_roundoff(DLA_F32);
    return r->iterates = r->may_iterate && !r->needs_wider;
}

/* GMRES takes over from steps that gain too little. It aims at u, and does not polish what it gets. */
static bool is_worth_a_step(const attempt *t, errors e, errors previous) {
    const rough_inverse *r = t->rough;
    double u = unit_roundoff(t->s->a.type), goal = r && r->iterates ? goal_of(t) : u;
    if (r && !r->iterates && e.by_row > goal_of(t) && e.by_row * LEAST_GAIN > previous.by_row &&
        (starts_gmres(t) || r->needs_wider))
        return r->iterates;
    return e.by_row < 1 && (is_improving(e.by_row, previous.by_row, goal) ||
                            is_improving(e.by_terms, previous.by_terms, 4 * goal));
}

static void correct(const attempt *t, const refiner *r, double error) {
    double u = unit_roundoff(r->residual.type);
    if (t->rough)
        t->rough->reduction = fmax(100 * u, fmin(0.1, u / error));
    dlai_refiner_correct(r);
    dlai_refiner_measure(r);
}

/* The residual's own rounding keeps the error by terms a little above u. Zeros in x can keep it at 1. */
static errors refine(attempt *t) {
    const refiner *r = &t->wanted;
    int64_t most = t->rough ? MOST_ROUGH_STEPS : t->s->options.no_refinement ? 0 : MOST_STEPS;
    for (errors previous = {1, 2};; t->s->report.refinements++) {
        errors e = measure(t);
        if (!is_worth_a_step(t, e, previous) || t->s->report.refinements == most)
            return e;
        previous = e;
        correct(t, r, fmax(e.by_row, e.by_terms / 4));
        if (e.by_terms > 0.01 || has_changed_size(t)) /* the envelope may have changed */
            find_terms(t);
    }
}

/* Refinement can converge for a singular matrix, whose rough factors look regular. A random right-hand side
 * has a part of about 1 in every direction, so a far smaller residual shows that none has been missed. */
static bool converges_for_any(const attempt *t) {
    const linear_system *s = t->s;
    const refiner *r = &t->probe;
    dlai_fill_random(AS_MATRIX(r->columns.b), 1);
    for (int64_t i = 0, n = held_count(s); i < n && s->scales.rows; i++)
        t->weights[i] = 1 / s->scales.rows[i];
    dlai_weigh(r->columns.b, (weighting){s->scales.rows ? t->weights : NULL, NULL}, false, r->columns.b);
    double root = sqrt((double)s->a.rows.length), sure = 1e-4;
    t->rough->k.iterations = 0;
    t->rough->reduction = sure / root / root;
    dlai_refiner_start(r);
    for (double previous = 1;;) {
        double error = backward_error(t, r), left = ratio(r->residual_sizes[0], r->first_sizes[0]) * root;
        if (left <= sure || !is_improving(error, previous, goal_of(t)))
            return left <= sure || (error <= goal_of(t) && left <= 0.1);
        previous = error;
        correct(t, r, error);
    }
}

/* Whether estimates can go through the rough factors, with GMRES if they need it. Without it,
 * single-precision factors that are far from singular speak for A. */
static bool speaks_for_matrix(const attempt *t) {
    linear_system *s = t->s;
    rough_inverse *r = t->rough;
    if (!r->iterates) {
        s->report.rcond = dlai_estimate_rcond(s->c, t->inverse, DLA_NORM_INF, s->norm);
        if ((!r->given && s->report.rcond >= sqrt(unit_roundoff(DLA_F32))) || converges_for_any(t))
            return true;
    }
    if (!(r->iterates || starts_gmres(t)) || !converges_for_any(t))
        return false;
    r->fell_short = false;
    r->reduction = 0.03 / sqrt((double)s->a.rows.length);
    s->report.rcond = fmin(dlai_estimate_rcond(s->c, t->inverse, DLA_NORM_INF, s->norm),
                           ratio(t->probe.first_sizes[0], s->norm * t->probe.scaled_x_sizes[0]));
    /* The bound's vectors may be all but orthogonal to the direction that matters. */
    r->reduction = fmin(r->reduction, fmax(s->report.rcond, unit_roundoff(s->a.type)));
    return !r->fell_short;
}

/* Whether new factors might give a far better result. */
static bool is_doubtful(const attempt *t) {
    const linear_system *s = t->s;
    return t->rough->fell_short || isinf(s->report.forward_error) ||
           (t->rough->given && s->unsettled && s->report.forward_error > sqrt(unit_roundoff(s->a.type)));
}

/* LAPACK's bound |A^-1| (|r| + rounding |A| |x|) / |x|, with the largest weight of any column in each row. */
static double forward_error(const attempt *t) {
    const linear_system *s = t->s;
    const refiner *r = &t->wanted;
    if (s->report.backward_error == 1)
        return INFINITY;
    view_maxima(s->c, r->residual, (weighting){NULL, t->shares}, t->weights, NULL);
    double rounding = rounding_bound(s->a.type, row_terms(s));
    for (int64_t i = 0, n = held_count(s); i < n; i++)
        t->weights[i] += rounding * t->terms[i];
    double underflow = 0;
    for (int64_t j = 0; j < r->residual.cols.length; j++)
        underflow = fmax(underflow, dlai_refiner_underflow(r, j));
    /* Both factors are of C's size, but inverse. */
    double *left = t->sums[1];
    for (int64_t i = 0, n = held_count(s); i < n; i++)
        left[i] = (s->scales.cols ? s->scales.cols[i] : 1) * t->stretch;
    return underflow + dlai_estimate_inverse(s->c, t->inverse, DLA_NORM_INF, s->norm, left, t->weights);
}

/* Single precision flushes the entries of B that lie too far below its largest, and the backward error does
 * not see that: their equations are left with a residual as large as their terms. */
static bool ignores_an_equation(const attempt *t) {
    const linear_system *s = t->s;
    const refiner *r = &t->wanted;
    view_maxima(s->c, r->columns.b, (weighting){0}, t->weights, NULL);
    view_maxima(s->c, r->residual, (weighting){0}, t->spare, NULL);
    double unit = dlai_largest_of(r->x_sizes, r->residual.cols.length) * t->stretch;
    bool ignored = false;
    for (int64_t i = 0, n = held_count(s); i < n && !ignored; i++)
        ignored = t->weights[i] > 0 && 2 * t->spare[i] > t->terms[i] * unit;
    return holds_on_any_rank(holders(s), ignored);
}

static bool is_acceptable(const attempt *t) {
    const linear_system *s = t->s;
    const refiner *r = &t->wanted;
    int64_t n = s->a.rows.length;
    if (t->rough)
        return s->report.backward_error <= goal_of(t) && !ignores_an_equation(t);
    double normwise = worst_ratio(r, r->residual_sizes, r->scaled_x_sizes, s->norm);
    return normwise <= STABILITY_MARGIN * (double)n * unit_roundoff(s->a.type);
}

static void solve(attempt *t) {
    linear_system *s = t->s;
    dla_report *report = &s->report;
    dlai_refiner_start(&t->wanted);
    if (s->scales.cols)
        tally_matrix(s, TALLY_ROW_SUMS, s->scales, t->sums[0], t->sums[1]);
    find_terms(t);
    s->norm = largest_held(s, t->sums[0]);
    errors e = refine(t);
    report->backward_error = e.by_row;
    s->unsettled = e.by_terms > STABILITY_MARGIN * rounding_bound(s->a.type, row_terms(s));
    report->iterations = t->rough ? t->rough->k.iterations : 0;
    bool acceptable = is_acceptable(t), estimates = !s->options.no_estimates;
    if (estimates && t->rough)
        estimates = acceptable = acceptable && speaks_for_matrix(t);
    else if (estimates)
        report->rcond = dlai_estimate_rcond(s->c, t->inverse, DLA_NORM_INF, s->norm);
    if (estimates) {
        report->forward_error = forward_error(t);
        acceptable = acceptable && !(t->rough && is_doubtful(t));
    }
    s->solved = !t->rough || acceptable;
    if (!acceptable)
        dlai_fail(&s->c->failure, DLA_ERR_NO_CONVERGENCE, "refinement leaves a backward error of %.1e",
                  report->backward_error);
    dlai_judge_condition(s);
    if (!t->rough && may_rescale(s) && (s->unsettled || !call_ok(s->c)))
        dlai_suggest_scales(s, t->f, (double *[]){t->terms, t->weights});
}

static attempt plan(linear_system *s, const dla_factors *f, origin made, rough_inverse *room) {
    call *c = s->c;
    int64_t n = held_count(s);
    attempt t = {.s = s, .inverse = dlai_invertible(f), .f = f};
    t.wanted = dlai_refiner_plan(s, s->wanted, f, NULL);
    if (made != EXACT) {
        t.rough = t.wanted.rough = room;
        dlai_rough_plan(room, s, f, made == GIVEN, s->wanted.b.cols.length);
        t.inverse = dlai_rough_invertible(room);
    }
    if (!s->options.no_estimates && t.rough) {
        columns probe = dlai_columns_plan(s, vectors_scratch(s, s->a.type, s->a.rows.length, 1));
        t.probe = dlai_refiner_plan(s, probe, f, NULL);
        t.probe.rough = room;
    }
    t.sums[1] = dlai_call_scratch(c, n, sizeof(double));
    t.sums[0] = s->scales.cols ? dlai_call_scratch(c, n, sizeof(double)) : t.sums[1];
    t.terms = dlai_call_scratch(c, n, sizeof(double));
    t.weights = dlai_call_scratch(c, n, sizeof(double));
    t.spare = dlai_call_scratch(c, t.rough ? n : 0, sizeof(double));
    t.shares = dlai_call_scratch(c, s->wanted.b.cols.length, sizeof(double));
    return t;
}

/* The steps that solve() may take. */
static void prepare(const attempt *t) {
    const linear_system *s = t->s;
    dlai_refiner_prepare(&t->wanted);
    if (t->rough || !s->options.no_estimates)
        dlai_estimate_rcond(s->c, t->inverse, DLA_NORM_INF, 1);
    if (s->options.no_estimates)
        return;
    if (t->rough)
        dlai_refiner_prepare(&t->probe);
    else
        dlai_suggest_scales(s, t->f, NULL);
}

static bool works_on_gpus(dla_method method) {
    return method == DLA_LU || method == DLA_CHOLESKY || method == DLA_QR;
}

/* Factors with storage of their own need no copy of a matrix that needs no change. Those that a GPU makes
 * stay there for the solves. Agrees. */
static void load(const linear_system *s, dla_method method, dla_type type, dla_matrix *copy) {
    const storage_kind *kind = storage_of(s->matrix);
    if (!kind->factors_in_place && !s->scales.rows && !s->scales.cols && type == s->a.type) {
        dlai_matrix_share(copy, s->matrix, s->a);
        return;
    }
    kind->allocate_like(s->c, copy, s->matrix, type);
    if (!dlai_call_agree(s->c))
        return;
    kind->weigh(s->matrix, s->scales, copy);
    if (!works_on_gpus(method))
        return;
    view a = s->a;
    if (!s->options.keep_factors &&
        DEVICE_SUITS(s->c->group,
                     elimination_flops(a.rows.length, a.rows.length) / (method == DLA_CHOLESKY ? 2 : 1), &a))
        copy->storage->wants_device = true;
    dlai_move_to_device(s->c, copy, false);
}

dla_factors *dlai_factor_scaled(linear_system *s, dla_method method, dla_type precision, dla_matrix *copy) {
    dla_matrix own = {0};
    load(s, method, precision, copy ? copy : &own);
    dla_factors *f = dlai_factor_copy(s, copy ? copy : &own, method, NULL);
    dlai_matrix_clear(&own);
    return f;
}

/* LU's factors are those of a matrix that is off by u times the growth. If that rivals rcond, they say
 * nothing about A, least of all that it is singular. */
static void judge_growth(linear_system *s, view packed, double largest) {
    failure *verdict = &s->c->failure;
    if (!call_ok(s->c) && verdict->status != DLA_ERR_SINGULAR)
        return;
    double growth = dlai_largest_part(s->c, region_triangle(false), packed) / largest;
    double rcond = !call_ok(s->c) ? 0 : s->options.no_estimates ? 1 : s->report.rcond;
    s->unstable = growth > 8 * fmax(16, (double)packed.rows.length) &&
                  100 * growth * unit_roundoff(packed.type) > rcond;
    if (s->unstable && s->solved && verdict->status == DLA_ERR_SINGULAR) {
        verdict->status = DLA_OK;
        dlai_fail(verdict, DLA_ERR_NO_CONVERGENCE, "the entries grow by a factor of %.1e in elimination",
                  growth);
    }
}

static void solve_with(linear_system *s, const dla_factors *f, origin made) {
    rough_inverse room = {0};
    while (dlai_next_pass(s->c)) {
        if (f == s->options.factors && !dlai_check_independent(s->c, f))
            continue;
        attempt t = plan(s, f, made, &room);
        if (call_prepares(s->c))
            prepare(&t);
        else
            solve(&t);
    }
    if (!room.needs_wider || s->c->failure.status != DLA_ERR_NO_CONVERGENCE)
        return;
    call_forget_failure(s->c);
    dla_factors *wide = dlai_widen_factors(s->c, f);
    if (call_ok(s->c))
        solve_with(s, wide, made);
    dla_factors_destroy(wide);
}

void dlai_solve_square(linear_system *s, dla_method method, dla_type precision) {
    dla_matrix copy = {0};
    dla_factors *f = dlai_factor_scaled(s, method, precision, &copy);
    if (f && dlai_check_full_rank(s->c, f))
        solve_with(s, f, precision == s->a.type ? EXACT : FROM_SINGLE);
    if (method == DLA_LU && matrix_is_dense(s->matrix))
        judge_growth(s, copy.view, s->scales.rows || s->scales.cols ? 1 : s->largest);
    if (s->options.keep_factors && call_ok(s->c))
        s->kept = f;
    else
        dla_factors_destroy(f);
    dlai_matrix_clear(&copy);
}

void dlai_solve_by_given(linear_system *s, dla_method method, dla_type precision) {
    (void)method, (void)precision;
    s->report.equilibrated = s->scales.rows || s->scales.cols;
    if (dlai_check_solvable(s->c, s->options.factors))
        dlai_check_full_rank(s->c, s->options.factors);
    solve_with(s, s->options.factors, GIVEN);
}
