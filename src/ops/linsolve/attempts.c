/* Which methods are tried, in what order, and what every attempt begins and ends with. */
#include "core/kernels.h"
#include "core/runtime.h"
#include "dist/relay.h"
#include "ops/linsolve/system.h"
#include <inttypes.h>

dla_factors *dlai_factor_copy(linear_system *s, const dla_matrix *copy, dla_method method) {
    call *c = s->c;
    dla_factor_options options = {.triangle = s->triangle,
                                  .tolerance = s->options.tolerance,
                                  .has_tolerance = s->options.has_tolerance};
    if (method_is_qr(method) && !options.has_tolerance && options.tolerance == 0)
        options.tolerance = 2 * rounding_level(s->a.type, max64(s->a.rows.length, s->a.cols.length));
    s->report.equilibrated = s->scales.rows || s->scales.cols;
    dla_factors *f = call_ok(c) ? dlai_factors_allocate(c, copy, method, &options) : NULL;
    job *work = NULL;
    call loaded = *c;
    do {
        if (f)
            work = s->checkpoints && method_can_resume(method) ? dlai_resumable_prepare(c, f, s->checkpoints)
                                                               : f->method->prepare_factor(c, f);
    } while (dlai_agree_or_prepare_again(c, &loaded));
    if (call_ok(c)) {
        dlai_progress("factor", 0);
        job_run(work);
    }
    if (!dlai_call_agree(c)) {
        dla_factors_destroy(f);
        return NULL;
    }
    dlai_progress("factor", 1);
    s->report.rank = f->rank;
    return f;
}

void dlai_judge_condition(linear_system *s) {
    if (s->report.rcond < unit_roundoff(s->a.type))
        dlai_fail(&s->c->failure, DLA_ERR_SINGULAR,
                  "the matrix is singular to working precision: its condition number is about %.1e",
                  1 / s->report.rcond);
}

/* Forgets the previous attempt's failure, and gives this one a workspace of its own. Returns its status. */
static dla_status attempt(linear_system *s, dla_method method, dla_type precision) {
    call *c = s->c;
    call outer = *c;
    c->failure.status = DLA_OK;
    c->agreed = false;
    c->workspace = (workspace){0};
    s->solved = false;
    s->report = (dla_report){method,
                             precision,
                             s->report.fallback,
                             .rank = min64(s->a.rows.length, s->a.cols.length),
                             .rcond = NAN,
                             .backward_error = NAN,
                             .forward_error = NAN};
    if (method_is_qr(method))
        dlai_solve_by_qr(s, method);
    else
        dlai_solve_square(s, method, precision);
    if (c->failure.status == DLA_ERR_SINGULAR && !s->solved)
        s->report.rcond = 0;
    dlai_workspace_free(&c->workspace);
    c->workspace = outer.workspace;
    c->tile_buffers = outer.tile_buffers;
    c->tile_bytes = outer.tile_bytes;
    return c->failure.status;
}

void dlai_try_least_squares(linear_system *s) {
    if (s->options.method == DLA_QR_PIVOTED || attempt(s, DLA_QR, s->a.type) == DLA_ERR_SINGULAR)
        attempt(s, DLA_QR_PIVOTED, s->a.type);
}

static dla_status try_precision(linear_system *s, dla_method method, dla_type precision) {
    dla_status status = attempt(s, method, precision);
    /* An earlier run may have gone on from Cholesky to LU. */
    bool went_on = s->checkpoints && method == DLA_CHOLESKY && s->checkpoints->found == DLA_LU;
    if (s->options.method || (status != DLA_ERR_NOT_DEFINITE && !went_on))
        return status;
    return attempt(s, indefinite_method(s), precision);
}

/* Returns whether that settles the matter. */
static bool try_single_precision(linear_system *s, dla_method method, double largest) {
    const kernels *single = dlai_kernels(DLA_F32);
    if (largest > single->largest || largest < single->smallest / unit_roundoff(DLA_F32)) {
        s->report.fallback = DLA_FALLBACK_RANGE;
        return false;
    }
    dla_status status = try_precision(s, method, s->a.type == DLA_F64 ? DLA_F32 : DLA_C64);
    if (status == DLA_OK || status == DLA_ERR_MEMORY || status == DLA_ERR_COMMUNICATION ||
        status == DLA_ERR_CANCELLED)
        return true;
    s->report.fallback = status == DLA_ERR_RANGE ? DLA_FALLBACK_RANGE : DLA_FALLBACK_NO_CONVERGENCE;
    return false;
}

void dlai_try_square(linear_system *s, dla_method method, double largest) {
    bool mixed = s->options.mixed_precision && !type_is_single(s->a.type) && method != DLA_TRIANGULAR;
    if (mixed && try_single_precision(s, method, largest))
        return;
    dla_status status = try_precision(s, method, s->a.type);
    if (s->options.method || s->band || (status != DLA_ERR_NO_CONVERGENCE && status != DLA_ERR_RANGE))
        return;
    s->report.fallback = DLA_FALLBACK_GROWTH;
    dlai_try_least_squares(s);
    if (s->report.rank < s->a.rows.length)
        dlai_fail(&s->c->failure, DLA_ERR_SINGULAR,
                  "the matrix is singular to working precision: its rank is %" PRId64, s->report.rank);
}
