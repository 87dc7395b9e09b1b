#include "ops/shared/method.h"

#include "dist/move/messages.h"
#include "ops/shared/diagonal.h"

void dlai_share_factors(call *c, dla_factors *f) {
    view a = f->matrix.view;
    if (call_prepares(c))
        return;
    dlai_tell_idle_ranks(c, a.grid, block_of_indices(f->pivots, a.cols.length));
    dlai_tell_idle_ranks(c, a.grid, f->scalars);
    dlai_tell_idle_ranks(c, a.grid, RECORD(f->rank));
}

void dlai_share_progress(call *c, view a, progress_state *so_far) {
    if (call_prepares(c))
        return;
    int64_t state[] = {so_far->done, so_far->paused};
    dlai_tell_idle_ranks(c, a.grid, RECORD(state));
    so_far->done = state[0];
    so_far->paused = state[1];
    if (so_far->task && dlai_cancelled() && so_far->deadline == 0)
        dlai_fail_cancelled(&c->failure, so_far->done, diagonal_length(a));
}

/* Dividing by its larger part first keeps its magnitude in range. */
void dlai_determinant_multiply(determinant *total, dla_scalar factor) {
    double size = fmax(fabs(creal(factor)), fabs(cimag(factor)));
    dla_scalar product = total->phase * (factor / size);
    total->log_magnitude += log(size) + log(cabs(product));
    total->phase = product / cabs(product);
}

determinant dlai_multiply_shares(call *c, determinant mine) {
    RELEASE_ON_RETURN(c);
    determinant *shares = dlai_call_scratch(c, c->comm.size, sizeof *shares), total = {0, 1};
    if (call_prepares(c))
        return total;
    shares[c->comm.rank] = mine;
    gather_shares(c->comm, RECORD(*shares));
    for (int rank = 0; rank < c->comm.size; rank++) {
        total.log_magnitude += shares[rank].log_magnitude;
        dlai_determinant_multiply(&total, shares[rank].phase);
    }
    return total;
}

determinant dlai_diagonal_determinant(call *c, const dla_factors *f) {
    determinant share = {0, 1};
    block entries;
    for (span run = {0}; call_runs(c) && dlai_matrix_next_diagonal_run(&f->matrix, &run, &entries);) {
        for (int64_t i = run.start; i < run.end; i++) {
            dla_scalar pivot = dlai_block_get(entries, i - run.start, 0);
            dlai_determinant_multiply(&share, f->kind == DLA_LU && f->pivots[i] != i ? -pivot : pivot);
        }
    }
    return dlai_multiply_shares(c, method_is_cholesky(f->kind) ? (determinant){2 * share.log_magnitude, 1}
                                                               : share);
}
