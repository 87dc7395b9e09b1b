/* The SVD that all of the fronts share. */
#pragma once

#include "dist/handles/matrix.h"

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

/* A step for a finite A, whose results are in scratch that lasts, or in the outputs, which may be NULL. U and
 * V get this many columns: at least min(rows, cols), or -1 if they are not wanted. It ends with an agreement,
 * which it returns. */
bool dlai_svd(call *c, view a, int64_t u_cols, int64_t v_cols, const svd_outputs *outputs, svd *result);
