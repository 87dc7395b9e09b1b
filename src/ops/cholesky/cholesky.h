/* Cholesky on views. Everything here works on the lower triangle as seen: the transposed view of an upper
 * triangle holds conj(A), whose factor L is the transpose of U. */
#pragma once

#include "core/runtime.h"
#include "ops/factor/factors.h"

/* A = L L^H, without a look for NaN. The job may fail the call with DLA_ERR_NOT_DEFINITE on some ranks, so
 * an agreement must follow it. With `restore`, a failure leaves the triangle as it was. */
job *dlai_cholesky_prepare(call *c, view a, bool restore);

/* As the method's prepare_factor; each run of the job is one stint. */
job *dlai_cholesky_prepare_stints(call *c, dla_factors *f, stint *progress);

/* A factorization under way. `advance` factors the stint's columns, updates all those beyond and leaves no
 * message in flight. It gives every process of the grid the first pivot that is not positive, or -1. */
typedef struct cholesky_stepper {
    int64_t (*advance)(struct cholesky_stepper *self, stint *progress);
} cholesky_stepper;

/* What Cholesky turns to on more than one process. The serial library's table is empty. */
typedef struct cholesky_algorithms {
    cholesky_stepper *(*factor)(call *c, view a);
} cholesky_algorithms;

extern const cholesky_algorithms dlai_cholesky_distributed;

/* B = B L^-H, for blocks that are stored the same way round. */
void dlai_cholesky_divide(block l, block b);

/* Reports that the first `done` of n columns are factored. */
void dlai_cholesky_progress(int64_t n, int64_t done);
