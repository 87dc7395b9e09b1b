/* Band LU and Cholesky as methods: the order of the work, the verdict on it, and the determinant. */
#include "ops/band/band.h"
#include "ops/band/factors.h"
#include "ops/shared/scan.h"
#include <inttypes.h>

typedef struct band_job {
    job job;
    call *c;
    band_factors *factors;
    void *buffer;
} band_job;

bool dlai_band_check_finite(call *c, const char *name, const band *b, int64_t below, int64_t above) {
    block read = block_rows(b->stored, b->upper - above, b->upper + below + 1);
    int64_t i, j;
    if (!dlai_find_not_finite(read, &i, &j))
        return call_ok(c);
    dla_scalar value = dlai_block_get(read, i, j);
    int64_t col = band_cols(b).start + j;
    int64_t row = col + i - above;
    return dlai_fail_at(&c->failure, DLA_ERR_NOT_FINITE, row, col,
                        "entry (%" PRI_INDEX ", %" PRI_INDEX ") of %s is %s", row, col, name,
                        isnan(creal(value)) || isnan(cimag(value)) ? "NaN" : "infinite");
}

/* NaN and infinity always spoil a pivot of Cholesky's, so only a failure calls for a search. */
static void report(call *c, const band_factors *f, bad_pivots bad) {
    int64_t col = min64(bad.vanishing, bad.overflowing);
    if (col == INT64_MAX)
        return;
    if (f->definite) {
        dlai_band_check_finite(c, "the matrix", f->from, f->before, f->after);
        if (dlai_call_agree(c))
            dlai_fail_at(&c->failure, DLA_ERR_NOT_DEFINITE, col, col,
                         "the matrix is not positive definite: pivot %" PRI_INDEX " is not positive", col);
    } else if (bad.overflowing < INT64_MAX) {
        dlai_fail_at(&c->failure, DLA_ERR_RANGE, bad.overflowing, bad.overflowing,
                     "the factors overflow %s in column %" PRI_INDEX "; scale the matrix down",
                     type_name(f->shape.stored.type), bad.overflowing);
    } else {
        dlai_fail_zero_pivot(c, col);
    }
}

static void factor(job *self) {
    const band_job *plan = (band_job *)self;
    band_factors *f = plan->factors;
    bad_pivots bad = {INT64_MAX, INT64_MAX};
    dlai_band_factor_part(f, f->from, &bad);
    dlai_band_factor_tree(f, plan->buffer, &bad);
    dlai_comm_allreduce(plan->c->comm, REDUCE_MIN, DLA_I64, &bad, sizeof bad / sizeof(int64_t));
    report(plan->c, f, bad);
    f->from = NULL;
}

static job *prepare_factor(call *c, dla_factors *factors) {
    band_factors *f = band_factors_of(factors);
    block message = block_scratch(c, f->shape.stored.type, border_size(f), border_size(f));
    band_job *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (band_job){{factor}, c, f, message.data};
    if (!f->definite)
        dlai_band_check_finite(c, "the matrix", f->from, f->before, f->after);
    return &plan->job;
}

/* Pivot rows lie `after` places before their columns, except at the matrix's two ends; and the last part
 * leaves its `after` remaining rows in reverse. */
static bool reorders_oddly(const band_factors *f) {
    const band_part *p = &f->part;
    if (f->definite || f->shape.part <= 0)
        return false;
    if (p->backwards)
        return f->after / 2 % 2;
    return f->after * (p->elimination.cols + f->merge_count * separator_width(f)) % 2;
}

static determinant own_share(const dla_factors *factors) {
    const band_factors *f = band_factors_of(factors);
    determinant total = {0, reorders_oddly(f) ? -1 : 1};
    for (int64_t j = 0; j < f->part.elimination.cols; j++)
        dlai_determinant_multiply(&total, dlai_block_band_pivot(&f->part.elimination, j));
    for (const band_merge *m = f->merges; m < f->merges + f->merge_count; m++)
        for (int64_t j = 0; j < separator_width(f); j++)
            dlai_determinant_multiply(&total, dlai_band_front_pivot(f, m, j));
    total.log_magnitude *= f->definite ? 2 : 1;
    return total;
}

static job *prepare_determinant(call *c, const dla_factors *factors, determinant *result) {
    return dlai_determinant_from_shares(c, factors, own_share, result);
}

static const factorization band_factorization = {.prepare_factor = prepare_factor,
                                                 .prepare_solve = dlai_band_prepare_solve,
                                                 .prepare_determinant = prepare_determinant};

static void plan_factors(call *c, dla_factors *factors, const band *a) {
    band_factors *f = dlai_band_adopt(c, &factors->matrix, a, sizeof *f);
    if (!f)
        return;
    f->shape.stored = (block){.type = a->stored.type};
    f->from = a;
    f->definite = factors->kind == DLA_CHOLESKY;
    f->triangle = factors->options.triangle;
    f->before = f->definite && f->triangle == DLA_UPPER ? 0 : a->lower;
    f->after = f->definite && f->triangle == DLA_LOWER ? 0 : a->upper;
    if (a->part >= 0)
        dlai_band_plan_part(c, &factors->matrix, f);
    dlai_band_plan_tree(c, &factors->matrix, f);
}

bool dlai_band_check_method(call *c, dla_method kind) {
    if (kind != DLA_LU && kind != DLA_CHOLESKY)
        return dlai_fail(&c->failure, DLA_ERR_UNSUPPORTED,
                         "a band matrix takes only DLA_LU and DLA_CHOLESKY");
    return call_ok(c);
}

dla_factors *dlai_band_factors_allocate(call *c, const dla_matrix *a, dla_method kind,
                                        const dla_factor_options *options) {
    dlai_band_check_method(c, kind);
    dla_factors *f = dlai_call_allocate(c, 1, sizeof *f);
    if (!f)
        return NULL;
    *f = (dla_factors){
        FACTORS_TAG, kind, &band_factorization, *options, .zero_pivot = -1, .rank = a->view.rows.length};
    plan_factors(c, f, matrix_band(a));
    f->matrix.lent = true;
    if (call_ok(c))
        return f;
    dla_factors_destroy(f);
    return NULL;
}
