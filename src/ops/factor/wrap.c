/* Pivots and scalars to and from the arrays of LAPACK and ScaLAPACK. */
#include "dist/handles/factors.h"
#include "dist/handles/operands.h"
#include "dist/move/messages.h"
#include "ops/shared/diagonal.h"
#include <inttypes.h>

static int64_t pivot_count(const dla_factors *f) {
    return f->kind == DLA_QR_PIVOTED ? f->matrix.view.cols.length : diagonal_length(f->matrix.view);
}

static bool has_pivots(const dla_factors *f) {
    return f->kind == DLA_LU || method_is_ldl(f->kind) || method_reveals_rank(f->kind);
}

/* How the first `count` entries of an array are dealt out. */
static axis array_axis(const dla_factors *f, dla_convention convention, int64_t count) {
    view a = f->matrix.view;
    if (convention == DLA_AS_LAPACK)
        return (axis){count, 1, 0, 1, 0, OVER_NOTHING};
    return axis_part(f->kind == DLA_LU ? a.rows : a.cols, 0, count);
}

static axis pivot_axis(const dla_factors *f, dla_convention convention) {
    return array_axis(f, convention, has_pivots(f) ? pivot_count(f) : 0);
}

static axis scalar_axis(const dla_factors *f, dla_convention convention) {
    return array_axis(f, convention,
                      method_is_ldl(f->kind) || method_reflects(f->kind) ? f->scalars.rows : 0);
}

static void copy_scalars(const dla_factors *f, axis x, void *array, bool into_factors) {
    block theirs = block_packed(f->scalars.type, array, axis_count(x), 1);
    if (into_factors)
        dlai_place_owned(x, theirs, f->scalars);
    else
        dlai_pick_owned(x, f->scalars, theirs);
}

dla_status dla_factors_pivots(const dla_factors *factors, int64_t *pivots) {
    call c;
    dlai_call_begin_local(&c, __func__);
    int64_t count =
        dlai_check_matrix(&c, "factors", dlai_factors_operand(factors)) ? pivot_count(factors) : 0;
    if (count > 0 && dlai_check_pointer(&c, "pivots", pivots))
        for (int64_t i = 0; i < count; i++)
            pivots[i] = has_pivots(factors) ? factors->pivots[i] : i;
    return dlai_call_end(&c);
}

dla_status dla_factors_unwrap(const dla_factors *factors, dla_convention convention, int *pivots,
                              void *scalars) {
    call c;
    dlai_call_begin_local(&c, __func__);
    if (dlai_check_matrix(&c, "factors", dlai_factors_operand(factors)) &&
        dlai_check_choice(&c, "convention", (int)convention, DLA_AS_LAPACK, DLA_AS_SCALAPACK)) {
        axis x = pivot_axis(factors, convention);
        for (int64_t i = 0; pivots && i < axis_count(x); i++) {
            int32_t pivot = factors->pivots[axis_global(x, i)];
            pivots[i] = pivot + (pivot >= 0);
        }
        if (scalars)
            copy_scalars(factors, scalar_axis(factors, convention), scalars, false);
    }
    return dlai_call_end(&c);
}

static void take_pivots(call *c, dla_factors *f, axis x, const int *pivots) {
    int64_t limit = f->kind == DLA_LU ? f->matrix.view.rows.length : f->matrix.view.cols.length;
    for (int64_t i = 0; i < axis_count(x) && dlai_check_pointer(c, "pivots", pivots); i++) {
        int64_t size = pivots[i] < 0 && method_is_ldl(f->kind) ? -(int64_t)pivots[i] : pivots[i];
        if (size < 1 || size > limit)
            REFUSE(c, "entry %" PRI_INDEX " of pivots is %d; it must be from 1 to %" PRId64, i, pivots[i],
                   limit);
        f->pivots[axis_global(x, i)] = pivots[i] - (pivots[i] > 0);
    }
}

/* Ranks that share entries have the same bits there, and the others zeros. */
static void assemble(call *c, dla_factors *f) {
    merge_across(c->comm, block_of_indices(f->pivots, pivot_count(f)));
    merge_across(c->comm, f->scalars);
}

static void check_unanimous(call *c, const dla_factors *f, axis x, const int *pivots) {
    for (int64_t i = 0; i < axis_count(x); i++)
        if (f->pivots[axis_global(x, i)] != pivots[i] - (pivots[i] > 0))
            REFUSE(c, "pivot %" PRI_INDEX " differs between ranks", axis_global(x, i));
}

/* `seen` has a zero for each pivot. */
static void check_pattern(call *c, const dla_factors *f, bool *seen) {
    int64_t count = pivot_count(f);
    for (int64_t i = 0; i < count && call_ok(c); i++) {
        int32_t pivot = f->pivots[i];
        if (method_reveals_rank(f->kind) && seen[pivot])
            REFUSE(c, "the pivots are no permutation: %d occurs twice", pivot + 1);
        else if (method_reveals_rank(f->kind))
            seen[pivot] = true;
        else if (pivot < 0 && (++i == count || f->pivots[i] >= 0))
            REFUSE(c, "negative pivots must come in pairs, and pivot %" PRI_INDEX " is alone", i - 1);
    }
}

static void find_zero_pivot(call *c, const dla_factors *f) {
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(f->matrix.view, &run, &entries);)
        for (int64_t i = run.start; i < min64(run.end, f->rank); i++)
            if (f->pivots[i] >= 0 && dlai_block_get(entries, i - run.start, 0) == 0)
                dlai_fail_zero_pivot(c, i);
}

static void take_arrays(call *c, dla_factors *f, dla_convention convention, const int *pivots,
                        const void *scalars, int64_t rank) {
    if (method_reveals_rank(f->kind) && rank != -1 && dlai_check_index(c, "rank", rank, f->rank + 1))
        f->rank = rank;
    dlai_call_share(c, "rank", f->rank);
    take_pivots(c, f, pivot_axis(f, convention), pivots);
    axis x = scalar_axis(f, convention);
    if (axis_count(x) > 0 && dlai_check_pointer(c, "scalars", scalars))
        copy_scalars(f, x, (void *)scalars, true);
}

dla_status dla_factors_wrap(dla_matrix *a, dla_method method, const dla_factor_options *options,
                            dla_convention convention, const int *pivots, const void *scalars, int64_t rank,
                            dla_factors **factors) {
    call c;
    dla_factors *made = NULL;
    if (BEGIN_WITH(&c, {"a", a}) && dlai_check_pointer(&c, "factors", factors) &&
        dlai_check_choice(&c, "convention", (int)convention, DLA_AS_LAPACK, DLA_AS_SCALAPACK))
        made = dlai_factors_allocate(&c, a, method, options);
    bool *seen = made ? dlai_call_zeros(&c, pivot_count(made), sizeof *seen) : NULL;
    if (seen)
        take_arrays(&c, made, convention, pivots, scalars, rank);
    if (dlai_call_agree(&c)) {
        assemble(&c, made);
        check_unanimous(&c, made, pivot_axis(made, convention), pivots);
    }
    if (dlai_call_agree(&c)) {
        check_pattern(&c, made, seen);
        if (!method_reflects(method))
            find_zero_pivot(&c, made);
    }
    bool complete = dlai_call_agree(&c) || c.failure.status == DLA_ERR_SINGULAR;
    return dlai_factors_deliver(&c, made, complete, factors);
}
