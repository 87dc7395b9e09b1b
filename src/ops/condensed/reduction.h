/* Reduction of a dense matrix to tridiagonal or bidiagonal form by reflectors, stored as LAPACK does. */
#pragma once

#include "core/spectrum/condensed.h"
#include "dist/handles/view.h"

typedef struct condensation {
    view a;           /* scaled as in working.h, in square blocks that start on the group's first rank */
    condensed result; /* e directly follows d */
    block tau; /* one row per column of `a`; a bidiagonal form has a second column for the right side */
} condensation;

/* Takes its memory, on the ranks that suit the size. For a bidiagonal form those are one process row. */
condensation dlai_condensation_plan(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols,
                                    bool bidiagonal);

/* Steps, which give every rank the result and tau. The first is for a Hermitian matrix in its lower triangle;
 * without `keep_reflectors`, only the result is defined. The second is for one that is no wider than tall. */
void dlai_tridiagonalize(call *c, const condensation *problem, bool keep_reflectors);
void dlai_bidiagonalize(call *c, const condensation *problem);

/* Their general algorithms, as steps on the ranks that hold the matrix. The first of those gets the result.
 */
void dlai_tridiagonalize_by_columns(call *c, const condensation *problem);
void dlai_tridiagonalize_in_stages(call *c, const condensation *problem);
void dlai_bidiagonalize_by_columns(call *c, const condensation *problem);

static inline comm members_of(view a) {
    return grid_positions(a.grid) == a.grid->group->all.size ? a.grid->group->all : col_peers(a);
}

/* A step: the global index of each local one. */
static inline int32_t *global_indices(call *c, axis x) {
    int32_t *indices = dlai_call_scratch(c, axis_count(x), sizeof *indices);
    for (int64_t i = 0, count = axis_count(x); i < count && call_runs(c); i++)
        indices[i] = (int32_t)axis_global(x, i);
    return indices;
}
