/* Reduce to tridiagonal form; then bisect for values alone, or divide and conquer and transform back. */
#include "ops/eigen/solver.h"

#include "dist/handles/operands.h"
#include "dist/handles/subgrid.h"
#include "dist/move/relayout.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/condensed/spectrum.h"
#include "ops/condensed/working.h"
#include "ops/eigen/orientation.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/one_process.h"
#include <string.h>

static int64_t count_of(const eigensolver *e) {
    return span_length(e->wanted);
}

/* A step that makes the working copy, with its upper triangle too if that is to come first. */
static bool load(eigensolver *e) {
    call *c = &e->c;
    RELEASE_ON_RETURN(c);
    view a = e->reduced.a, standard = e->a;
    if (e->pencil) {
        standard = is_on_one_process(e->a) && a.grid == e->a.grid
                       ? a
                       : view_scratch_on(c, e->a.grid, a.type, a.rows.length, a.cols.length);
        if (!dlai_pencil_to_standard(c, e->pencil, e->a, standard))
            return false;
    }
    if (!dlai_copy_scaled(c, true, standard, a, &e->exponent))
        return false;
    e->reversed = dlai_should_reverse(c, a, e->options.triangle);
    if (e->reversed)
        dlai_mirror(c, HERMITIAN_LOWER, a);
    return true;
}

typedef enum attempt { NOT_TRIED, CONVERGED, SPOILT } attempt;

/* A step. */
static attempt try_lapack(eigensolver *e) {
    call *c = &e->c;
    RELEASE_ON_RETURN(c);
    view a = e->reduced.a;
    bool vectors = e->vectors.grid != NULL;
    lapack_routine routine = vectors ? LAPACK_HEEVD_VECTORS : LAPACK_HEEVD;
    demands needs = {.own_rule = e->options.subset != DLA_SUBSET_ALL,
                     .indexed = workspace_for(routine, a),
                     .copies = vectors};
    attempt result = NOT_TRIED;
    if (!lapack_serves(c, a, needs))
        return result;
    block work = workspace_scratch(c, routine, a);
    if (call_prepares(c))
        return result;
    if (a.rows.me >= 0 && !dlai_has_small_line(true, view_local(a)))
        result = dlai_block_heevd(!e->reversed, vectors, view_local(a), e->values, work) ? CONVERGED : SPOILT;
    dlai_tell_idle_ranks(c, a.grid, RECORD(result));
    dlai_tell_idle_ranks(c, a.grid, block_of_doubles(e->values, a.rows.length));
    return result;
}

/* A step that writes only to the solver's own storage. */
static bool reduce(eigensolver *e) {
    call *c = &e->c;
    view a = e->reduced.a;
    dlai_subgrid_connect(c, a.grid);
    if (!load(e))
        return false;
    attempt result = try_lapack(e);
    e->by_lapack = result == CONVERGED;
    if (result == SPOILT && !load(e))
        return false;
    if (!e->by_lapack && e->reversed) {
        dlai_reverse_rows(c, a);
        dlai_reverse_rows(c, view_transpose(a));
    }
    if (!e->by_lapack)
        dlai_tridiagonalize(c, &e->reduced, e->vectors.grid != NULL);
    return true;
}

/* A step: Z = Q S, for the eigenvectors S of the tridiagonal matrix. */
static void find_vectors(eigensolver *e, view z) {
    call *c = &e->c;
    RELEASE_ON_RETURN(c);
    int64_t n = z.rows.length;
    bool in_place = count_of(e) == n && !type_is_complex(z.type);
    view s = in_place ? z : view_scratch_on(c, z.grid, real_type_of(z.type), n, n);
    dlai_divide_and_conquer(c, &(division){e->reduced.result, false, e->wanted, .right = s});
    view_copy(c, view_cols(s, e->wanted.start, e->wanted.end), z);
    dlai_reflect(c, DLA_NO_TRANS, view_rows(e->reduced.a, 1, n), block_rows(e->reduced.tau, 0, n - 1),
                 view_rows(z, 1, n));
    if (e->reversed)
        dlai_reverse_rows(c, z);
}

/* A step, from the reduced matrix to the results. */
static void finish(eigensolver *e) {
    call *c = &e->c;
    view z = e->vectors.grid ? view_cols(e->vectors, 0, count_of(e)) : e->vectors;
    relayout layout = z.grid ? dlai_relayout_plan(c, z) : (relayout){0};
    bool has_vectors = z.grid && count_of(e) > 0;
    bool dividing = has_vectors && !e->by_lapack;
    bool bisecting = call_runs(c) && !e->by_lapack && (!dividing || is_graded(e->reduced.result));
    dlai_may_write(c, e->output);
    if (bisecting)
        bisect_in_shares(c, e->reduced.result, e->wanted, e->values);
    if (dividing)
        find_vectors(e, layout.working);
    if (has_vectors && (call_prepares(c) || e->by_lapack))
        view_copy(c, view_cols(e->reduced.a, 0, count_of(e)), layout.working);
    if (call_runs(c) && dividing && !bisecting)
        memcpy(e->values, e->reduced.result.d + e->wanted.start, (size_t)count_of(e) * sizeof *e->values);
    if (call_runs(c))
        dlai_unscale(c, e->exponent, count_of(e), e->values);
    if (!dlai_call_agree(c) || !z.grid)
        return;
    if (e->pencil)
        dlai_pencil_vectors(c, e->pencil, layout.working);
    if (e->function)
        dlai_apply_function(c, e->function, e->values, layout.working);
    else
        dlai_relayout_store(c, layout);
}

static void select_interval(eigensolver *e) {
    if (e->c.comm.rank == 0) {
        condensed t = e->reduced.result;
        e->wanted.start = dlai_count_eigenvalues(t, ldexp(e->options.lower, -e->exponent));
        e->wanted.end =
            max64(e->wanted.start, dlai_count_eigenvalues(t, ldexp(e->options.upper, -e->exponent)));
    }
    replicate(e->c.comm, 0, RECORD(e->wanted));
}

static void check_room_for_vectors(eigensolver *e) {
    if (e->vectors.grid && count_of(e) > e->vectors.cols.length)
        REFUSE(&e->c, "vectors has %" PRId64 " columns, and %" PRId64 " eigenvalues are chosen",
               e->vectors.cols.length, count_of(e));
}

int64_t dlai_eigen_most_wanted(const eigensolver *e) {
    return e->options.subset == DLA_SUBSET_INDEX ? e->options.count : e->a.rows.length;
}

/* An interval's number of vectors is known only after the reduction. Nothing has been written by then, so the
 * call may still be refused. */
dla_status dlai_eigen_finish(eigensolver *e, double *values, int64_t *found) {
    call *c = &e->c;
    bool by_interval = e->options.subset == DLA_SUBSET_INTERVAL;
    int64_t n = e->a.rows.length;
    if (call_ok(c)) {
        e->reduced = dlai_condensation_plan(c, e->a.grid, e->a.type, n, n, false);
        e->values = shared_out_scratch(c, n, sizeof *e->values);
        e->wanted =
            (span){e->options.first, e->options.first + (by_interval ? 0 : dlai_eigen_most_wanted(e))};
        check_room_for_vectors(e);
    }
    while (dlai_next_pass(c))
        if (reduce(e) && !by_interval)
            finish(e);
    if (by_interval && call_ok(c)) {
        select_interval(e);
        check_room_for_vectors(e);
        while (dlai_next_pass(c))
            finish(e);
    }
    if (call_ok(c) && values && count_of(e) > 0)
        memcpy(values, e->values, (size_t)count_of(e) * sizeof *values);
    if (found)
        *found = call_ok(c) || c->failure.status == DLA_ERR_ARGUMENT ? count_of(e) : 0;
    return dlai_call_end(c);
}
