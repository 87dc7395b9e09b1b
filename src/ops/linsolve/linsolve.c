/* The front of dla_linsolve(), and the choice of a method. How much memory a step takes depends on what the
 * steps before it found, so each prepares and agrees for itself, and x is written only at the end. */
#include "dist/handles/operands.h"
#include "ops/factor/fronts.h"
#include "ops/krylov/dealt.h"
#include "ops/linsolve/system.h"
#include "ops/shared/scan.h"

static bool check_options(call *c, view a, const dla_linsolve_options *o) {
    dlai_call_share(c, "mixed_precision", o->mixed_precision != 0);
    dlai_call_share(c, "no_equilibration", o->no_equilibration != 0);
    dlai_call_share(c, "no_refinement", o->no_refinement != 0);
    dlai_call_share(c, "no_estimates", o->no_estimates != 0);
    dlai_call_share(c, "keep_factors", o->keep_factors != 0);
    dlai_call_share(c, "whether factors are given", o->factors != NULL);
    dlai_call_share(c, "has_tolerance", o->has_tolerance != 0);
    if (o->triangle && !keeps_symmetry(o->method) && o->method != DLA_TRIANGULAR)
        return REFUSE(c, "a triangle goes only with a Cholesky, LDL or triangular method");
    return dlai_check_choice(c, "method", (int)o->method, 0, DLA_TRIANGULAR) &&
           dlai_check_choice(c, "triangle", (int)o->triangle, o->triangle ? DLA_LOWER : 0, DLA_UPPER) &&
           dlai_check_tolerance(c, o->tolerance) &&
           dlai_check_reserved(c, "the options", o->reserved, sizeof o->reserved) &&
           (!o->method || method_is_qr(o->method) || dlai_check_square(c, "a", a));
}

/* Replaces A by the whole matrix that its one triangle stands for, in the zeroed handle. */
static void complete(linear_system *s, dla_matrix *whole) {
    dla_method method = s->options.method;
    structure form = {method == DLA_TRIANGULAR ? STRUCTURE_TRIANGULAR
                      : method == DLA_LDLT     ? STRUCTURE_SYMMETRIC
                                               : STRUCTURE_HERMITIAN,
                      {.lower = s->options.triangle == DLA_LOWER}};
    storage_of(s->matrix)->complete(s->c, s->matrix, form, whole);
    s->matrix = whole;
    s->a = whole->view;
}

static dla_method method_for(const linear_system *s, survey found) {
    if (found.lower || found.upper)
        return DLA_TRIANGULAR;
    if (found.hermitian)
        return found.positive_diagonal ? DLA_CHOLESKY : indefinite_method(s);
    return found.symmetric ? DLA_LDLT : DLA_LU;
}

/* A method that is asked for forgives the asymmetry that rounding leaves; refinement makes up for it. */
static dla_method choose_method(linear_system *s) {
    dla_method asked = s->options.method;
    if (asked == DLA_LU)
        return asked;
    survey found = {0};
    while (dlai_next_pass(s->c))
        found = storage_of(s->matrix)->survey(
            s->c, s->matrix, asked ? s->largest * 100 * rounding_level(s->a.type, s->a.rows.length) : 0);
    s->triangle =
        (found.upper && !found.lower) || dla_packed_triangle(s->matrix) == DLA_UPPER ? DLA_UPPER : DLA_LOWER;
    if (asked == DLA_TRIANGULAR && !found.lower && !found.upper)
        REFUSE(s->c, "the matrix is not triangular");
    if (keeps_symmetry(asked) && !(asked == DLA_LDLT ? found.symmetric : found.hermitian))
        REFUSE(s->c, "the matrix is not %s",
               asked != DLA_LDLT && type_is_complex(s->a.type) ? "Hermitian" : "symmetric");
    dla_method method = asked ? asked : method_for(s, found);
    return !asked && method_is_ldl(method) && resumed_method(s) == DLA_LU ? DLA_LU : method;
}

/* Makes room for X. If that is a slab view, B is moved beside it once and for all. Agrees. */
static bool take_columns(linear_system *s, view b) {
    call *c = s->c;
    s->wanted = dlai_columns_plan(s, b);
    if (!view_is_slab(s->wanted.x))
        return dlai_call_agree(c);
    s->slab = storage_of(s->matrix)->plan_slab(c, s->matrix);
    s->wanted.b = vectors_scratch(s, b.type, b.rows.length, b.cols.length);
    if (dlai_call_agree(c))
        dlai_slab_load(&s->slab, endpoint_on_grid(b), slab_local(s->wanted.b));
    return call_ok(c);
}

static void solve_square(linear_system *s) {
    call *c = s->c;
    int64_t n = held_count(s);
    double *numbers = dlai_call_scratch(c, 10 * n, sizeof *numbers);
    if (!dlai_call_agree(c))
        return;
    s->suggested->scales = numbers + 8 * n;
    double *by_row = numbers;
    double *by_col = numbers + n;
    tally_matrix(s, TALLY_MAXIMA, (weighting){0}, by_row, by_col);
    s->largest = largest_held(s, by_col);
    if (isinf(s->largest))
        storage_of(s->matrix)->check_finite(c, "a", region_all(), s->matrix);
    if (!dlai_call_agree(c))
        return;
    dla_method method = choose_method(s);
    if (!call_ok(c))
        return;
    if (!s->options.no_equilibration)
        dlai_equilibrate(s, keeps_symmetry(method), by_row, by_col, numbers + 2 * n);
    dlai_try_square(s, method);
    dlai_give_factors(s);
}

static void deliver(linear_system *s, view x) {
    columns wanted = s->wanted;
    for (int64_t j = 0; j < wanted.x.cols.length; j++)
        wanted.boosts[j] = 1 / wanted.boosts[j];
    dlai_weigh(wanted.x, (weighting){NULL, wanted.boosts}, false, wanted.x);
    view_maxima(s->c, wanted.x, (weighting){0}, NULL, wanted.boosts);
    if (isinf(dlai_largest_of(wanted.boosts, wanted.x.cols.length))) {
        if (s->c->failure.status == DLA_ERR_NO_CONVERGENCE)
            s->c->failure.status = DLA_OK;
        dlai_fail(&s->c->failure, DLA_ERR_RANGE, "the solution overflows %s", type_name(wanted.x.type));
        return;
    }
    dlai_note_write(view_local(x));
    if (view_is_slab(wanted.x))
        dlai_slab_store(&s->slab, 1, slab_local(wanted.x), 0, endpoint_on_grid(x));
    else
        view_copy(s->c, wanted.x, x);
}

static bool is_restated(const dla_linsolve_options *o) {
    return o->ridge != 0 || o->weights || o->constraints;
}

static bool takes_qr(const linear_system *s) {
    return is_restated(&s->options) || s->a.rows.length != s->a.cols.length ||
           method_is_qr(s->options.method);
}

static void check_entries(linear_system *s, view b) {
    call *c = s->c;
    dla_triangle given = s->options.triangle;
    if (given || takes_qr(s))
        storage_of(s->matrix)->check_finite(
            c, "a", given ? region_triangle(given == DLA_LOWER) : region_all(), s->matrix);
    check_finite(c, "b", b);
}

static bool check_resumable(linear_system *s) {
    const dla_linsolve_options *o = &s->options;
    if (!matrix_is_dense(s->matrix))
        return dlai_fail(&s->c->failure, DLA_ERR_UNSUPPORTED, "a %s matrix takes no checkpoints",
                         matrix_is_packed(s->matrix) ? "packed" : "band");
    if (o->mixed_precision || o->factors || o->constraints)
        return dlai_fail(&s->c->failure, DLA_ERR_UNSUPPORTED,
                         "checkpoints do not go with mixed precision, given factors or constraints");
    return dlai_check_checkpoints(s->c, s->checkpoints, o->method);
}

static bool check_problem(linear_system *s, view b) {
    call *c = s->c;
    const dla_linsolve_options *o = &s->options;
    if (is_restated(o) && o->method && !method_is_qr(o->method))
        return REFUSE(c, "a ridge, weights and constraints go only with QR");
    if (takes_qr(s) && (o->factors || o->keep_factors))
        return dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED,
                         "factors are taken and kept for square systems, and not for least squares, which a "
                         "method of QR asks for");
    return (!takes_qr(s) || check_storage_takes(c, s->matrix, DLA_QR)) &&
           (!o->method || check_storage_takes(c, s->matrix, o->method)) &&
           dlai_check_restatement(c, o, s->a, b) &&
           (!o->factors || dlai_check_preconditioner(c, "the given factors' matrix", o->factors, s->a.type,
                                                     s->a.rows.length));
}

void dlai_solve_system(linear_system *s, view b, view x) {
    if (take_columns(s, b))
        (takes_qr(s) ? dlai_try_least_squares : solve_square)(s);
    if (s->solved)
        deliver(s, x);
}

static void run(linear_system *s, view b, view x, dla_report *report) {
    dla_matrix whole = {0};
    if (s->checkpoints)
        dlai_look_for_checkpoint(s->c, s->checkpoints);
    if (call_ok(s->c) && s->options.triangle)
        complete(s, &whole);
    if (call_ok(s->c))
        (is_restated(&s->options) ? dlai_solve_restated : dlai_solve_system)(s, b, x);
    if (call_settle(s->c))
        s->report.factors = s->kept;
    else
        dla_factors_destroy(s->kept);
    if (report)
        *report = s->report;
    dlai_matrix_clear(&whole);
}

/* A wide matrix is solved through its LQ factors in any case. */
static dla_status linsolve(const char *name, const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                           const dla_linsolve_options *options, checkpoints *wanted, dla_report *report) {
    call c;
    linear_system s = {
        .c = &c, .matrix = a, .checkpoints = wanted, .triangle = DLA_LOWER, .suggested = &(suggestion){0}};
    s.options = options ? *options : s.options;
    s.options.method = s.options.method == DLA_LQ ? DLA_QR : s.options.method;
    if (report)
        report->factors = NULL;
    if (BEGIN_AS_WITH_ANY(&c, name, {"a", a}, {"b", b}, {"x", x}))
        s.a = a->view;
    if (call_ok(&c) && check_options(&c, s.a, &s.options) && (!wanted || check_resumable(&s)) &&
        dlai_check_right_hand_sides(&c, "a", s.a, b->view, x->view) && check_problem(&s, b->view) &&
        (!s.options.keep_factors || dlai_check_pointer(&c, "report", report))) {
        s.report =
            (dla_report){.precision = s.a.type, .rcond = NAN, .backward_error = NAN, .forward_error = NAN};
        dlai_transfer_prepare(&c, s.a.type, s.a.type);
        check_entries(&s, b->view);
    }
    if (dlai_call_agree(&c))
        run(&s, b->view, x->view, report);
    return dlai_call_end(&c);
}

dla_status dla_linsolve(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                        const dla_linsolve_options *options, dla_report *report) {
    return linsolve(__func__, a, b, x, options, NULL, report);
}

dla_status dla_linsolve_resumable(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                                  const dla_linsolve_options *options, const char *path, double seconds,
                                  int64_t *resumed_from, dla_report *report) {
    return linsolve(__func__, a, b, x, options, &(checkpoints){path, seconds, .resumed_from = resumed_from},
                    report);
}
