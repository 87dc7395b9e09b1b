/* The front of dla_linsolve(), and the choice of a method. How much memory a step takes depends on what the
 * steps before it found, so each prepares and agrees for itself, and x is written only at the end. */
#include "dist/handles/operands.h"
#include "dist/move/transfer.h"
#include "ops/band/band.h"
#include "ops/band/mirror.h"
#include "ops/linsolve/system.h"
#include "ops/shared/scan.h"
#include "ops/shared/triangles.h"
#include "ops/shared/weights.h"

static bool check_options(call *c, view a, const dla_linsolve_options *o) {
    dlai_call_share(c, "mixed_precision", o->mixed_precision != 0);
    dlai_call_share(c, "no_equilibration", o->no_equilibration != 0);
    dlai_call_share(c, "no_refinement", o->no_refinement != 0);
    dlai_call_share(c, "no_estimates", o->no_estimates != 0);
    dlai_call_share(c, "has_tolerance", o->has_tolerance != 0);
    if (o->triangle && !keeps_symmetry(o->method) && o->method != DLA_TRIANGULAR)
        return REFUSE(c, "a triangle goes only with a Cholesky, LDL or triangular method");
    return dlai_check_choice(c, "method", (int)o->method, 0, DLA_TRIANGULAR) &&
           dlai_check_choice(c, "triangle", (int)o->triangle, o->triangle ? DLA_LOWER : 0, DLA_UPPER) &&
           dlai_check_tolerance(c, o->tolerance) &&
           dlai_check_reserved(c, "the options", o->reserved, sizeof o->reserved) &&
           (!o->method || method_is_qr(o->method) || dlai_check_square(c, "a", a));
}

/* Replaces A by the whole matrix that its one triangle stands for. */
static job *prepare_completion(linear_system *s) {
    call *c = s->c;
    view given = s->a;
    bool lower = s->options.triangle == DLA_LOWER;
    structure form = {s->options.method == DLA_LDLT ? STRUCTURE_SYMMETRIC : STRUCTURE_HERMITIAN,
                      {.lower = lower}};
    dlai_check_finite_lower(c, "a", view_as_lower(given, s->options.triangle));
    s->a = view_scratch(c, given, given.rows, given.cols);
    job *copy = dlai_add_prepare(c, region_triangle(lower), 1, given, 0, s->a);
    job *rest = s->options.method == DLA_TRIANGULAR
                    ? dlai_add_prepare(c, region_strict(!lower), 0, s->a, 0, s->a)
                    : dlai_mirror_prepare(c, form, s->a);
    return dlai_sequence_prepare(c, copy, rest);
}

static job *prepare_band_completion(linear_system *s, dla_matrix *whole) {
    const band *given = matrix_band(s->band);
    bool lower = s->options.triangle == DLA_LOWER;
    dlai_band_check_finite(s->c, "a", given, lower ? given->lower : 0, lower ? 0 : given->upper);
    s->band = whole;
    return dlai_band_completion_prepare(s->c, given, lower, whole);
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
    survey found =
        s->storage->survey(s, asked ? s->largest * 100 * rounding_level(s->a.type, s->a.rows.length) : 0);
    s->triangle = found.upper && !found.lower ? DLA_UPPER : DLA_LOWER;
    if (asked == DLA_TRIANGULAR && !found.lower && !found.upper)
        REFUSE(s->c, "the matrix is not triangular");
    if (keeps_symmetry(asked) && !(asked == DLA_LDLT ? found.symmetric : found.hermitian))
        REFUSE(s->c, "the matrix is not %s",
               asked != DLA_LDLT && type_is_complex(s->a.type) ? "Hermitian" : "symmetric");
    dla_method method = asked ? asked : method_for(s, found);
    return s->checkpoints && method_is_ldl(method) ? DLA_LU : method;
}

static void solve_square(linear_system *s) {
    call *c = s->c;
    int64_t n = s->a.rows.length;
    double *numbers = dlai_call_scratch(c, 10 * n, sizeof *numbers);
    if (!dlai_call_agree(c))
        return;
    s->suggestion = numbers + 8 * n;
    double *by_row = numbers;
    double *by_col = numbers + n;
    s->storage->tally(s, TALLY_MAXIMA, (weighting){0}, by_row, by_col);
    s->largest = dlai_largest_of(by_col, n);
    if (isinf(s->largest) && s->band)
        dlai_band_check_finite(c, "a", matrix_band(s->band), dla_band_lower(s->band),
                               dla_band_upper(s->band));
    else if (isinf(s->largest))
        check_finite(c, "a", s->a);
    if (!dlai_call_agree(c))
        return;
    dla_method method = choose_method(s);
    if (!call_ok(c))
        return;
    if (!s->options.no_equilibration)
        dlai_equilibrate(s, keeps_symmetry(method), by_row, by_col, numbers + 2 * n);
    dlai_try_square(s, method);
}

static void deliver(linear_system *s, dla_matrix *x) {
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
    dlai_note_write(view_local(x->view));
    view_copy(s->c, wanted.x, x->view);
}

static bool takes_qr(const linear_system *s) {
    return s->a.rows.length != s->a.cols.length || method_is_qr(s->options.method);
}

/* Returns the job that completes A, if it needs one. A completed band matrix takes the zeroed handle. */
static job *prepare(linear_system *s, view b, dla_matrix *whole_band) {
    call *c = s->c;
    job *completion = !s->options.triangle ? NULL
                      : s->band            ? prepare_band_completion(s, whole_band)
                                           : prepare_completion(s);
    s->wanted = dlai_columns_prepare(s, b);
    dlai_transfer_prepare(c, b.type, b.type);
    if (takes_qr(s))
        check_finite(c, "a", s->a);
    check_finite(c, "b", b);
    s->report = (dla_report){.precision = b.type, .rcond = NAN, .backward_error = NAN, .forward_error = NAN};
    return completion;
}

static bool check_resumable(linear_system *s, view a) {
    if (s->band)
        return dlai_fail(&s->c->failure, DLA_ERR_UNSUPPORTED, "a band matrix takes no checkpoints");
    if (s->options.mixed_precision || a.rows.length != a.cols.length)
        return dlai_fail(&s->c->failure, DLA_ERR_UNSUPPORTED,
                         "checkpoints need a square matrix and no mixed precision");
    return dlai_check_checkpoints(s->c, s->checkpoints, s->options.method);
}

static void run(linear_system *s, job *completion, dla_matrix *x, dla_report *report) {
    if (completion)
        job_run(completion);
    if (takes_qr(s))
        dlai_try_least_squares(s);
    else
        solve_square(s);
    if (s->solved)
        deliver(s, x);
    if (report)
        *report = s->report;
}

static dla_status linsolve(const char *name, const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                           const dla_linsolve_options *options, checkpoints *wanted, dla_report *report) {
    call c;
    linear_system s = {
        .c = &c, .band = matrix_band(a) ? a : NULL, .checkpoints = wanted, .triangle = DLA_LOWER};
    s.storage = s.band ? &dlai_band_storage : &dlai_dense_storage;
    dla_matrix whole_band = {0};
    job *completion = NULL;
    s.options = options ? *options : s.options;
    if (dlai_call_begin_with_band(&c, name, (const operand[]){{"a", a}, {"b", b}, {"x", x}, {NULL, NULL}}) &&
        check_options(&c, a->view, &s.options) && (!wanted || check_resumable(&s, a->view)) &&
        (!s.band || !s.options.method || dlai_band_check_method(&c, s.options.method)) &&
        dlai_check_right_hand_sides(&c, "a", a->view, b->view, x->view)) {
        s.a = a->view;
        completion = prepare(&s, b->view, &whole_band);
    }
    if (dlai_call_agree(&c))
        run(&s, completion, x, report);
    dlai_matrix_clear(&whole_band);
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
