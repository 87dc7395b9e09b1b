/* The SVD that all of the fronts share. */
#pragma once

#include "ops/eigen/reduction.h"
#include "ops/eigen/working.h"

/* It must stay in place while it is in use. A wide matrix is decomposed through its adjoint, to which the
 * fields from `left` on refer. */
typedef struct svd_solver {
    call *c;
    view u, v;      /* A = U diag(values) V^H; without a grid if not wanted */
    double *values; /* the same on every rank */
    int64_t count;

    view left, right, real_left, real_right;
    team team;
    scaled_copy copy;
    condensation reduced;
    condensed doubled;
    job *triangularize, *reduce, *divide, *reflect_left, *expand_left, *reflect_right;
} svd_solver;

/* Checks A's entries. U and V get this many columns: at least min(rows, cols), or -1 if they are not wanted.
 */
void dlai_svd_prepare(call *c, svd_solver *s, view a, int64_t u_cols, int64_t v_cols);

/* Writes only to the solver's own storage, and ends with an agreement, which it returns. */
bool dlai_svd_run(svd_solver *s);
