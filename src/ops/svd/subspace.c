/* Subspace iteration on both sides. Each round multiplies by A and by A^H, and takes the SVD within the
 * spans. That leaves A^H U = V diag(values), so A V - U diag(values) is the whole residual. */
#include "dist/move/messages.h"
#include "ops/blas/blas.h"
#include "ops/shared/scan.h"
#include "ops/svd/solver.h"

#include "dist/move/transfer.h"

enum { TRIAL_ROUNDS = 3, MOST_STARTS = 4 };

typedef struct iterator {
    call *c;
    view a;
    int64_t wanted;
    double tolerance;
    svd all;
    view image, basis, back; /* A V, an orthonormal basis of that, and its product with A^H */
} iterator;

/* A^H basis = V diag(values) W^H, and U = basis W. */
static bool take_ritz_triplets(const iterator *t) {
    call *c = t->c;
    RELEASE_ON_RETURN(c);
    dlai_orthonormalize(c, t->image, t->basis);
    dlai_gemm(c, 1, view_adjoint(t->a), t->basis, 0, t->back);
    svd inner;
    if (!dlai_svd(c, t->back, thin_svd(t->back), &inner))
        return false;
    view_copy(c, inner.u, t->all.v);
    dlai_gemm(c, 1, t->basis, inner.v, 0, t->all.u);
    if (call_runs(c))
        block_copy(block_of_doubles(inner.values, inner.count), block_of_doubles(t->all.values, inner.count));
    return true;
}

typedef enum verdict { GO_ON, CONVERGED, TOO_SLOW } verdict;

/* A round favours the last wanted triplet by the square of its value's ratio to those beyond. The direct
 * method takes as long as k / (2 size) rounds. */
static verdict judge(const iterator *t, int rounds, double residual) {
    const double *values = t->all.values;
    double allowed = t->tolerance * values[0], needed = gain_needed(t->a.cols.length);
    double gain = 2 * log((values[t->wanted - 1] + allowed) / values[t->all.count - 1]);
    if (residual <= allowed && rounds * gain >= needed)
        return CONVERGED;
    double expected = fmax(rounds + log(residual / allowed) / gain, needed / gain);
    double affordable = 20 + (double)diagonal_length(t->a) / (double)(2 * t->all.count);
    return rounds < TRIAL_ROUNDS || fmax(rounds, expected) < affordable ? GO_ON : TOO_SLOW;
}

static bool iterate(const iterator *t) {
    call *c = t->c;
    dlai_gemm(c, 1, t->a, t->all.v, 0, t->image);
    for (int rounds = 1; call_proceeds(c, (rounds - 1) / (rounds + 3.0)); rounds++) {
        stretch outer = dlai_freeze_stage();
        bool proceeds = take_ritz_triplets(t);
        dlai_thaw_stage(outer);
        if (!proceeds)
            return false;
        dlai_gemm(c, 1, t->a, t->all.v, 0, t->image);
        double residual = dlai_worst_residual(c, t->image, t->all.u, t->all.values, t->wanted, t->basis);
        if (call_prepares(c))
            return true;
        verdict next = judge(t, rounds, residual);
        replicate(c->comm, 0, RECORD(next));
        if (next != GO_ON)
            return next == CONVERGED;
    }
    return false;
}

/* A is used as it lies, so its products and their squares must be far from the range's ends. */
bool dlai_svd_by_iteration(call *c, view a, int64_t count, double tolerance, view guesses, svd *result) {
    int64_t m = a.rows.length, n = a.cols.length, size = subspace_size(count);
    iterator t = {c, a, count, .tolerance = reachable(tolerance, a.type, max64(m, n))};
    t.all = (svd){view_scratch_on(c, a.grid, a.type, m, size), view_scratch_on(c, a.grid, a.type, n, size),
                  dlai_call_scratch(c, size, sizeof(double)), size};
    RELEASE_ON_RETURN(c);
    t.image = view_scratch_on(c, a.grid, a.type, m, size);
    t.basis = view_scratch_on(c, a.grid, a.type, m, size);
    t.back = view_scratch_on(c, a.grid, a.type, n, size);
    view start = view_scratch_on(c, a.grid, a.type, n, count);
    double largest = call_runs(c) ? dlai_largest_part(c, region_all(), a) : 1,
           limit = type_is_single(a.type) ? 0x1p30 : 0x1p400;
    if (largest > limit || largest < 1 / limit || !call_begins_stage(c, 0.8))
        return false;
    *result = (svd){view_cols(t.all.u, 0, count), view_cols(t.all.v, 0, count), t.all.values, count};
    for (uint64_t starts = 0; starts < MOST_STARTS; starts++) {
        dlai_start_subspace(c, starts ? result->v : guesses, starts, t.back);
        dlai_orthonormalize(c, t.back, t.all.v);
        view_copy(c, result->v, start);
        if (!iterate(&t))
            return false;
        if (view_is_empty(guesses) || !dlai_guesses_are_outgrown(c, start, result->v))
            return true;
    }
    return false;
}
