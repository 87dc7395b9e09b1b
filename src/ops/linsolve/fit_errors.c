/* The condition and the errors of a least-squares solution.
 *
 * QR is exact for a matrix whose columns are each off by a few u of their own norm. So the bounds are Wedin's
 * for columns of norm 1, with K = ||(R D^-1)^-1|| for R's column norms D, on the part of R within the rank.
 * To them comes what can be measured: one more correction, and for a wide matrix, the distance of x from its
 * rows' span. */
#include "ops/blas/blas.h"
#include "ops/factor/condition.h"
#include "ops/linsolve/least_squares.h"
#include "ops/shared/diagonal.h"

typedef struct judge {
    fit *p;
    refiner next;     /* the fit's, with another X */
    view multipliers; /* of a wide matrix */
    view r;
    invertible triangle; /* R as its own factor */
    double norm;
    block diagonal;
    double *norms, *factors, *weights; /* by column of R, of R again, and of T */
    double *changes, *weighted_sizes;  /* by column of X */
} judge;

static judge plan(fit *p) {
    call *c = p->s->c;
    view x = p->s->wanted.x, packed = p->f->matrix.view;
    int64_t count = packed.cols.length;
    judge j = {p, p->refiner, p->refiner.given, .r = view_part(packed, 0, 0, p->f->rank, p->f->rank)};
    j.next.columns.x = view_scratch(c, x, x.rows, x.cols);
    j.diagonal = block_scratch(c, x.type, p->f->rank, 1);
    j.norms = dlai_call_scratch(c, count, sizeof(double));
    j.factors = dlai_call_scratch(c, count, sizeof(double));
    j.weights = dlai_call_scratch(c, count, sizeof(double));
    j.changes = dlai_call_zeros(c, x.cols.length, sizeof(double));
    j.weighted_sizes = dlai_call_scratch(c, x.cols.length, sizeof(double));
    return j;
}

/* A step: x -= A^H y, for the best y. It is given x in the refiner's `found` too. */
static void subtract_projection(const judge *j) {
    const fit *p = j->p;
    dlai_fit_solve(p, DLA_NO_TRANS, p->refiner.found, j->multipliers);
    if (call_runs(p->s->c))
        dlai_weigh(j->multipliers, (weighting){p->scales, NULL}, false, j->multipliers);
    dlai_gemm(p->s->c, -1, view_adjoint(p->s->a), j->multipliers, 1, j->next.columns.x);
}

/* X is exact for a B that differs by the residual's part in the range of A, which is the change to A X that
 * one more correction would make. */
static void measure_correction(const judge *j) {
    linear_system *s = j->p->s;
    const refiner *r = &j->p->refiner;
    dlai_block_fill(view_local(j->next.columns.x), 0);
    dlai_refiner_correct(&j->next);
    view_maxima(s->c, j->next.columns.x, (weighting){0}, NULL, j->changes);
    dlai_block_fill(view_local(j->next.residual), 0);
    subtract_product(s, j->next.columns.x, j->next.residual);
    view_maxima(s->c, j->next.residual, (weighting){s->scales.rows, NULL}, NULL, r->spare);
    s->report.backward_error = 0;
    for (int64_t k = 0; k < r->residual.cols.length; k++) {
        double whole = s->norm * r->scaled_x_sizes[k] + r->residual_sizes[k];
        s->report.backward_error = fmax(s->report.backward_error, fmin(1, ratio(r->spare[k], whole)));
        j->changes[k] = ratio(j->changes[k], r->x_sizes[k]);
    }
}

/* x - A^H y for the best y. The size that x is given keeps y in range. */
static void measure_distance_from_span(const judge *j) {
    const fit *p = j->p;
    const refiner *r = &p->refiner;
    double largest_scale = p->scales ? dlai_largest_of(p->scales, j->multipliers.rows.length) : 1;
    int middle = (ilogb(scale_for(largest_scale)) - ilogb(scale_for(p->s->norm))) / 2;
    for (int64_t k = 0; k < r->residual.cols.length; k++)
        r->spare[k] = power_of_two(middle + ilogb(scale_for(r->x_sizes[k])));
    dlai_weigh(r->columns.x, (weighting){NULL, r->spare}, false, r->found);
    block_copy(view_local(r->found), view_local(j->next.columns.x));
    subtract_projection(j);
    view_maxima(p->s->c, j->next.columns.x, (weighting){0}, NULL, j->weighted_sizes);
    for (int64_t k = 0; k < r->residual.cols.length; k++)
        j->changes[k] += ratio(j->weighted_sizes[k], r->x_sizes[k] * r->spare[k]);
}

/* A step. */
static double rcond_after_scaling(judge *j, weighting w) {
    call *c = j->p->s->c;
    if (call_runs(c))
        dlai_weigh(j->r, w, false, j->r);
    j->norm = dlai_norm(c, DLA_NORM_INF, (structure){STRUCTURE_TRIANGULAR, UPPER}, j->r);
    return dlai_estimate_rcond(c, j->triangle, DLA_NORM_INF, call_runs(c) ? j->norm : 1);
}

/* Rows of very unlike weights make R's columns nearly parallel, and yet the rank is sure if R has no more
 * than its diagonal to show for it. The columns have been scaled by `factors`. */
static bool rows_explain_condition(judge *j) {
    int64_t rank = j->diagonal.rows;
    for (int64_t i = 0; i < rank; i++)
        j->factors[i] = 1 / j->factors[i];
    dlai_weigh(j->r, (weighting){NULL, j->factors}, false, j->r);
    gather_diagonal(j->p->s->c, j->r, j->diagonal);
    for (int64_t i = 0; i < rank; i++)
        j->factors[i] = scale_for(scalar_size(dlai_block_get(j->diagonal, i, 0)));
    return rcond_after_scaling(j, (weighting){j->factors, NULL}) >= unit_roundoff(j->r.type);
}

/* Rounding errors in heavy rows that depend on each other may have drowned light rows that would raise the
 * rank. */
static bool rank_is_in_doubt(const fit *p) {
    double drowned = 16 * p->rule.tolerance / sqrt((double)p->f->matrix.view.rows.length);
    return p->deflating && p->f->rank < p->f->scalars.rows &&
           (p->heavy.least_size < drowned * p->rule.noise || p->heavy.least_weight < drowned);
}

/* Besides a small rcond, a few heavy rows cost digits that pivoting saves. */
static bool needs_pivoting(const fit *p) {
    view packed = p->f->matrix.view;
    double rcond = p->s->report.rcond, uneven = 0x1p-6;
    double doubt =
        p->f->options.has_tolerance ? p->f->options.tolerance : 4 * qr_noise(packed.type, packed.rows.length);
    return rcond <= fmax(doubt, unit_roundoff(packed.type)) ||
           (p->finds_rank && fmax(rcond, p->heavy.evenness) < uneven);
}

/* `weights` takes x to the units in which all columns have the largest one's norm, and `reach` takes errors
 * back. */
static double forward_error(const judge *j) {
    const fit *p = j->p;
    const linear_system *s = p->s;
    const refiner *r = &p->refiner;
    int64_t length = p->f->matrix.view.rows.length, count = p->f->scalars.rows;
    double largest = dlai_largest_of(j->norms, count);
    double *back = j->norms;
    for (int64_t i = 0; i < count; i++) {
        int64_t col = p->f->pivots[i];
        j->weights[col] = j->norms[i] / largest / fit_scale(p, col);
        back[i] = fmin(1 / j->weights[col], type_largest(DLA_F64));
    }
    bool deficient = p->f->rank < count;
    double reach = p->wide && !deficient
                       ? 0
                       : dlai_estimate_inverse(s->c, j->triangle, DLA_NORM_INF, j->norm, back, NULL);
    if (!p->wide)
        view_maxima(s->c, r->columns.x, (weighting){j->weights, NULL}, NULL, j->weighted_sizes);
    double k = 1 / (s->report.rcond * j->norm);
    double few = rounding_level(s->a.type, count), many = rounding_level(s->a.type, length);
    double root_count = sqrt((double)count), root_length = sqrt((double)length);
    /* ||R^-1|| times the largest column, and the angle by which noise can turn the null space. */
    double inverse = reach / fit_scale(p, 0);
    double turn = !deficient ? 0 : few * root_count * inverse * (p->deflating ? p->rule.noise / largest : 1);
    double worst = 0;
    for (int64_t col = 0; col < r->residual.cols.length; col++) {
        double size = r->x_sizes[col], residual = r->residual_sizes[col] / largest;
        double bound = 2 * j->changes[col] + dlai_refiner_underflow(r, col);
        if (p->wide)
            bound += 2 * many * k +
                     (deficient ? turn * (root_length + inverse * root_count * ratio(residual, size)) : 0);
        else
            bound +=
                turn + reach * ratio(few * root_count * j->weighted_sizes[col] +
                                         root_length * residual * (qr_noise(s->a.type, length) + few * k),
                                     size);
        worst = fmax(worst, isnan(bound) ? INFINITY : bound);
    }
    return worst;
}

void dlai_fit_judge(fit *p) {
    linear_system *s = p->s;
    judge j = plan(p);
    const dla_factors r = upper_triangle_as_factors(j.r);
    j.triangle = dlai_invertible(&r);
    if (call_prepares(s->c)) {
        dlai_refiner_prepare(&j.next);
        if (p->wide)
            subtract_projection(&j);
        rcond_after_scaling(&j, (weighting){0});
        return;
    }
    measure_correction(&j);
    if (p->wide)
        measure_distance_from_span(&j);
    view packed = p->f->matrix.view;
    dlai_column_norms(s->c, region_triangle(false), view_rows(packed, 0, p->f->rank), j.norms, j.factors);
    for (int64_t i = 0; i < p->f->rank; i++)
        j.factors[i] = j.norms[i] > 0 ? fmin(1 / j.norms[i], type_largest(DLA_F64)) : 1;
    s->report.rcond = rcond_after_scaling(&j, (weighting){NULL, j.factors});
    if (p->f->kind == DLA_QR && needs_pivoting(p)) {
        dlai_fail(&s->c->failure, DLA_ERR_SINGULAR, "the matrix may be deficient in rank");
        return;
    }
    s->solved = call_ok(s->c);
    s->report.forward_error = p->f->rank == 0 ? 0 : rank_is_in_doubt(p) ? INFINITY : forward_error(&j);
    if (!p->deflating || (s->report.rcond < unit_roundoff(packed.type) && !rows_explain_condition(&j)))
        dlai_judge_condition(s);
}
