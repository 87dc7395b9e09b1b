#include "ops/factor/fronts.h"
#include "ops/linsolve/least_squares.h"
#include "ops/linsolve/rough.h"
#include <string.h>

columns dlai_columns_plan(const linear_system *s, view b) {
    int64_t count = b.cols.length;
    columns wanted = {.b = b, .x = vectors_scratch(s, b.type, s->a.cols.length, count)};
    wanted.b_sizes = dlai_call_scratch(s->c, count, sizeof(double));
    wanted.boosts = dlai_call_scratch(s->c, count, sizeof(double));
    return wanted;
}

refiner dlai_refiner_plan(const linear_system *s, columns which, const dla_factors *f,
                          const fit *least_squares) {
    call *c = s->c;
    view x = which.x;
    int64_t count = x.cols.length;

    refiner r = {.s = s, .columns = which, .f = f, .fit = least_squares};
    r.residual = vectors_scratch(s, x.type, s->a.rows.length, count);
    r.given = vectors_scratch(s, x.type, s->a.rows.length, count);
    r.found = s->a.rows.length == x.rows.length ? r.given : vectors_scratch(s, x.type, x.rows.length, count);

    r.residual_sizes = dlai_call_scratch(c, count, sizeof(double));
    r.x_sizes = dlai_call_scratch(c, count, sizeof(double));
    r.scaled_x_sizes = dlai_call_scratch(c, count, sizeof(double));
    r.first_sizes = dlai_call_scratch(c, count, sizeof(double));
    r.spare = dlai_call_scratch(c, count, sizeof(double));
    r.reciprocals = s->scales.cols ? dlai_call_scratch(c, held_by_row(x), sizeof(double)) : NULL;
    return r;
}

static void solve(const refiner *r) {
    if (r->fit)
        dlai_fit_solve(r->fit, r->fit->wide ? DLA_CONJ_TRANS : DLA_NO_TRANS, r->given, r->found);
    else if (!r->rough)
        dlai_solve(r->s->c, r->f, DLA_NO_TRANS, r->given, r->found);
    else if (call_runs(r->s->c))
        dlai_rough_solve(r->rough, DLA_NO_TRANS, r->given);
}

/* A step: B, or a copy that lies as the residual does. */
static view aligned_b(const refiner *r) {
    if (views_aligned(r->columns.b, r->residual))
        return r->columns.b;
    view_copy(r->s->c, r->columns.b, r->residual);
    return r->residual;
}

void dlai_refiner_prepare(const refiner *r) {
    aligned_b(r);
    subtract_product(r->s, r->columns.x, r->residual);
    solve(r);
}

static void find_residual(const refiner *r, bool x_is_zero) {
    const linear_system *s = r->s;
    dlai_weigh(aligned_b(r), (weighting){NULL, r->columns.boosts}, false, r->residual);
    if (!x_is_zero)
        subtract_product(s, r->columns.x, r->residual);
    if (s->scales.rows)
        dlai_weigh(r->residual, (weighting){s->scales.rows, NULL}, false, r->residual);
    view_maxima(s->c, r->residual, (weighting){0}, NULL, r->residual_sizes);
}

void dlai_refiner_correct(const refiner *r) {
    block_copy(view_local(r->residual), view_local(r->given));
    solve(r);
    dlai_weigh(r->found, (weighting){r->s->scales.cols, NULL}, true, r->columns.x);
}

static void solve_afresh(const refiner *r) {
    dlai_block_fill(view_local(r->columns.x), 0);
    find_residual(r, true);
    memcpy(r->first_sizes, r->residual_sizes, (size_t)r->residual.cols.length * sizeof(double));
    dlai_refiner_correct(r);
    dlai_refiner_measure(r);
}

/* Multiplies the boosts of the columns that have overflowed by a factor below 1, or of those whose rounding
 * errors underflow by one above. B itself must stay well within the range. Returns whether any has changed.
 */
static bool adjust_boosts(const refiner *r, double factor) {
    double u = unit_roundoff(r->residual.type);
    bool changed = false;
    for (int64_t j = 0; j < r->residual.cols.length; j++) {
        double *boost = &r->columns.boosts[j];
        double b_size = r->columns.b_sizes[j] * *boost;
        bool overflowed = isinf(fmax(r->x_sizes[j], r->residual_sizes[j]));
        bool tiny =
            fmin(b_size, fmin(r->first_sizes[j], r->x_sizes[j])) < type_smallest(r->residual.type) / (u * u);
        bool wanted = factor < 1 ? overflowed && b_size * factor > type_smallest(r->residual.type) / u
                                 : !overflowed && tiny && b_size > 0 &&
                                       b_size * factor < type_largest(r->residual.type) * u;
        if (wanted && isnormal(*boost * factor) && isnormal(1 / (*boost * factor))) {
            *boost *= factor;
            changed = true;
        }
    }
    return changed;
}

/* A boost below 1 costs the smallest entries digits, so it is taken only after an overflow, and gently at
 * first. */
void dlai_refiner_start(const refiner *r) {
    for (int64_t i = 0, n = held_by_row(r->columns.x); r->reciprocals && i < n; i++)
        r->reciprocals[i] = 1 / r->s->scales.cols[i];
    for (int64_t j = 0; j < r->residual.cols.length; j++)
        r->columns.boosts[j] = 1;
    view_maxima(r->s->c, r->columns.b, (weighting){0}, NULL, r->columns.b_sizes);
    double u = unit_roundoff(r->residual.type);
    do
        solve_afresh(r);
    while (adjust_boosts(r, 1 / (u * u)));
    for (int exponent = -2; adjust_boosts(r, power_of_two(exponent)); exponent *= 2)
        solve_afresh(r);
}

double dlai_refiner_underflow(const refiner *r, int64_t col) {
    dla_type type = r->residual.type;
    double spacing = type_smallest(type) * 2 * unit_roundoff(type);
    if (r->x_sizes[col] == 0)
        return r->columns.b_sizes[col] > 0;
    return fmin(1, spacing * r->columns.boosts[col] / r->x_sizes[col]);
}

void dlai_refiner_measure(const refiner *r) {
    find_residual(r, false);
    view_maxima(r->s->c, r->columns.x, (weighting){0}, NULL, r->x_sizes);
    view_maxima(r->s->c, r->columns.x, (weighting){r->reciprocals, NULL}, NULL, r->scaled_x_sizes);
}
