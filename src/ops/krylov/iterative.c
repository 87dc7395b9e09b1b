/* The public iterations: their checks, their operators, and restarts from the true residual. */
#include "core/callback.h"
#include "dist/handles/operands.h"
#include "dist/handles/stages.h"
#include "ops/factor/fronts.h"
#include "ops/krylov/dealt.h"
#include "ops/krylov/krylov.h"
#include "ops/shared/scan.h"
#include "ops/shared/storage.h"
#include "ops/shared/weights.h"
#include <dla/iterative.h>
#include <inttypes.h>

enum { WIDEST = 32 };

typedef struct solver {
    call *c;
    bool definite;
    const dla_matrix *a; /* or NULL for the callback */
    dla_operator_fn apply;
    void *context;
    dla_iterative_options options;
    dla_iterative_report report;
    dla_matrix input, output; /* of the products */
    dla_matrix lent[2];       /* their columns that a callback sees */
    int returned;
    double fraction; /* as last reported */
    dealing dealing;
    preconditioner preconditioner;
    krylov k;
    /* For the present block of columns. */
    span cols;
    int64_t all_cols;
    block b, x, residual, work, trial;
    double sizes[WIDEST], errors[WIDEST];
} solver;

static void release_operands(void *state) {
    solver *s = state;
    dla_matrix *held[] = {&s->lent[0], &s->lent[1], &s->input, &s->output};
    for (int i = 0; i < 4; i++)
        dlai_matrix_clear(held[i]);
}

static void call_operator(void *state) {
    solver *s = state;
    s->returned = s->apply(s->context, &s->lent[0], &s->lent[1]);
}

static void guard_operator(void *state) {
    dlai_guard_callback(call_operator, release_operands, state);
}

static void apply_operator(solver *s, view input, view output) {
    dlai_matrix_share(&s->lent[0], &s->input, input);
    dlai_matrix_share(&s->lent[1], &s->output, output);
    s->lent[0].lent = s->lent[1].lent = true;
    dlai_block_fill(view_local(output), 0);
    dlai_call_back(s->c, guard_operator, s);
    dlai_call_take_back_progress(s->c);
    for (int i = 0; i < 2; i++)
        dlai_matrix_clear(&s->lent[i]);
    if (s->returned != 0)
        dlai_fail(&s->c->failure, DLA_ERR_CALLBACK, "the operator returned %d", s->returned);
    dlai_call_agree(s->c);
}

/* A step, for the first columns of the input. */
static void multiply_input(solver *s, int64_t cols) {
    view input = view_cols(s->input.view, 0, cols), output = view_cols(s->output.view, 0, cols);
    if (s->a)
        storage_of(s->a)->multiply(s->c, s->a, &(product){1, 0, s->a->view, input, output});
    else if (call_runs(s->c))
        apply_operator(s, input, output);
}

static void multiply(void *context, block x, block y) {
    solver *s = context;
    dlai_collect(&s->dealing, x, view_cols(s->input.view, 0, x.cols));
    multiply_input(s, x.cols);
    if (!s->c->agreed)
        dlai_deal(&s->dealing, view_cols(s->output.view, 0, x.cols), y);
}

static void precondition(void *context, block x, block y) {
    dlai_precondition(&((const solver *)context)->preconditioner, DLA_NO_TRANS, x, y);
}

/* The fraction is that of the digits which the worst column has gained. */
static bool proceeds(void *context, const double *left) {
    solver *s = context;
    if (!s->c->anyone_listens)
        return true;
    double worst = s->options.tolerance;
    for (int64_t j = 0; j < span_length(s->cols); j++)
        worst = fmax(worst, s->errors[j] * left[j]);
    double gained = fmax(0, log(worst) / log(s->options.tolerance));
    double done = ((double)s->cols.start + gained * (double)span_length(s->cols)) / (double)s->all_cols;
    dlai_progress("iterate", s->fraction = fmin(0.999, fmax(s->fraction, done)));
    return call_agrees_to_go_on(s->c);
}

/* Leaves B - A X in `work`, and sets each column's share that is left. */
static bool measure(solver *s, block x, double *errors) {
    multiply(s, x, s->work);
    if (s->c->agreed)
        return false;
    dlai_block_add(1, s->b, -1, s->work);
    dlai_krylov_norms(&s->k, s->work, errors);
    if (isinf(dlai_largest_of(errors, x.cols)))
        dlai_fail(&s->c->failure, DLA_ERR_RANGE, "a product%s is not finite",
                  s->k.precondition ? ", or a solve with the preconditioner," : "");
    for (int64_t j = 0; j < x.cols; j++)
        errors[j] = s->sizes[j] > 0 ? errors[j] / s->sizes[j] : 0;
    return call_ok(s->c) || dlai_call_agree(s->c);
}

/* One cycle, of which each column keeps the result if it is better. Returns whether another is worthwhile:
 * not once rounding errors belie the recurrence, or restarts stagnate. */
static bool improve(solver *s) {
    double reductions[WIDEST], errors[WIDEST];
    for (int64_t j = 0; j < s->x.cols; j++)
        reductions[j] = s->errors[j] <= s->options.tolerance ? 1 : 0.9 * s->options.tolerance / s->errors[j];
    block_copy(s->residual, s->work);
    bool reduced = (s->definite ? dlai_cg_cycle : dlai_gmres_cycle)(&s->k, s->work, reductions, s->trial);
    dlai_block_add(1, s->x, 1, s->trial);
    if (s->c->agreed || !measure(s, s->trial, errors))
        return false;
    bool gains = false;
    for (int64_t j = 0; j < s->x.cols; j++) {
        if (!(errors[j] < s->errors[j]))
            continue;
        gains = gains || errors[j] <= fmax(s->options.tolerance, (reduced ? 0.9 : 0.999) * s->errors[j]);
        s->errors[j] = errors[j];
        block_copy(column_at(s->trial, j), column_at(s->x, j));
        block_copy(column_at(s->work, j), column_at(s->residual, j));
    }
    return gains;
}

static void start(solver *s, view b, view x) {
    block *all[] = {&s->b, &s->x, &s->residual, &s->work, &s->trial};
    for (int i = 0; i < 5; i++)
        *all[i] = block_cols(*all[i], 0, b.cols.length);
    dlai_deal(&s->dealing, b, s->b);
    dlai_krylov_norms(&s->k, s->b, s->sizes);
    if (s->options.has_guess)
        dlai_deal(&s->dealing, x, s->x);
    for (int64_t j = 0; j < s->b.cols; j++) {
        s->errors[j] = s->sizes[j] > 0;
        if (!s->options.has_guess || s->sizes[j] == 0)
            dlai_block_fill(column_at(s->x, j), 0);
    }
    if (isinf(dlai_largest_of(s->sizes, s->b.cols))) {
        dlai_fail(&s->c->failure, DLA_ERR_RANGE, "the norm of a column of b overflows %s", type_name(b.type));
        dlai_call_agree(s->c);
    } else if (s->options.has_guess) {
        measure(s, s->x, s->errors);
    }
    block_copy(s->options.has_guess ? s->work : s->b, s->residual);
}

static void solve_block(solver *s, view b, view x) {
    start(s, b, x);
    s->k.iterations = 0;
    while (!s->c->agreed && dlai_largest_of(s->errors, s->b.cols) > s->options.tolerance &&
           s->k.iterations < s->k.most_iterations && improve(s))
        continue;
    s->report.iterations = max64(s->report.iterations, s->k.iterations);
    s->report.residual = fmax(s->report.residual, dlai_largest_of(s->errors, s->b.cols));
    if (!s->c->agreed)
        dlai_collect(&s->dealing, s->x, x);
}

/* A step, whose scratch lasts. */
static void plan(solver *s, view x) {
    call *c = s->c;
    const dla_factors *f = s->options.preconditioner;
    int64_t n = x.rows.length, width = s->input.view.cols.length;
    int64_t restart = s->options.restart ? s->options.restart : max64(20, 256 / width);
    s->dealing = dlai_dealing(c, x.grid, n, NULL);
    s->k = (krylov){c,
                    multiply,
                    f ? precondition : NULL,
                    proceeds,
                    s,
                    x.type,
                    n,
                    s->dealing.rows,
                    width,
                    max64(width, min64(n, min64(n, min64(restart, s->options.max_iterations)) * width)),
                    .most_iterations = s->options.max_iterations};
    (s->definite ? dlai_cg_plan : dlai_gmres_plan)(&s->k);
    if (f)
        s->preconditioner = dlai_preconditioner_plan(&s->dealing, f, x.type, width);
    block *all[] = {&s->b, &s->x, &s->residual, &s->work, &s->trial};
    for (int i = 0; i < 5; i++)
        *all[i] = block_scratch(c, x.type, s->dealing.rows, width);
    dlai_transfer_prepare(c, x.type, x.type);
    for (int64_t cols = 1; cols <= width && call_prepares(c); cols++)
        multiply_input(s, cols);
    if (f && call_prepares(c))
        dlai_preconditioner_prepare(&s->preconditioner);
}

static void solve(solver *s, view b, view x) {
    plan(s, x);
    s->all_cols = x.cols.length;
    for (s->cols = (span){0, 0}; s->cols.end < s->all_cols && call_runs(s->c) && !s->c->agreed;) {
        s->cols = (span){s->cols.end, min64(s->all_cols, s->cols.end + s->k.width)};
        solve_block(s, view_cols(b, s->cols.start, s->cols.end), view_cols(x, s->cols.start, s->cols.end));
    }
    if (s->report.residual > s->options.tolerance)
        dlai_fail(&s->c->failure, DLA_ERR_NO_CONVERGENCE,
                  "the relative residual is %.1e after %" PRId64 " iterations, %s; the tolerance is %.1e",
                  s->report.residual, s->report.iterations,
                  s->report.iterations < s->options.max_iterations ? "and no longer falls"
                                                                   : "the most allowed",
                  s->options.tolerance);
}

static bool check_options(call *c, dla_iterative_options *o, view x) {
    dlai_call_share(c, "max_iterations", o->max_iterations);
    dlai_call_share(c, "restart", o->restart);
    dlai_call_share(c, "has_guess", o->has_guess != 0);
    dlai_call_share(c, "whether there is a preconditioner", o->preconditioner != NULL);
    if (o->max_iterations < 0 || o->restart < 0)
        return REFUSE(c, "max_iterations and restart must be at least 0");
    if (o->tolerance >= 1)
        return REFUSE(c, "the tolerance is %g; it must be below 1", o->tolerance);
    dlai_check_tolerance(c, o->tolerance);
    o->tolerance = o->tolerance > 0 ? o->tolerance : sqrt(2 * unit_roundoff(x.type));
    o->max_iterations = o->max_iterations ? o->max_iterations : 1000;
    return dlai_check_reserved(c, "the options", o->reserved, sizeof o->reserved) &&
           (!o->preconditioner ||
            (dlai_check_preconditioner(c, "the preconditioner", o->preconditioner, x.type, x.rows.length) &&
             dlai_check_solvable(c, o->preconditioner) && dlai_check_full_rank(c, o->preconditioner) &&
             dlai_check_apart(c, "the preconditioner", view_local(o->preconditioner->matrix.view), "x",
                              view_local(x))));
}

/* Blocks of equal width. */
static void allocate_operands(solver *s, view x) {
    int64_t count = max64(1, x.cols.length);
    view shape =
        view_packed(x, x.rows, axis_part(x.cols, 0, ceil_div(count, ceil_div(count, WIDEST))), (block){0});
    dlai_matrix_allocate(s->c, &s->input, shape);
    dlai_matrix_allocate(s->c, &s->output, shape);
}

static dla_status iterate(const char *name, solver *s, bool by_callback, const dla_matrix *b, dla_matrix *x,
                          const dla_iterative_options *options, dla_iterative_report *report) {
    call c;
    s->c = &c;
    s->options = options ? *options : s->options;
    bool begun = by_callback
                     ? BEGIN_AS(&c, name, {"b", b}, {"x", x}) && (s->apply || REFUSE(&c, "apply is NULL"))
                     : BEGIN_AS_WITH_ANY(&c, name, {"a", s->a}, {"b", b}, {"x", x}) &&
                           dlai_check_square(&c, "a", s->a->view);
    if (begun) {
        view a = s->a ? s->a->view : (view){.rows = b->view.rows, .cols = b->view.rows};
        if (dlai_check_right_hand_sides(&c, "a", a, b->view, x->view) &&
            check_options(&c, &s->options, x->view) &&
            (!s->a || storage_of(s->a)->check_finite(&c, "a", region_all(), s->a)) &&
            check_finite(&c, "b", b->view) && (!s->options.has_guess || check_finite(&c, "x", x->view)))
            allocate_operands(s, x->view);
    }

    while (dlai_next_pass(&c))
        if ((!s->options.preconditioner || dlai_check_independent(&c, s->options.preconditioner)) &&
            dlai_may_write(&c, x))
            solve(s, b->view, x->view);
    release_operands(s);
    if (report && (call_ok(&c) || c.failure.status == DLA_ERR_NO_CONVERGENCE))
        *report = s->report;
    if (call_ok(&c))
        dlai_progress("iterate", 1);
    return dlai_call_end(&c);
}

dla_status dla_gmres(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                     const dla_iterative_options *options, dla_iterative_report *report) {
    return iterate(__func__, &(solver){.a = a}, false, b, x, options, report);
}

dla_status dla_cg(const dla_matrix *a, const dla_matrix *b, dla_matrix *x,
                  const dla_iterative_options *options, dla_iterative_report *report) {
    return iterate(__func__, &(solver){.definite = true, .a = a}, false, b, x, options, report);
}

dla_status dla_gmres_operator(dla_operator_fn apply, void *context, const dla_matrix *b, dla_matrix *x,
                              const dla_iterative_options *options, dla_iterative_report *report) {
    return iterate(__func__, &(solver){.apply = apply, .context = context}, true, b, x, options, report);
}

dla_status dla_cg_operator(dla_operator_fn apply, void *context, const dla_matrix *b, dla_matrix *x,
                           const dla_iterative_options *options, dla_iterative_report *report) {
    return iterate(__func__, &(solver){.definite = true, .apply = apply, .context = context}, true, b, x,
                   options, report);
}
