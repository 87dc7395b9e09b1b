#include "dist/handles/factors.h"

#include "dist/handles/operands.h"
#include "dist/handles/region.h"

bool dlai_check_tolerance(call *c, double tolerance) {
    if (!(tolerance >= 0))
        return REFUSE(c, "the tolerance is %g; it must be at least 0", tolerance);
    return dlai_check_scalar(c, "tolerance", tolerance, DLA_F64);
}

bool dlai_check_method(call *c, view a, dla_method kind, const dla_factor_options *options,
                       dla_factor_options *chosen) {
    *chosen = options ? *options : (dla_factor_options){0};
    chosen->triangle = chosen->triangle ? chosen->triangle : DLA_LOWER;
    chosen->has_tolerance = chosen->has_tolerance || chosen->tolerance != 0;
    if (!dlai_check_choice(c, "method", (int)kind, DLA_LU, DLA_LQ))
        return false;
    dlai_call_share(c, "restore", chosen->restore != 0);
    dlai_call_share(c, "tournament", chosen->tournament != 0);
    dlai_call_share(c, "has_tolerance", chosen->has_tolerance);
    return dlai_check_choice(c, "triangle", (int)chosen->triangle, DLA_LOWER, DLA_UPPER) &&
           dlai_check_tolerance(c, chosen->tolerance) &&
           dlai_check_reserved(c, "the options", chosen->reserved, sizeof chosen->reserved) &&
           (method_takes_any_shape(kind) || dlai_check_square(c, "a", a));
}

dla_factors *dlai_factors_allocate(call *c, const dla_matrix *a, dla_method kind,
                                   const dla_factor_options *options) {
    view v = a->view;
    dla_factor_options chosen;
    int64_t steps = diagonal_length(v);
    int64_t head_bytes =
        round_up((int64_t)sizeof(dla_factors) + v.cols.length * (int64_t)sizeof(int32_t), 64);
    dla_factors *f = dlai_check_method(c, v, kind, options, &chosen)
                         ? dlai_call_allocate(c, 1, head_bytes + steps * type_size(v.type))
                         : NULL;
    if (f) {
        *f = (dla_factors){FACTORS_TAG, kind, chosen, .zero_pivot = -1, .rank = steps};
        f->pivots = (int32_t *)(f + 1);
        f->scalars = block_packed(v.type, (char *)f + head_bytes, steps, 1);
        dlai_matrix_share(&f->matrix, a, v);
        f->matrix.lent = true;
    }
    return f;
}

dla_status dlai_factors_deliver(call *c, dla_factors *made, bool complete, dla_factors **result) {
    if (complete) {
        made->zero_pivot = call_ok(c) ? -1 : c->failure.col;
        dlai_factors_guard(made);
    }
    complete = complete && (call_settle(c) || c->failure.status != DLA_ERR_DEVICE);
    if (!complete)
        dla_factors_destroy(made);
    if (result)
        *result = complete ? made : NULL;
    return dlai_call_end(c);
}

const dla_matrix *dlai_factors_operand(const dla_factors *f) {
    static const dla_matrix invalid = {0};
    return !f ? NULL : factors_are_valid(f) ? &f->matrix : &invalid;
}

bool dlai_fail_zero_pivot(call *c, int64_t index) {
    return dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, index, index,
                        "the matrix is singular: pivot %" PRI_INDEX " is zero", index);
}

bool dlai_fail_not_definite(call *c, int64_t index) {
    return dlai_fail_at(&c->failure, DLA_ERR_NOT_DEFINITE, index, index,
                        "the matrix is not positive definite: pivot %" PRI_INDEX " is not positive", index);
}

bool dlai_check_full_rank(call *c, const dla_factors *f) {
    if (f->rank < diagonal_length(f->matrix.view))
        return dlai_fail_at(&c->failure, DLA_ERR_SINGULAR, f->rank, f->rank,
                            "the matrix is singular: its rank is %" PRId64, f->rank);
    return call_ok(c);
}

void dla_factors_destroy(dla_factors *factors) {
    if (!factors_are_valid(factors))
        return;
    dlai_watch_stop(&factors->watch);
    dlai_matrix_clear(&factors->matrix);
    dlai_free(factors->rows);
    dlai_free(factors->grown_lists);
    factors->tag = 0;
    dlai_free(factors);
}

static uint64_t diagonal_digest(view a) {
    uint64_t digest = 0;
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(a, &run, &entries);) {
        entries = block_stored(entries);
        axis line = {entries.cols, 1, 0, 1, 0, OVER_NOTHING};
        digest = mix_bits(digest) +
                 dlai_block_sample((staircase){region_all(), axis_part(line, 0, 1), line}, entries);
    }
    return digest;
}

/* A write through dla is noticed as it happens. One through the program's own pointer is found by this, which
 * takes only the diagonal from a GPU. */
static uint64_t fingerprint(const dla_factors *f) {
    view a = matrix_entries(&f->matrix);
    if (f->matrix.storage->residence)
        return diagonal_digest(a);
    return a.data ? dlai_block_sample(view_staircase(entries_region(&f->matrix, factors_region(f)), a),
                                      view_local(a))
                  : 0;
}

void dlai_factors_guard(dla_factors *f) {
    dlai_watch_start(&f->watch, view_local(matrix_entries(&f->matrix)));
    f->fingerprint = fingerprint(f);
}

bool dlai_check_not_stale(call *c, const dla_factors *f) {
    const storage *s = f->matrix.storage;
    bool program_can_write = !s->owned || s->is_lent;
    if (f->watch.overwritten || (program_can_write && fingerprint(f) != f->fingerprint))
        return dlai_fail(&c->failure, DLA_ERR_STALE,
                         "the factors' matrix has been written to since dla_factor()");
    return call_ok(c);
}
