/* Reduce to tridiagonal form; then bisect for values alone, or divide and conquer and transform back. */
#include "ops/eigen/solver.h"

#include "core/block/watch.h"
#include "dist/move/transfer.h"
#include "ops/algorithms.h"
#include "ops/eigen/spectrum.h"
#include "ops/qr/reflectors.h"
#include <inttypes.h>
#include <string.h>

static int64_t count_of(const eigensolver *e) {
    return e->wanted.end - e->wanted.start;
}

static void prepare_reduction(eigensolver *e) {
    call *c = &e->c;
    int64_t n = e->a.rows.length;
    dlai_team_choose(&e->team, e->a.grid, n, false);
    e->reduced = (condensation){&e->team, dlai_team_matrix(c, &e->team, e->a.type, n, n),
                                condensed_scratch(c, n), block_scratch(c, e->a.type, n, 1)};
    e->values = shared_out_scratch(c, n, sizeof *e->values);
    dlai_scaled_copy_prepare(c, &e->copy, true, e->a, e->reduced.a);
    e->orientation = dlai_orientation_prepare(c, e->reduced.a);
    e->reduce = dlai_tridiagonalize_prepare(c, &e->reduced, e->vectors.grid != NULL);
}

static void prepare_vectors(eigensolver *e) {
    call *c = &e->c;
    int64_t n = e->a.rows.length;
    if (!e->vectors.grid)
        return;
    if (count_of(e) > e->vectors.cols.length) {
        REFUSE(c, "vectors has %" PRId64 " columns, and %" PRId64 " eigenvalues are chosen",
               e->vectors.cols.length, count_of(e));
        return;
    }
    e->layout = dlai_relayout_plan(c, view_cols(e->vectors, 0, count_of(e)));
    view z = e->layout.working;
    if (count_of(e) > 0) {
        bool in_place = count_of(e) == n && !type_is_complex(z.type);
        e->real_vectors = in_place ? z : dlai_working_matrix(c, z.grid, real_type_of(z.type), n, n);
        dlai_transfer_prepare(c, e->real_vectors.type, z.type);
        e->divide = dlai_divide_prepare(
            c, &(division){e->reduced.result, false, e->wanted, .right = e->real_vectors});
        e->reflect = dlai_reflect_prepare(c, &(reflection){view_rows(e->reduced.a, 1, n),
                                                           block_rows(e->reduced.tau, 0, n - 1), DLA_LEFT,
                                                           DLA_NO_TRANS, view_rows(z, 1, n), false});
        e->reverse = dlai_permute_rows_prepare(c, e->orientation.order, false, z);
    }
    if (e->prepare_sequel)
        e->sequel = e->prepare_sequel(e, z);
}

static bool agree_on_vectors(eigensolver *e, bool count_is_known) {
    call checked = e->c;
    do {
        if (call_ok(&e->c) && count_is_known)
            prepare_vectors(e);
    } while (dlai_agree_or_prepare_again(&e->c, &checked));
    return call_ok(&e->c);
}

/* Only now is the number of vectors known. Nothing has been written yet, so the call may still be refused. */
static bool select_interval(eigensolver *e) {
    if (e->c.comm.rank == 0) {
        condensed t = e->reduced.result;
        e->wanted.start = dlai_count_eigenvalues(t, ldexp(e->options.lower, -e->copy.exponent));
        e->wanted.end =
            max64(e->wanted.start, dlai_count_eigenvalues(t, ldexp(e->options.upper, -e->copy.exponent)));
    }
    dlai_comm_broadcast(e->c.comm, 0, &e->wanted, sizeof e->wanted);
    return agree_on_vectors(e, true);
}

static void find_vectors(eigensolver *e, bool with_values) {
    job_run(e->divide);
    if (with_values)
        memcpy(e->values, e->reduced.result.d + e->wanted.start, (size_t)count_of(e) * sizeof *e->values);
    view_copy(&e->c, view_cols(e->real_vectors, e->wanted.start, e->wanted.end), e->layout.working);
    job_run(e->reflect);
    if (e->orientation.reversed)
        job_run(e->reverse);
}

static void run(eigensolver *e) {
    call *c = &e->c;
    if (e->prelude)
        job_run(e->prelude);
    if (c->agreed || !dlai_scaled_copy_run(c, &e->copy))
        return;
    dlai_orient(c, &e->orientation, e->options.triangle);
    if (e->a.rows.length > 0)
        job_run(e->reduce);
    if (e->options.subset == DLA_SUBSET_INTERVAL && !select_interval(e))
        return;
    if (e->output)
        dlai_note_write(view_local(e->output->view));
    bool bisecting = !e->divide || is_graded(e->reduced.result);
    if (bisecting)
        bisect_in_shares(c, e->reduced.result, e->wanted, e->values);
    if (e->divide)
        find_vectors(e, !bisecting);
    dlai_unscale(c, &e->copy, count_of(e), e->values);
    if (!dlai_call_agree(c))
        return;
    if (e->sequel)
        job_run(e->sequel);
    if (!c->agreed)
        dlai_relayout_store(c, &e->layout);
}

int64_t dlai_eigen_most_wanted(const eigensolver *e) {
    return e->options.subset == DLA_SUBSET_INDEX ? e->options.count : e->a.rows.length;
}

dla_status dlai_eigen_finish(eigensolver *e, double *values, int64_t *found) {
    call *c = &e->c;
    if (call_ok(c))
        prepare_reduction(e);
    bool count_is_known = e->options.subset != DLA_SUBSET_INTERVAL;
    if (call_ok(c) && count_is_known) {
        int64_t first = e->options.subset == DLA_SUBSET_INDEX ? e->options.first : 0;
        e->wanted = (span){first, first + dlai_eigen_most_wanted(e)};
    }
    if (agree_on_vectors(e, count_is_known))
        run(e);
    if (call_ok(c) && values && count_of(e) > 0)
        memcpy(values, e->values, (size_t)count_of(e) * sizeof *values);
    if (found)
        *found = call_ok(c) || c->failure.status == DLA_ERR_ARGUMENT ? count_of(e) : 0;
    return dlai_call_end(c);
}
