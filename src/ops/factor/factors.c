/* Factoring by any method, and the memory that it takes. */
#include "dist/handles/operands.h"
#include "dist/handles/solo.h"
#include "dist/move/factor_model.h"
#include "dist/move/messages.h"
#include "ops/blas/blas.h"
#include "ops/factor/fronts.h"
#include "ops/factor/sytrf.h"
#include "ops/shared/scan.h"
#include "ops/shared/storage.h"

factoring dlai_factoring(call *c, dla_factors *f, const dla_matrix *a) {
    factoring work = {f, .progress.task = "factor", .original = a};
    if (f)
        storage_of(a)->scan(c, &work);
    return work;
}

/* A step. */
static void factor_or_restore(call *c, factoring *work) {
    RELEASE_ON_RETURN(c);
    const dla_factors *f = work->f;
    view a = matrix_entries(&f->matrix);
    region used = entries_region(&f->matrix, factors_region(f));
    bool restoring =
        f->options.restore && method_is_cholesky(f->kind) && storage_of(&f->matrix)->factors_in_place;
    view saved = restoring ? view_scratch(c, a, a.rows, a.cols) : a;
    if (restoring)
        dlai_add(c, used, 1, a, 0, saved);
    method_of(f)->factor(c, work);
    if (restoring && !dlai_call_agree(c))
        dlai_add(c, used, 1, saved, 0, a);
}

static workload workload_of(const dla_factors *f) {
    return f->kind == DLA_LU         ? (f->options.tournament ? WORKLOAD_TOURNAMENT : WORKLOAD_LU)
           : f->kind == DLA_CHOLESKY ? WORKLOAD_CHOLESKY
           : f->kind == DLA_QR || f->kind == DLA_LQ ? WORKLOAD_QR
                                                    : WORKLOAD_PIVOTED;
}

/* A step, which is prepared for LAPACK and for all that takes the work from it. The scan for extreme entries
 * has seen only those that this rank held. */
static void factor_alone(call *c, factoring *work, view a, bool gathered) {
    view original = work->f->matrix.view;
    work->f->matrix.view = a;
    if (call_prepares(c)) {
        factor_or_restore(c, &(factoring){work->f, .original = work->original});
        factor_or_restore(
            c, &(factoring){work->f, .progress = {"factor", .deadline = 1}, .original = work->original});
    }
    if (call_runs(c)) {
        work->extreme = gathered ? dlai_has_extreme_entries(factors_region(work->f), a) : work->extreme;
        factor_or_restore(c, work);
    }
    work->f->matrix.view = original;
}

/* A step, after which all ranks have the same verdict. */
static void factor_on_one_rank(call *c, factoring *work) {
    RELEASE_ON_RETURN(c);
    dla_factors *f = work->f;
    view a = f->matrix.view;
    bool gathered = !view_has_one_holder(a);
    relayout layout =
        dlai_relayout_load(c, (relayout){a, gathered ? dlai_scratch_on_one(c, a) : a, gathered});
    solo s;
    a = layout.working;
    if (dlai_solo_begin(c, &s, &a))
        factor_alone(c, work, a, gathered);
    const block results[] = {RECORD(f->rank), block_of_indices(f->pivots, a.cols.length), f->scalars};
    dlai_solo_end(&s, f->kind == DLA_CHOLESKY ? 0 : f->kind == DLA_LU ? 2 : 3, results);
    dlai_relayout_store(c, layout);
}

/* A step. Returns whether the verdict is the same on all ranks already. The pivoted methods cannot be
 * cancelled, so a callback does not keep them from one rank. */
static bool factor_where_fastest(call *c, factoring *work) {
    const dla_factors *f = work->f;
    view a = f->matrix.view;
    bool on_one_rank = matrix_is_dense(&f->matrix) && f->kind != DLA_TRIANGULAR && !work->rule &&
                       dlai_suits_one_rank(factors_as_qr(f), workload_of(f)) &&
                       (workload_of(f) == WORKLOAD_PIVOTED || dlai_call_permits_idling(c)) &&
                       (view_has_one_holder(a) || dlai_call_permits_copy(c));
    (on_one_rank ? factor_on_one_rank : factor_or_restore)(c, work);
    return on_one_rank && call_runs(c);
}

bool dlai_factor_ended(call *c, bool settled) {
    c->agreed = settled ? !call_ok(c) : c->agreed;
    bool complete = (settled ? call_ok(c) : dlai_call_agree(c)) || c->failure.status == DLA_ERR_SINGULAR;
    if (complete)
        dlai_progress("factor", 1);
    return complete;
}

bool dlai_factor(call *c, factoring *work) {
    bool settled = false;
    while (next_pass_writing(c, work->f && work->f->kind != DLA_TRIANGULAR ? work->original : NULL)) {
        if (call_runs(c))
            dlai_progress("factor", 0);
        settled = factor_where_fastest(c, work);
    }
    return dlai_factor_ended(c, settled);
}

static dla_status factor(dla_matrix *a, dla_method method, const dla_factor_options *options, bool as_sytrf,
                         dla_factors **factors) {
    call c;
    dla_factors *made = NULL;
    if (BEGIN_AS_WITH_ANY(&c, "dla_factor", {"a", a}) && dlai_check_pointer(&c, "factors", factors))
        made = storage_of(a)->allocate_factors(&c, a, method, options);
    factoring work = dlai_factoring(&c, made, a);
    work.as_sytrf = as_sytrf;
    return dlai_factors_deliver(&c, made, dlai_factor(&c, &work), factors);
}

dla_status dla_factor(dla_matrix *a, dla_method method, const dla_factor_options *options,
                      dla_factors **factors) {
    return factor(a, method, options, false, factors);
}

dla_status dlai_factor_as_sytrf(dla_matrix *a, dla_method method, const dla_factor_options *options,
                                dla_factors **factors) {
    return factor(a, method, options, true, factors);
}

/* The method is prepared for a matrix without entries, and never run: alone, with a callback and with
 * checkpoints. On one process, a deadline stands for all that takes the work from LAPACK. */
static int64_t extra_bytes_for(call *c, view shape, dla_method method, const dla_factor_options *options) {
    dla_matrix a = {0};
    dlai_matrix_adopt(c, &a, shape);
    int64_t before = dlai_bytes_held();
    dla_factors *f = call_ok(c) ? dlai_factors_allocate(c, &a, method, options) : NULL;
    int64_t bytes = 0;
    while (dlai_next_pass(c)) {
        if (call_prepares(c)) {
            c->forgoes_idling = false;
            factor_where_fastest(c, &(factoring){f, .original = &a});
            c->forgoes_idling = true;
            factor_or_restore(c, &(factoring){f, .progress.task = "factor", .original = &a});
            factor_or_restore(c, &(factoring){f, .progress = {"factor", .deadline = 1}, .original = &a});
            c->has_idle_ranks = false;
        }
        bytes = dlai_bytes_held() - before;
    }
    dla_factors_destroy(f);
    dlai_matrix_clear(&a);
    return bytes;
}

static int64_t bytes_of(view shape) {
    int64_t bytes;
    return __builtin_mul_overflow(own_entries(shape), type_size(shape.type), &bytes) ? INT64_MAX : bytes;
}

dla_status dla_factor_memory(dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                             const dla_layout *layout, dla_method method, const dla_factor_options *options,
                             int64_t *matrix_bytes, int64_t *extra_bytes) {
    call c;
    view shape = {0};
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_pointer(&c, "matrix_bytes", matrix_bytes) &&
        dlai_check_pointer(&c, "extra_bytes", extra_bytes))
        dlai_matrix_describe(&c, grid, type, rows, cols, layout, &shape);
    shape.on_device = shape.on_device && c.group->cluster.has_gpus;
    int64_t bytes[2] = {0, extra_bytes_for(&c, shape, method, options)};
    if (call_ok(&c)) {
        bytes[0] = bytes_of(shape);
        max_across(c.comm, block_packed(DLA_I64, bytes, 2, 1));
        *matrix_bytes = bytes[0];
        *extra_bytes = bytes[1];
    }
    return dlai_call_end(&c);
}

bool dlai_call_begin_with_square(call *c, const char *name, const dla_factors *f) {
    if (!BEGIN_AS_WITH_ANY(c, name, {"factors", dlai_factors_operand(f)}))
        return false;
    dlai_call_share(c, "the factors' method", f->kind);
    return dlai_check_not_stale(c, f) && dlai_check_square(c, "the factored matrix", f->matrix.view);
}
