/* How a factorization cuts a view into panels, each within one process column. */
#pragma once

#include "core/settings.h"
#include "ops/shared/diagonal.h"

/* A column block, or equal parts of a wide one. A single process column has no blocks, and takes `preferred`.
 */
static inline int64_t widest_panel(view a, int64_t preferred) {
    int64_t width = a.cols.procs > 1 ? a.cols.block : preferred;
    return max64(1, min64(diagonal_length(a), ceil_div(width, ceil_div(width, dlai_tuning.factor_panel))));
}

static inline span panel_from(view a, int64_t start, int64_t width, int64_t stop) {
    return (span){start, min64(min64(start + width, stop), axis_run_end(a.cols, start))};
}
