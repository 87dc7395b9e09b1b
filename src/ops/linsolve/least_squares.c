/* One attempt by QR of the matrix, or of its adjoint if it is wide. Nothing here is as long as the longer
 * side. */
#include "dist/transfer.h"
#include "ops/algorithms.h"
#include "ops/factor/condition.h"
#include "ops/linsolve/system.h"

static bool is_wide(const linear_system *s) {
    return s->a.rows.length < s->a.cols.length;
}

/* Scaling the copy's columns changes the solution only if the rank is deficient. */
static void load(linear_system *s, dla_method method, dla_matrix *copy) {
    call *c = s->c;
    view tall = view_op(is_wide(s) ? DLA_CONJ_TRANS : DLA_NO_TRANS, s->a);
    int64_t count = tall.cols.length;
    view shape;
    if (dlai_matrix_describe(c, tall.grid, tall.type, tall.rows.length, count, NULL, &shape))
        dlai_matrix_allocate(c, copy, shape);
    double *sizes = dlai_call_scratch(c, count, sizeof *sizes);
    double *room = dlai_call_scratch(c, count, sizeof *room);
    job *norm = call_ok(c) ? dlai_norm_prepare(c, is_wide(s) ? DLA_NORM_ONE : DLA_NORM_INF, (structure){0},
                                               copy->view, &s->norm)
                           : NULL;
    dlai_transfer_prepare(c, tall.type, tall.type);
    if (!dlai_call_agree(c))
        return;
    view_copy(c, tall, copy->view);
    dlai_maxima(c, copy->view, (weighting){0}, NULL, sizes);
    for (int64_t j = 0; j < count && method == DLA_QR_PIVOTED; j++)
        sizes[j] = j ? sizes[0] : dlai_largest_of(sizes, count);
    const double *scales =
        s->options.no_equilibration ? NULL : dlai_scales_if_needed(tall.type, sizes, count, room);
    s->scales = is_wide(s) ? (weighting){scales, NULL} : (weighting){NULL, scales};
    if (scales)
        dlai_weigh(copy->view, (weighting){NULL, scales}, false, copy->view);
    job_run(norm);
}

/* Of the part of R that counts. */
static void estimate_condition(linear_system *s, const dla_factors *f) {
    call *c = s->c;
    dla_factors *r = dlai_call_scratch(c, 1, sizeof *r);
    estimator e = {0};
    double norm = 0;
    job *measure = NULL;
    if (r) {
        *r = (dla_factors){.kind = DLA_TRIANGULAR, .method = &dlai_triangular, .options.triangle = DLA_UPPER};
        r->matrix.view = view_part(f->matrix.view, 0, 0, f->rank, f->rank);
        e = dlai_estimator_prepare(c, r);
        measure =
            dlai_norm_prepare(c, DLA_NORM_INF, (structure){STRUCTURE_TRIANGULAR, {0}}, r->matrix.view, &norm);
    }
    if (dlai_call_agree(c)) {
        job_run(measure);
        s->report.rcond = dlai_estimate_rcond(&e, DLA_NORM_INF, norm);
    }
}

/* X is exact for a B that differs by the residual's part in the range of A. `next` is `r` with another X, and
 * finds that part as the change that one more correction would make. The forward error is Wedin's bound. */
static void bound_errors(linear_system *s, const refiner *r, const refiner *next) {
    dlai_refiner_measure(r);
    dlai_block_fill(view_local(next->columns.x), 0);
    dlai_refiner_correct(next);
    dlai_block_fill(view_local(next->residual), 0);
    job_run(next->subtraction);
    dlai_maxima(s->c, next->residual, (weighting){s->scales.rows, NULL}, NULL, r->spare);

    dla_report *report = &s->report;
    double condition = 1 / report->rcond;
    double largest_scale = s->scales.cols ? dlai_largest_of(s->scales.cols, s->a.cols.length) : 1;
    report->backward_error = report->forward_error = 0;
    for (int64_t j = 0; j < r->residual.cols.length && report->rank > 0; j++) {
        double reach = s->norm * r->scaled_x_sizes[j];
        double backward = fmin(1, ratio(r->spare[j], reach + r->residual_sizes[j]));
        double change = fmax(backward, rounding_level(s->a.type, s->a.cols.length));
        double scaled = change * condition * (2 + (condition + 2) * ratio(r->residual_sizes[j], reach));
        report->backward_error = fmax(report->backward_error, backward);
        report->forward_error =
            fmax(report->forward_error, scaled * largest_scale * ratio(r->scaled_x_sizes[j], r->x_sizes[j]));
    }
}

static void solve(linear_system *s, const dla_factors *f) {
    dla_op op = is_wide(s) ? DLA_CONJ_TRANS : DLA_NO_TRANS;
    view x = s->wanted.x;
    refiner r = dlai_refiner_prepare(s, s->wanted, f, op);
    refiner next = r;
    next.columns.x = view_scratch(s->c, x, x.rows, x.cols);
    next.subtraction = s->storage->prepare_subtraction(s, next.columns.x, next.residual);
    if (!dlai_call_agree(s->c))
        return;
    dlai_refiner_start(&r);
    if (!s->options.no_refinement) {
        dlai_refiner_measure(&r);
        dlai_refiner_correct(&r);
        s->report.refinements = 1;
    }
    bound_errors(s, &r, &next);
    s->solved = true;
    dlai_judge_condition(s);
}

void dlai_solve_by_qr(linear_system *s, dla_method method) {
    dla_matrix copy = {0};
    load(s, method, &copy);
    dla_factors *f = dlai_factor_copy(s, &copy, method);
    if (f)
        estimate_condition(s, f);
    if (method == DLA_QR && call_ok(s->c) &&
        s->report.rcond <= fmax(f->options.tolerance, unit_roundoff(s->a.type)))
        dlai_fail(&s->c->failure, DLA_ERR_SINGULAR, "the matrix may be deficient in rank");
    if (call_ok(s->c))
        solve(s, f);
    dla_factors_destroy(f);
    dlai_matrix_clear(&copy);
}
