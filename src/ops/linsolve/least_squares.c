#include "ops/linsolve/least_squares.h"

#include "dist/move/transfer.h"
#include "ops/algorithms.h"
#include "ops/shared/weights.h"

/* Scaling the columns apart would change the shortest solution if the rank is deficient. */
static const double *choose_scales(const fit *p, dla_method method, view tall, const double *sizes,
                                   double *room) {
    int64_t count = tall.cols.length;
    if (p->s->options.no_equilibration)
        return NULL;
    if (method == DLA_QR)
        return dlai_scales_if_needed(tall.type, sizes, count, room);
    double scale = dlai_headroom_for(tall.type, tall.rows.length, dlai_largest_of(sizes, count));
    dlai_block_fill(block_packed(DLA_F64, room, count, 1), scale);
    return scale == 1 ? NULL : room;
}

static void load(fit *p, dla_method method, dla_matrix *copy) {
    linear_system *s = p->s;
    call *c = s->c;
    view tall = view_op(p->wide ? DLA_CONJ_TRANS : DLA_NO_TRANS, s->a);
    int64_t count = tall.cols.length;
    view shape;
    if (dlai_matrix_describe(c, tall.grid, tall.type, tall.rows.length, count, NULL, &shape))
        dlai_matrix_allocate(c, copy, shape);
    double *sizes = dlai_call_scratch(c, count, sizeof *sizes);
    double *room = dlai_call_scratch(c, count, sizeof *room);
    job *norm = NULL, *sort = NULL;
    if (call_ok(c))
        norm =
            dlai_norm_prepare(c, p->wide ? DLA_NORM_ONE : DLA_NORM_INF, (structure){0}, copy->view, &s->norm);
    if (call_ok(c) && p->finds_rank)
        p->heavy = dlai_heavy_rows_prepare(c, copy->view);
    if (call_ok(c) && p->deflating) {
        sort = dlai_heavy_rows_prepare_move(c, &p->heavy, false, copy->view);
        p->rule = (deflation){4 * rounding_level(tall.type, count), p->heavy.ceilings, p->heavy.shares, 0};
    }
    dlai_transfer_prepare(c, tall.type, tall.type);
    if (!dlai_call_agree(c))
        return;
    view_copy(c, tall, copy->view);
    view_maxima(c, copy->view, (weighting){0}, NULL, sizes);
    p->scales = choose_scales(p, method, tall, sizes, room);
    s->scales = p->wide ? (weighting){p->scales, NULL} : (weighting){NULL, p->scales};
    if (p->scales)
        dlai_weigh(copy->view, (weighting){NULL, p->scales}, false, copy->view);
    job_run(norm);
    if (p->finds_rank)
        dlai_heavy_rows_find(c, &p->heavy);
    if (sort)
        job_run(sort);
}

job *dlai_fit_in_order(const fit *p, job *solve, dla_op op, view b) {
    if (!p->deflating)
        return solve;
    bool back = op != DLA_NO_TRANS;
    job *reorder = dlai_heavy_rows_prepare_move(p->s->c, &p->heavy, back, b);
    return dlai_sequence_prepare(p->s->c, back ? solve : reorder, back ? reorder : solve);
}

/* A wide system's solution is already exact for nearby equations, and the rounding errors in the long sums of
 * its residual would only harm it. */
static void solve(fit *p) {
    linear_system *s = p->s;
    dla_op op = p->wide ? DLA_CONJ_TRANS : DLA_NO_TRANS;
    refiner *r = &p->refiner;
    *r = dlai_refiner_prepare(s, s->wanted, p->f, op);
    r->solve = dlai_fit_in_order(p, r->solve, op, p->wide ? r->found : r->given);
    if (!dlai_call_agree(s->c))
        return;
    dlai_refiner_start(r);
    if (!s->options.no_refinement && !p->wide && call_ok(s->c)) {
        dlai_refiner_correct(r);
        dlai_refiner_measure(r);
        s->report.refinements = 1;
    }
    if (call_ok(s->c))
        dlai_fit_judge(p);
}

void dlai_solve_least_squares(linear_system *s, dla_method method, dla_type precision) {
    (void)precision;
    fit p = {.s = s, .wide = s->a.rows.length < s->a.cols.length};
    p.finds_rank = !s->options.has_tolerance && s->options.tolerance == 0;
    p.deflating = p.finds_rank && method == DLA_QR_PIVOTED;
    dla_matrix copy = {0};
    load(&p, method, &copy);
    p.f = dlai_factor_copy(s, &copy, method, p.deflating ? &p.rule : NULL);
    if (p.f)
        solve(&p);
    dla_factors_destroy(p.f);
    dlai_matrix_clear(&copy);
}
