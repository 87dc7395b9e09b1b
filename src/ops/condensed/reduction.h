/* Reduction of a dense or band matrix to tridiagonal or bidiagonal form, and the way back. */
#pragma once

#include "dist/handles/stages.h"
#include "ops/condensed/chase.h"
#include "ops/condensed/choice.h"

typedef struct condensation {
    dla_grid *grid; /* the operand's */
    view a;         /* scaled as in working.h; it gets the reflectors. Without a grid for a band matrix. */
    view padded;    /* with zeros, to whole blocks */
    bool bidiagonal;
    int64_t width;    /* of the band, or 0 for one stage */
    block band;       /* a band matrix's lower triangle, scaled, in LAPACK's storage; every rank has it */
    chase chase;      /* without a ring if there is none */
    condensed result; /* e directly follows d */
    block tau;    /* one row per column of `a`; a bidiagonal form has a second column for the right side */
    double share; /* of the call's remaining time */
} condensation;

typedef enum side { LEFT_SIDE, RIGHT_SIDE } side;

/* These take their memory, on the ranks that suit the size. A Hermitian matrix is in its lower triangle, and
 * has its vectors on the left side. Any other is no wider than tall. */
condensation dlai_condensation_plan(call *c, dla_grid *grid, reduction_shape shape, const bool sides[2]);
condensation dlai_band_condensation_plan(call *c, dla_grid *grid, reduction_shape shape, int64_t width);

/* A step that gives every rank the result. It returns false if it is cancelled. */
bool dlai_condense(call *c, const condensation *p);

/* A step from the condensed matrix's vectors to the original's, which takes that share of the remaining time.
 * Z is the identity beyond the condensed matrix's order. */
void dlai_transform_back(call *c, const condensation *p, side which, view z, double share);

/* The general algorithms, as steps. In one stage, the ranks are one process row, and each sets some of the
 * zeroed result and tau. */
void dlai_tridiagonalize_by_columns(call *c, const condensation *problem);
void dlai_bidiagonalize_by_columns(call *c, const condensation *problem);

/* Each rank of the grid gets tau. */
void dlai_reduce_to_band(call *c, const condensation *problem);

/* A step: the global index of each local one. */
static inline int32_t *global_indices(call *c, axis x) {
    int32_t *indices = dlai_call_scratch(c, axis_count(x), sizeof *indices);
    for (int64_t i = 0, count = axis_count(x); i < count && call_runs(c); i++)
        indices[i] = (int32_t)axis_global(x, i);
    return indices;
}

/* Reports once a panel, when `done` columns are reduced. As call_proceeds(). */
static inline bool proceeds_at(call *c, view a, int64_t done) {
    double left = elimination_flops(a.rows.length - done, a.cols.length - done) /
                  elimination_flops(a.rows.length, a.cols.length);
    return done % a.cols.block != 0 || call_proceeds(c, 1 - left);
}
