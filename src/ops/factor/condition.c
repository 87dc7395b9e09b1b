/* Hager's estimate of a one-norm, as refined by Higham (ACM Trans. Math. Software 14, 1988), in the steps of
 * LAPACK's lacn2. The vector stays distributed. All decisions rest on reductions, which give every rank the
 * same bits. */
#include "ops/factor/condition.h"

#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "ops/factor/fronts.h"
#include "ops/shared/storage.h"
#include "ops/shared/weights.h"

enum { MOST_UNIT_VECTORS = 4 };

/* For the one-norm of M = scale diag(left) A^-1 diag(right), or of its adjoint. */
typedef struct estimator {
    call *c;
    invertible a;
    bool adjoint;
    double scale;
    const double *sides[2]; /* left and right, or NULL */
    view x;
    block mine;     /* its entries, as a column that may have no rows */
    bool *positive; /* their last signs */
} estimator;

static void solve_by_factors(call *c, const void *context, dla_op op, view x) {
    dlai_solve(c, context, op, x, x);
}

invertible dlai_invertible(const dla_factors *f) {
    return (invertible){&f->matrix, solve_by_factors, f, false};
}

/* The solves get vectors of the size sqrt(norm), so that neither they nor their results leave the range. */
static double half_scale(double norm) {
    return norm > 0 && isfinite(norm) ? ldexp(1, ilogb(norm) / 2) : 1;
}

/* Its scratch lasts. */
static estimator plan(call *c, invertible a, dla_norm_kind kind, double norm) {
    view v = a.like->view;
    estimator e = {c, a, kind == DLA_NORM_INF, .scale = half_scale(norm)};
    e.x = storage_of(a.like)->vectors(c, a.like, v.type, v.rows.length, 1);
    e.mine = block_flat(view_local(e.x));
    e.positive = dlai_call_zeros(c, e.mine.rows, sizeof *e.positive);
    return e;
}

/* x = M x, or M^H x. */
static void multiply(const estimator *e, bool by_adjoint) {
    bool adjoint = by_adjoint != e->adjoint;
    if (e->sides[!adjoint] || e->scale != 1)
        dlai_weigh(e->x, (weighting){e->sides[!adjoint], &e->scale}, false, e->x);
    e->a.solve(e->c, e->a.context, adjoint ? DLA_CONJ_TRANS : DLA_NO_TRANS, e->x);
    if (e->sides[adjoint])
        dlai_weigh(e->x, (weighting){e->sides[adjoint], NULL}, false, e->x);
}

/* x = M x. Returns its one-norm, which is infinite after an overflow. */
static double measure_product(const estimator *e) {
    double sum = 0;
    multiply(e, false);
    dlai_block_sum_magnitudes(e->mine, false, &sum);
    sum_across(e->c->comm, block_of_doubles(&sum, 1));
    return isnan(sum) ? INFINITY : sum;
}

/* Of M^H x, the gradient of the norm. */
typedef struct ascent {
    double steepest; /* its largest magnitude */
    int64_t row;     /* the first that has it */
    double present;  /* its entry in the row before, or the magnitude of a complex one */
} ascent;

static ascent find_ascent(const estimator *e, int64_t row_before) {
    multiply(e, true);
    int64_t local = dlai_block_find_largest_magnitude(e->mine);
    double mine = local < 0 ? -1 : cabs(dlai_block_get(e->mine, local, 0)), all[2] = {mine, -INFINITY};
    block entry;
    if (view_holds(e->x, row_before, 0, &entry))
        all[1] = (type_is_complex(entry.type) ? cabs : creal)(dlai_block_get(entry, 0, 0));
    max_across(e->c->comm, block_of_doubles(all, 2));
    int32_t row = mine == all[0] ? (int32_t)axis_global(e->x.rows, local) : INT32_MAX;
    min_across(e->c->comm, block_of_indices(&row, 1));
    return (ascent){all[0], row, all[1]};
}

/* From x = M (1, ..., 1) / n and its norm, to the columns of M that the gradient points to. */
static double climb(const estimator *e, double estimate) {
    int64_t row = 0;
    for (int step = 0; step < MOST_UNIT_VECTORS && isfinite(estimate); step++) {
        bool turned = dlai_block_take_signs(e->mine, e->positive);
        if (step > 0 && !holds_on_any_rank(e->c->comm, turned))
            break;
        ascent up = find_ascent(e, row);
        if (!isfinite(up.steepest))
            return INFINITY;
        if (step > 0 && up.present == up.steepest)
            break;
        row = up.row;
        block entry;
        dlai_block_fill(e->mine, 0);
        if (view_holds(e->x, row, 0, &entry))
            dlai_block_set(entry, 0, 0, 1);
        double before = estimate;
        estimate = measure_product(e);
        if (estimate <= before)
            break;
    }
    return estimate;
}

/* A step. The last vector catches matrices on which the climb stops far too low. */
static double search(const estimator *e) {
    int64_t n = e->x.rows.length;
    if (call_prepares(e->c)) {
        e->a.solve(e->c, e->a.context, DLA_NO_TRANS, e->x);
        e->a.solve(e->c, e->a.context, DLA_CONJ_TRANS, e->x);
        return 0;
    }
    dlai_block_fill(e->mine, 1);
    if (e->a.starts_at_random && n > 1)
        dlai_fill_random(AS_MATRIX(e->x), 2);
    dlai_block_scale(1 / (double)n, e->mine);
    double estimate = measure_product(e);
    if (n == 1)
        return estimate;
    estimate = climb(e, estimate);
    for (local_part p = {0}; view_next_part(e->x, &p);)
        dlai_block_fill_alternating(p.entries, p.rows.start, 1 / (double)(n - 1));
    return fmax(estimate, measure_product(e) / (1.5 * (double)n));
}

double dlai_estimate_inverse(call *c, invertible a, dla_norm_kind kind, double norm, double *left,
                             double *right) {
    RELEASE_ON_RETURN(c);
    if (a.like->view.rows.length == 0)
        return 0;
    estimator e = plan(c, a, kind, norm);
    double *sides[2] = {left, right}, largest[2] = {1, 1};
    for (int side = 0; side < 2 && call_runs(c); side++) {
        e.sides[side] = sides[side];
        if (sides[side])
            largest[side] = dlai_normalize(holders_by_row(c, e.x), sides[side], held_by_row(e.x));
    }
    if (largest[0] == 0 || largest[1] == 0)
        return 0;
    return search(&e) * (largest[1] / e.scale) * largest[0];
}

double dlai_estimate_rcond(call *c, invertible a, dla_norm_kind kind, double norm) {
    RELEASE_ON_RETURN(c);
    if (a.like->view.rows.length == 0 || norm == 0)
        return a.like->view.rows.length == 0;
    estimator e = plan(c, a, kind, norm);
    double scaled = search(&e);
    return scaled > 0 ? fmin(1, e.scale / norm / scaled) : 0;
}

dla_status dla_rcond(const dla_factors *factors, dla_norm_kind kind, double norm, double *rcond) {
    call c;

    if (dlai_call_begin_with_square(&c, __func__, factors) &&
        dlai_check_choice(&c, "kind", (int)kind, DLA_NORM_ONE, DLA_NORM_INF) &&
        dlai_check_scalar(&c, "norm", norm, DLA_F64) && dlai_check_pointer(&c, "rcond", rcond) &&
        !(norm >= 0))
        REFUSE(&c, "the norm is %g; it must be at least 0", norm);
    double found = 0;
    while (dlai_next_pass(&c))
        if (!factors_are_singular(factors))
            found = dlai_estimate_rcond(&c, dlai_invertible(factors), kind, norm);
    if (c.failure.status == DLA_ERR_SINGULAR &&
        rcond) /* QR finds a zero pivot only as it prepares to solve */
        call_forget_failure(&c);
    if (call_ok(&c))
        *rcond = found;
    return dlai_call_end(&c);
}
