#include "ops/factor/factors.h"
#include "ops/shared/diagonal.h"

typedef struct shared_product {
    job job;
    call *c;
    const dla_factors *factors;
    determinant_share *own_share;
    determinant *shares; /* by rank */
    determinant *result;
} shared_product;

/* Dividing by its larger part first keeps its magnitude in range. */
void dlai_determinant_multiply(determinant *total, dla_scalar factor) {
    double size = fmax(fabs(creal(factor)), fabs(cimag(factor)));
    dla_scalar product = total->phase * (factor / size);
    total->log_magnitude += log(size) + log(cabs(product));
    total->phase = product / cabs(product);
}

static determinant share_of_diagonal(const dla_factors *f) {
    determinant share = {0, 1};
    block entries;
    for (span run = {0}; dlai_next_diagonal_run(f->matrix.view, &run, &entries);) {
        for (int64_t i = run.start; i < run.end; i++) {
            dla_scalar pivot = dlai_block_get(entries, i - run.start, 0);
            dlai_determinant_multiply(&share, f->kind == DLA_LU && f->pivots[i] != i ? -pivot : pivot);
        }
    }
    bool squared = f->kind == DLA_CHOLESKY || f->kind == DLA_CHOLESKY_PIVOTED;
    return squared ? (determinant){2 * share.log_magnitude, 1} : share;
}

static void run(job *self) {
    const shared_product *plan = (shared_product *)self;
    comm all = plan->c->comm;
    plan->shares[all.rank] = plan->own_share(plan->factors);
    dlai_comm_allgather(all, plan->shares, sizeof *plan->shares);
    determinant total = {0, 1};
    for (int rank = 0; rank < all.size; rank++) {
        total.log_magnitude += plan->shares[rank].log_magnitude;
        dlai_determinant_multiply(&total, plan->shares[rank].phase);
    }
    *plan->result = total;
    dlai_comm_broadcast(all, 0, plan->result, sizeof *plan->result);
}

job *dlai_determinant_from_shares(call *c, const dla_factors *f, determinant_share *own_share,
                                  determinant *result) {
    determinant *shares = dlai_call_scratch(c, c->comm.size, sizeof *shares);
    shared_product *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (plan)
        *plan = (shared_product){{run}, c, f, own_share, shares, result};
    return (job *)plan;
}

dla_status dla_log_determinant(const dla_factors *factors, double *log_magnitude, dla_scalar *phase) {
    call c;
    job *work = NULL;
    determinant result = {-INFINITY, 0};
    if (dlai_call_begin_with_square(&c, __func__, factors) && !factors_are_singular(factors))
        work = factors->method->prepare_determinant
                   ? factors->method->prepare_determinant(&c, factors, &result)
                   : dlai_determinant_from_shares(&c, factors, share_of_diagonal, &result);
    if (dlai_call_agree(&c)) {
        if (work)
            job_run(work);
        if (log_magnitude)
            *log_magnitude = result.log_magnitude;
        if (phase)
            *phase = result.phase;
    }
    return dlai_call_end(&c);
}
