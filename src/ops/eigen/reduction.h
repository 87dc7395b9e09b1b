/* Reduction of a dense matrix to tridiagonal or bidiagonal form by reflectors, stored as LAPACK does. */
#pragma once

#include "core/spectrum/condensed.h"
#include "ops/eigen/team.h"

typedef struct condensation {
    team *team;
    view a;           /* on the team, scaled as in working.h */
    condensed result; /* from condensed_scratch() */
    block tau; /* one row per column of `a`; a bidiagonal form has a second column for the right side */
} condensation;

/* A Hermitian matrix in its lower triangle. Without `keep_reflectors`, only the result is defined. */
job *dlai_tridiagonalize_prepare(call *c, const condensation *problem, bool keep_reflectors);

/* A matrix with at least as many rows as columns, on a team with one process row. */
job *dlai_bidiagonalize_prepare(call *c, const condensation *problem);

/* What they turn to on a team of several. The members run the job, and their first gets the result and tau.
 * The serial library's table is empty. */
typedef struct reduction_algorithms {
    job *(*tridiagonalize)(call *c, const condensation *problem);
    job *(*tridiagonalize_in_stages)(call *c, const condensation *problem);
    job *(*bidiagonalize)(call *c, const condensation *problem);
} reduction_algorithms;

extern const reduction_algorithms dlai_reductions_distributed;

job *dlai_tridiagonalize_distributed(call *c, const condensation *problem);
job *dlai_tridiagonalize_in_stages(call *c, const condensation *problem);
job *dlai_bidiagonalize_distributed(call *c, const condensation *problem);
