/* Which methods are tried, in what order, and what every attempt begins and ends with. */
#include "ops/factor/fronts.h"
#include "ops/linsolve/system.h"

dla_factors *dlai_factor_copy(linear_system *s, const dla_matrix *copy, dla_method method, deflation *rule) {
    call *c = s->c;
    dla_factor_options options = {.triangle = s->triangle,
                                  .tolerance = s->options.tolerance,
                                  .has_tolerance = s->options.has_tolerance || rule};
    s->report.equilibrated = s->scales.rows || s->scales.cols;
    dla_factors *f = call_ok(c) ? storage_of(copy)->allocate_factors(c, copy, method, &options) : NULL;
    factoring work = dlai_factoring(c, f, copy);
    work.rule = rule;
    if (s->checkpoints && method_can_resume(method))
        dlai_factor_resumably(c, &work, s->checkpoints);
    else
        dlai_factor(c, &work);
    if (!call_ok(c)) {
        dla_factors_destroy(f);
        return NULL;
    }
    s->report.rank = f->rank;
    return f;
}

void dlai_judge_condition(linear_system *s) {
    if (s->report.rcond < unit_roundoff(s->a.type))
        dlai_fail(&s->c->failure, DLA_ERR_SINGULAR,
                  "the matrix is singular to working precision: its condition number is about %.1e",
                  1 / s->report.rcond);
}

typedef void solver(linear_system *s, dla_method method, dla_type precision);

/* Forgets the previous attempt's failure, and gives this one a workspace of its own. Returns its status. */
static dla_status attempt(linear_system *s, solver *solve, dla_method method, dla_type precision) {
    call *c = s->c;
    RELEASE_ON_RETURN(c);
    call_forget_failure(c);
    dla_factors_destroy(s->kept);
    s->kept = NULL;
    s->solved = s->unstable = s->unsettled = false;
    s->report = (dla_report){method,
                             precision,
                             s->report.fallback,
                             .rank = min64(s->a.rows.length, s->a.cols.length),
                             .rcond = NAN,
                             .backward_error = NAN,
                             .forward_error = NAN};
    solve(s, method, precision);
    if (c->failure.status == DLA_ERR_SINGULAR && !s->solved)
        s->report.rcond = 0;

    return c->failure.status;
}

void dlai_try_least_squares(linear_system *s) {
    if (s->options.method == DLA_QR_PIVOTED ||
        attempt(s, dlai_solve_least_squares, DLA_QR, s->a.type) == DLA_ERR_SINGULAR)
        attempt(s, dlai_solve_least_squares, DLA_QR_PIVOTED, s->a.type);
}

/* A run that resumes goes straight to the method that the earlier one had come to. */
static dla_status try_precision(linear_system *s, dla_method method, dla_type precision) {
    dla_method next = indefinite_method(s);
    bool may_go_on = method == DLA_CHOLESKY && !s->options.method && storage_of(s->matrix)->methods[next];
    if (may_go_on && resumed_method(s) == next)
        return attempt(s, dlai_solve_square, next, precision);
    dla_status status = attempt(s, dlai_solve_square, method, precision);
    return may_go_on && status == DLA_ERR_NOT_DEFINITE ? attempt(s, dlai_solve_square, next, precision)
                                                       : status;
}

/* After an attempt with rough factors. */
static bool is_settled(linear_system *s, dla_status status) {
    if (!is_numerical_failure(status) && status != DLA_ERR_NOT_DEFINITE)
        return true;
    s->report.fallback = status == DLA_ERR_RANGE ? DLA_FALLBACK_RANGE : DLA_FALLBACK_NO_CONVERGENCE;
    return false;
}

/* Returns whether that settles the matter. */
static bool try_single_precision(linear_system *s, dla_method method) {
    if (s->largest > type_largest(DLA_F32) || s->largest < type_smallest(DLA_F32) / unit_roundoff(DLA_F32)) {
        s->report.fallback = DLA_FALLBACK_RANGE;
        return false;
    }
    return is_settled(s, try_precision(s, method, s->a.type == DLA_F64 ? DLA_F32 : DLA_C64));
}

/* Band factors turn to reflectors by themselves. */
static dla_status try_working_precision(linear_system *s, dla_method method) {
    bool went_on = !s->options.method && resumed_method(s) == DLA_QR;
    dla_status status = went_on ? DLA_ERR_NO_CONVERGENCE : try_precision(s, method, s->a.type);
    if (s->options.method || !storage_of(s->matrix)->methods[DLA_QR] ||
        !(s->unstable || status == DLA_ERR_NO_CONVERGENCE || status == DLA_ERR_RANGE))
        return status;
    s->report.fallback = DLA_FALLBACK_GROWTH;
    return attempt(s, dlai_solve_square, DLA_QR, s->a.type);
}

/* Zeros in X can leave refinement unsettled too, so that alone is no reason to doubt units that look alike.
 */
static bool may_blame_units(const linear_system *s) {
    if (!call_ok(s->c))
        return is_numerical_failure(s->c->failure.status);
    return s->unsettled &&
           (s->report.equilibrated || s->report.forward_error > sqrt(unit_roundoff(s->a.type)));
}

/* Rounding errors can make a singular matrix look regular, but not by a wide margin. */
static bool is_clearly_regular(const linear_system *s) {
    return !s->unstable && s->report.rcond > 100 * rounding_bound(s->a.type, row_terms(s));
}

/* In extreme units, a residual that growth has left can look small. */
static bool hides_instability(const linear_system *s, dla_status first) {
    return first == DLA_ERR_NO_CONVERGENCE &&
           fmin(s->report.backward_error, s->report.forward_error) > sqrt(unit_roundoff(s->a.type));
}

/* The outcome so far stands, unless this one is better and has some digits to trust, or disproves
 * singularity.
 */
static void try_other_scales(linear_system *s, rescaling *rescale, dla_method method, dla_fallback so_far) {
    call *c = s->c;
    linear_system first = *s;
    failure first_failure = c->failure;
    double to_beat = call_ok(c) ? s->report.forward_error : 1;
    call_forget_failure(c);
    s->kept = NULL;
    if (rescale(s, keeps_symmetry(method))) {
        s->wanted = dlai_columns_plan(s, s->wanted.b);
        s->checkpoints = NULL; /* a run that resumes begins with the first scales */
        s->report.fallback = so_far;
        if (dlai_call_agree(c) && try_working_precision(s, method) == DLA_OK &&
            !hides_instability(s, first_failure.status) &&
            (s->report.forward_error < fmin(1, s->unsettled ? to_beat : 10 * to_beat) ||
             (first_failure.status == DLA_ERR_SINGULAR && is_clearly_regular(s)))) {
            dla_factors_destroy(first.kept);
            return;
        }
    }
    dla_factors_destroy(s->kept);
    s->kept = first.kept;
    if (!call_ok(c) && !is_numerical_failure(c->failure.status) &&
        c->failure.status != DLA_ERR_NOT_DEFINITE) {
        s->solved = false;
        return;
    }
    *s = first;
    c->failure = first_failure;
    c->agreed = !call_ok(c);
}

void dlai_try_square(linear_system *s, dla_method method) {
    const dla_factors *given = s->options.factors;
    if (given && is_settled(s, attempt(s, dlai_solve_by_given, given->kind, given->matrix.view.type)))
        return;
    bool mixed = s->options.mixed_precision && !type_is_single(s->a.type) && method != DLA_TRIANGULAR;
    if (mixed && try_single_precision(s, method))
        return;
    dla_fallback so_far = s->report.fallback;
    rescaling *const ladder[] = {dlai_rescale_as_suggested, dlai_rescale_by_fit, dlai_rescale_as_suggested};
    if (may_rescale(s))
        s->suggested->made = false;
    try_working_precision(s, method);
    for (size_t i = 0; i < sizeof ladder / sizeof *ladder && may_rescale(s) && may_blame_units(s); i++)
        try_other_scales(s, ladder[i], method, so_far);
}
