/* The loop of a right-looking factorization, with one panel of look-ahead: the process column that owns the
 * next panel updates and factors it first, and its broadcast overlaps the rest of the update. */
#pragma once

#include "core/progress.h"
#include "dist/handles/view.h"

/* A factored panel, as every process of a row gets it in one message. */
typedef struct panel {
    span cols;
    int64_t failed;  /* a column of the panel at which all stop, or -1 */
    int32_t *pivots; /* one for each column, if asked for */
    block square;    /* width x width, likewise */
    view body;       /* this process row's rows of the matrix's panel, with all of its columns */
} panel;

/* `plan` is the factorization's own. */
typedef struct pipeline_steps {
    /* Factors the panel in the matrix, and sets `failed`, `pivots` and `square` as far as they apply.
     * Collective over its process column. */
    void (*factor)(void *plan, panel *p);
    /* Optional: once for each panel, on every process, before the updates. */
    void (*receive)(void *plan, const panel *p);
    /* Applies the panel to some of the columns on its right. Collective over each process column. */
    void (*update)(void *plan, const panel *p, span cols);
    bool sends_pivots, sends_square;
    bool sends_diagonal_block; /* else the body starts below it */
} pipeline_steps;

/* A column block, or equal parts of a wide one. A single process column has no blocks, and takes `preferred`.
 */
int64_t dlai_panel_width(view a, int64_t preferred);

/* The panel from column `start` on, which lies within one process column. */
static inline span panel_from(view a, int64_t start, int64_t width) {
    return (span){start, min64(min64(start + width, diagonal_length(a)), axis_run_end(a.cols, start))};
}

/* A step, collective over the grid, which reports progress and may pause. It leaves the columns beyond `done`
 * updated. Returns the column that failed, or -1. */
int64_t dlai_pipeline(call *c, view a, int64_t width, const pipeline_steps *steps, void *plan,
                      progress_state *so_far);
