/* Solves with R A C through factors that are only near it: those in single precision, or the caller's. They
 * serve as they are, or as GMRES's preconditioner. */
#pragma once

#include "ops/factor/condition.h"
#include "ops/krylov/dealt.h"
#include "ops/krylov/krylov.h"
#include "ops/linsolve/system.h"

/* It must stay in place. */
typedef struct rough_inverse {
    const linear_system *s;
    bool given; /* the factors are the caller's, and so of a matrix without R and C */
    bool may_iterate, iterates;
    bool needs_wider; /* GMRES would drown in the rounding errors of solves in single precision */
    double reduction; /* of the residual, that GMRES aims at */
    bool fell_short;  /* of that, in some solve */
    krylov k;         /* counts the iterations, and has their limit */

    dla_op op;
    dealing dealing;
    preconditioner factors;
    block x, d;
    view input, output;
    const double *scales[2]; /* this rank's part of R and C, or NULL */
    double *undoing[2];      /* their reciprocals, for given factors */
} rough_inverse;

/* For up to that many columns.  */
void dlai_rough_plan(rough_inverse *r, const linear_system *s, const dla_factors *f, bool given,
                     int64_t count);

/* X = op(R A C)^-1 X, for a view that lies as A's vectors do. Collective. */
void dlai_rough_solve(rough_inverse *r, dla_op op, view x);

/* A copy of dense or packed factors in double precision, which may be NULL after a failure. It agrees. */
dla_factors *dlai_widen_factors(call *c, const dla_factors *f);

/* For estimates, in which each solve may take as many iterations as all the others together. In the first
 * pass, one of its solves stands for all. */
invertible dlai_rough_invertible(rough_inverse *r);
