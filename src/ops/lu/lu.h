/* What the parts of LU share. */
#pragma once

#include "core/runtime.h"
#include "ops/factor/factors.h"

/* What LU turns to on more than one process. The serial library's table is empty. */
typedef struct lu_algorithms {
    /* Pivots count from 0, and reach every process of the grid. */
    job *(*factor)(call *c, view a, int32_t *pivots, stint *progress);
} lu_algorithms;

extern const lu_algorithms dlai_lu_distributed;

/* As the method's prepare_factor. Before and after each run, the matrix and the pivots are as LAPACK would
 * leave them after that many columns. */
job *dlai_lu_prepare_stints(call *c, dla_factors *f, stint *progress);

job *dlai_lu_prepare_solve(call *c, const dla_factors *f, dla_op op, view x);

/* Reports that the first `done` columns are factored. */
void dlai_lu_progress(view a, int64_t done);

static inline void order_reset(int32_t *order, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        order[i] = (int32_t)i;
}

static inline void order_swap(int32_t *order, int64_t i, int64_t j) {
    int32_t held = order[i];
    order[i] = order[j];
    order[j] = held;
}
