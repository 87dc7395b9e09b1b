#include "dist/transfer.h"
#include "ops/linsolve/system.h"

refiner dlai_refiner_prepare(const linear_system *s, columns which, const dla_factors *f, dla_op op) {
    call *c = s->c;
    view x = which.x;
    int64_t count = x.cols.length;
    dla_type precision = f->matrix.view.type;
    refiner r = {.s = s, .columns = which};
    r.residual = dlai_default_scratch(c, x.grid, x.type, s->a.rows.length, count);
    r.given = dlai_default_scratch(c, x.grid, precision, s->a.rows.length, count);
    r.found = s->a.rows.length == x.rows.length
                  ? r.given
                  : dlai_default_scratch(c, x.grid, precision, x.rows.length, count);
    r.subtraction = s->storage->prepare_subtraction(s, x, r.residual);
    r.solve = dlai_solve_prepare(c, f, op, r.given, r.found);
    r.residual_sizes = dlai_call_scratch(c, count, sizeof(double));
    r.x_sizes = dlai_call_scratch(c, count, sizeof(double));
    r.scaled_x_sizes = dlai_call_scratch(c, count, sizeof(double));
    r.spare = dlai_call_scratch(c, count, sizeof(double));
    r.reciprocals = s->scales.cols ? dlai_call_scratch(c, x.rows.length, sizeof(double)) : NULL;
    dlai_transfer_prepare(c, x.type, x.type);
    return r;
}

static void find_residual(const refiner *r, bool x_is_zero) {
    const linear_system *s = r->s;
    view_copy(s->c, r->columns.b, r->residual);
    dlai_weigh(r->residual, (weighting){NULL, r->columns.boosts}, false, r->residual);
    if (!x_is_zero)
        job_run(r->subtraction);
    dlai_weigh(r->residual, (weighting){s->scales.rows, NULL}, false, r->residual);
    dlai_maxima(s->c, r->residual, (weighting){0}, NULL, r->residual_sizes);
}

/* The solve gets columns of the size sqrt(norm), which suits either precision. */
void dlai_refiner_correct(const refiner *r) {
    int64_t count = r->residual.cols.length;
    int middle = -ilogb(scale_for(r->s->norm)) / 2;
    for (int64_t j = 0; j < count; j++)
        r->spare[j] = power_of_two(middle + ilogb(scale_for(r->residual_sizes[j])));
    dlai_weigh(r->residual, (weighting){NULL, r->spare}, false, r->given);
    job_run(r->solve);
    for (int64_t j = 0; j < count; j++)
        r->spare[j] = 1 / r->spare[j];
    dlai_weigh(r->found, (weighting){r->s->scales.cols, r->spare}, true, r->columns.x);
}

void dlai_refiner_start(const refiner *r) {
    for (int64_t i = 0; r->reciprocals && i < r->columns.x.rows.length; i++)
        r->reciprocals[i] = 1 / r->s->scales.cols[i];
    dlai_block_fill(view_local(r->columns.x), 0);
    find_residual(r, true);
    dlai_refiner_correct(r);
}

void dlai_refiner_measure(const refiner *r) {
    find_residual(r, false);
    dlai_maxima(r->s->c, r->columns.x, (weighting){0}, NULL, r->x_sizes);
    dlai_maxima(r->s->c, r->columns.x, (weighting){r->reciprocals, NULL}, NULL, r->scaled_x_sizes);
}
