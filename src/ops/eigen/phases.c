/* The phases of an eigensolver's call. Each sizes its memory by what those before it have found: how many
 * directions are kept, whether iteration has served, whether the matrix is steeply graded, and how many
 * eigenvalues an interval has. Only the last writes to an output, so the call may be refused in any. */
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/condensed/spectrum.h"

#include "ops/eigen/iterations.h"
#include "ops/eigen/orientation.h"
#include "ops/eigen/solver.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"
#include <string.h>

static void find_basis(eigensolver *e) {
    pencil *p = e->pencil;
    int64_t kept = 0;
    dlai_limit_stages(0.5);
    while (dlai_next_pass(e->c))
        kept = dlai_orthogonalize(e->c, p->b, e->options.overlap_tolerance, p->basis);
    dlai_limit_stages(1);
    if (call_ok(e->c))
        *p = (pencil){p->form, .basis = view_cols(p->basis, 0, e->order = kept)};
}

static bool may_iterate(const eigensolver *e) {
    return e->options.iteration_tolerance > 0 && e->options.subset == DLA_SUBSET_INDEX && !e->band &&
           suits_iteration(count_of(e), e->order) && (e->wanted.start == 0 || e->wanted.end == e->order);
}

/* A step. The highest eigenvalues are the lowest of -A. */
static bool iterate(eigensolver *e, view x) {
    call *c = e->c;
    RELEASE_ON_RETURN(c);
    view a = view_scratch_on(c, e->a.grid, e->a.type, e->order, e->order);
    if (!call_begins_stage(c, 0.8) || !dlai_eigen_load(e, a))
        return false;
    dlai_mirror(c, HERMITIAN_LOWER, a);
    int64_t count = count_of(e),
            guesses = e->pencil && e->pencil->basis.grid ? 0 : min64(count, e->options.guesses);
    if (guesses > 0)
        view_copy(c, view_cols(e->vectors, 0, guesses), view_cols(x, 0, guesses));
    if (guesses > 0 && e->pencil)
        dlai_pencil_guesses(c, e->pencil, view_cols(x, 0, guesses));
    double sign = e->wanted.start == 0 ? 1 : -1,
           scale = call_runs(c) ? scale_for(dlai_largest_part(c, region_all(), a)) : 1;
    if (!dlai_subspace_iteration(c, sign * scale, a, (iteration){e->options.iteration_tolerance, guesses},
                                 e->values, x))
        return false;
    e->exponent -= ilogb(scale);
    if (sign < 0)
        dlai_reverse_rows(c, view_transpose(x));
    if (sign < 0 && call_runs(c)) {
        dlai_block_reverse_rows(block_of_doubles(e->values, count));
        dlai_block_scal(-1, block_of_doubles(e->values, count));
    }
    return true;
}

static void try_iteration(eigensolver *e) {
    while (dlai_next_pass(e->c)) {
        e->solution = view_scratch_on(e->c, e->a.grid, e->a.type, e->order, count_of(e));
        e->solved = iterate(e, e->solution);
        if (e->solved)
            dlai_eigen_conclude(e);
    }
}

static void select_interval(eigensolver *e) {
    if (e->c->comm.rank == 0) {
        condensed t = e->reduced.result;
        e->wanted.start = dlai_count_eigenvalues(t, ldexp(e->options.lower, -e->exponent));
        e->wanted.end =
            max64(e->wanted.start, dlai_count_eigenvalues(t, ldexp(e->options.upper, -e->exponent)));
    }
    replicate(e->c->comm, 0, RECORD(e->wanted));
}

static void check_room_for_vectors(eigensolver *e) {
    if (e->vectors.grid && count_of(e) > e->vectors.cols.length)
        REFUSE(e->c, "vectors has %" PRId64 " columns, and %" PRId64 " eigenvalues are chosen",
               e->vectors.cols.length, count_of(e));
}

static void solve_directly(eigensolver *e) {
    call *c = e->c;
    bool by_interval = e->options.subset == DLA_SUBSET_INTERVAL;
    scratch_mark unplanned = call_mark(c);
    e->minds_grading = true;
    do {
        dlai_call_release(c, unplanned);
        if (call_ok(c))
            dlai_eigen_plan(e);
        while (dlai_next_pass(c))
            if (dlai_eigen_reduce(e) && !by_interval)
                dlai_eigen_conclude(e);
    } while (call_ok(c) && !e->solved && needs_another_plan(e));
    if (by_interval && call_ok(c)) {
        select_interval(e);
        check_room_for_vectors(e);
        while (dlai_next_pass(c))
            dlai_eigen_conclude(e);
    }
}

dla_status dlai_eigen_finish(eigensolver *e, double *values, int64_t *found) {
    call *c = e->c;
    dlai_stages_begin("eigen");
    if (call_ok(c) && e->options.overlap_tolerance > 0 &&
        !(e->pencil && e->pencil->b.grid && e->pencil->form == DLA_FORM_AX_LBX))
        REFUSE(c, "overlap_tolerance is for dla_eigh_generalized with DLA_FORM_AX_LBX");
    if (e->options.overlap_tolerance > 0)
        find_basis(e);
    if (call_ok(c)) {
        int64_t first = min64(e->order, e->options.first);
        e->values = shared_out_scratch(c, e->order, sizeof *e->values);
        e->wanted = (span){first, first + (e->options.subset == DLA_SUBSET_INTERVAL ? 0 : most_wanted(e))};
        check_room_for_vectors(e);
    }
    if (may_iterate(e))
        try_iteration(e);
    if (!e->solved || !call_ok(c))
        solve_directly(e);
    if (call_ok(c) && values && count_of(e) > 0)
        memcpy(values, e->values, (size_t)count_of(e) * sizeof *values);
    if (found)
        *found = call_ok(c) || c->failure.status == DLA_ERR_ARGUMENT ? count_of(e) : 0;
    return call_end_stages(c);
}
