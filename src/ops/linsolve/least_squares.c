#include "ops/linsolve/least_squares.h"

#include "ops/blas/blas.h"

/* Scaling the columns apart would change the shortest solution if the rank is deficient. */
static const double *choose_scales(const fit *p, dla_method method, view tall, const double *sizes,
                                   double *room) {
    int64_t count = tall.cols.length;
    if (p->s->options.no_equilibration)
        return NULL;
    if (method == DLA_QR)
        return dlai_scales_if_needed(p->s, sizes, count, room);
    double scale = dlai_headroom_for(tall.type, tall.rows.length, dlai_largest_of(sizes, count));
    dlai_block_fill(block_of_doubles(room, count), scale);
    return scale == 1 ? NULL : room;
}

static void scale_columns(fit *p, dla_method method, view copy, double *sizes, double *room) {
    view_maxima(p->s->c, copy, (weighting){0}, NULL, sizes);
    p->scales = choose_scales(p, method, copy, sizes, room);
    p->s->scales = p->wide ? (weighting){p->scales, NULL} : (weighting){NULL, p->scales};
    if (p->scales)
        dlai_weigh(copy, (weighting){NULL, p->scales}, false, copy);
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

    if (call_ok(c) && p->finds_rank)
        p->heavy = dlai_heavy_rows_plan(c, copy->view);
    if (call_ok(c) && p->deflating)
        p->rule = (deflation){4 * rounding_level(tall.type, count), p->heavy.ceilings, p->heavy.shares, 0};
    while (dlai_next_pass(c)) {
        view_copy(c, tall, copy->view);
        if (call_runs(c))
            scale_columns(p, method, copy->view, sizes, room);
        s->norm = dlai_norm(c, p->wide ? DLA_NORM_ONE : DLA_NORM_INF, GENERAL, copy->view);
        if (call_runs(c) && p->finds_rank)
            dlai_heavy_rows_find(c, &p->heavy);
        if (p->deflating)
            dlai_heavy_rows_move(c, &p->heavy, false, copy->view);
    }
}

void dlai_fit_solve(const fit *p, dla_op op, view b, view x) {
    if (p->deflating && op == DLA_NO_TRANS)
        dlai_heavy_rows_move(p->s->c, &p->heavy, false, b);
    dlai_qr_solve(p->s->c, &p->solver, op, b, x);
    if (p->deflating && op != DLA_NO_TRANS)
        dlai_heavy_rows_move(p->s->c, &p->heavy, true, x);
}

/* A wide system's solution is already exact for nearby equations, and the rounding errors in the long sums of
 * its residual would only harm it. */
static void solve(fit *p) {
    linear_system *s = p->s;
    refiner *r = &p->refiner;
    *r = dlai_refiner_plan(s, s->wanted, p->f, p);
    p->solver = dlai_qr_solver(s->c, p->f, DLA_NO_TRANS);
    if (call_prepares(s->c))
        dlai_refiner_prepare(r);
    else if (call_ok(s->c))
        dlai_refiner_start(r);
    if (!s->options.no_refinement && !p->wide && call_runs(s->c) && call_ok(s->c)) {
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
    while (p.f && dlai_next_pass(s->c))
        solve(&p);
    dla_factors_destroy(p.f);
    dlai_matrix_clear(&copy);
}
