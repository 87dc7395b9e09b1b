/* Band LU and Cholesky as methods: the order of the work, the verdict on it, and the determinant. */
#include "dist/move/messages.h"
#include "ops/band/band.h"
#include "ops/band/factors.h"
#include "ops/shared/scan.h"
#include "ops/shared/storage.h"
#include <inttypes.h>

bool dlai_band_check_finite(call *c, const char *name, region r, const dla_matrix *a) {
    const band *b = matrix_band(a);
    int64_t below = r.kind == REGION_UPPER ? 0 : b->lower, above = r.kind == REGION_LOWER ? 0 : b->upper;
    block read = block_rows(b->stored, b->upper - above, b->upper + below + 1);
    int64_t i, j;
    if (!dlai_find_not_finite(read, &i, &j))
        return call_ok(c);
    int64_t col = band_cols(b).start + j;
    return dlai_fail_not_finite(c, name, col + i - above, col, dlai_block_get(read, i, j));
}

/* NaN and infinity always spoil a pivot of Cholesky's, so only a failure calls for a search. */
static void report(call *c, const factoring *work, bad_pivots bad) {
    const band_factors *f = band_factors_of(work->f);
    int64_t col = min64(bad.vanishing, bad.overflowing);
    if (col == INT64_MAX)
        return;
    if (f->definite) {
        dlai_band_check_finite(c, "the matrix", factors_region(work->f), work->original);
        if (dlai_call_agree(c))
            dlai_fail_not_definite(c, col);
    } else if (bad.overflowing < INT64_MAX) {
        dlai_fail_at(&c->failure, DLA_ERR_RANGE, bad.overflowing, bad.overflowing,
                     "the factors overflow %s in column %" PRI_INDEX "; scale the matrix down",
                     type_name(f->shape.stored.type), bad.overflowing);
    } else {
        dlai_fail_zero_pivot(c, col);
    }
}

static void factor(call *c, factoring *work) {
    RELEASE_ON_RETURN(c);
    band_factors *f = band_factors_of(work->f);
    block message = block_scratch(c, f->shape.stored.type, border_size(f), border_size(f));
    if (call_prepares(c))
        return;
    bad_pivots bad = {INT64_MAX, INT64_MAX};
    dlai_band_factor_part(f, matrix_band(work->original), &bad);
    dlai_band_factor_tree(f, message, &bad);
    min_across(c->comm, block_packed(DLA_I64, &bad, 2, 1));
    report(c, work, bad);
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

static determinant find_determinant(call *c, const dla_factors *factors) {
    if (call_prepares(c))
        return dlai_multiply_shares(c, (determinant){0});
    const band_factors *f = band_factors_of(factors);
    determinant total = {0, reorders_oddly(f) ? -1 : 1};
    for (int64_t j = 0; j < f->part.elimination.cols; j++)
        dlai_determinant_multiply(&total, dlai_block_band_pivot(&f->part.elimination, j));
    for (const band_merge *m = f->merges; m < f->merges + f->merge_count; m++)
        for (int64_t j = 0; j < separator_width(f); j++)
            dlai_determinant_multiply(&total, dlai_band_front_pivot(f, m, j));
    total.log_magnitude *= f->definite ? 2 : 1;
    return dlai_multiply_shares(c, total);
}

const factorization dlai_band_method = {
    .factor = factor, .solve = dlai_band_solve, .determinant = find_determinant};

static void plan_factors(call *c, dla_factors *factors, const band *a) {
    band_factors *f = dlai_band_adopt(c, &factors->matrix, a, sizeof *f);
    if (!f)
        return;
    f->shape.stored = (block){.type = a->stored.type};

    f->definite = factors->kind == DLA_CHOLESKY;
    f->triangle = factors->options.triangle;
    f->before = f->definite && f->triangle == DLA_UPPER ? 0 : a->lower;
    f->after = f->definite && f->triangle == DLA_LOWER ? 0 : a->upper;
    if (a->part >= 0)
        dlai_band_plan_part(c, &factors->matrix, f);
    dlai_band_plan_tree(c, &factors->matrix, f);
}

dla_factors *dlai_band_factors_allocate(call *c, const dla_matrix *a, dla_method kind,
                                        const dla_factor_options *options) {
    dla_factor_options chosen;
    if (dlai_check_method(c, a->view, kind, options, &chosen))
        check_storage_takes(c, a, kind);
    dla_factors *f = dlai_call_allocate(c, 1, sizeof *f);
    if (!f)
        return NULL;
    *f = (dla_factors){FACTORS_TAG, kind, chosen, .zero_pivot = -1, .rank = a->view.rows.length};
    plan_factors(c, f, matrix_band(a));
    f->matrix.lent = true;
    if (call_ok(c))
        return f;
    dla_factors_destroy(f);
    return NULL;
}
