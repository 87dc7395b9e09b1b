/* The SVD that all of the fronts share. */
#pragma once

#include "dist/handles/operands.h"
#include "dist/handles/stages.h"
#include "ops/eigen/iterations.h"

/* A = U diag(values) V^H. */
typedef struct svd {
    view u, v;      /* without a grid if not wanted; either may be the adjoint of what is stored */
    double *values; /* the same on every rank */
    int64_t count;
} svd;

/* Where LAPACK may put U and V^H at once. They are apart from A, and on its process. */
typedef struct svd_outputs {
    const dla_matrix *u, *vh;
} svd_outputs;

typedef struct svd_request {
    int64_t count;              /* of the largest values */
    int64_t u_cols, v_cols;     /* that many, more only if it is all, or -1 if they are not wanted */
    const svd_outputs *outputs; /* or NULL */
} svd_request;

static inline svd_request thin_svd(view a) {
    return (svd_request){diagonal_length(a), diagonal_length(a), diagonal_length(a), NULL};
}

/* A step for a finite A, whose results are in scratch that lasts, or in the outputs. It ends with an
 * agreement, which it returns. */
bool dlai_svd(call *c, view a, svd_request wanted, svd *result);

/* The same by subspace iteration, from guesses at V. It also returns false if the direct method is the
 * faster. */
bool dlai_svd_by_iteration(call *c, view a, int64_t count, double tolerance, view guesses, svd *result);

/* Begins a call with stages on a finite A, and two outputs that are apart. Either may be missing. */
bool dlai_svd_begin(call *c, const char *name, const dla_matrix *a, operand first, operand second);
