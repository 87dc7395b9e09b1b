/* The loop of a right-looking factorization, with one panel of look-ahead: the process column that owns the
 * next panel updates and factors it first, and its broadcast overlaps the other updates.
 *
 * Narrow panels are joined into batches. Only the columns up to the next batch's first panel get each panel
 * by itself; those beyond get the batch in one wide update. A process column's batches begin at its own
 * panels, so it makes that update just after it has sent a panel, when it will not be waited for for the
 * longest. */
#pragma once

#include "core/progress.h"
#include "dist/handles/view.h"

/* A factored panel, as every process of a row gets it in one message; or a batch of them. */
typedef struct panel {
    span cols;
    int64_t failed;  /* a column of the panel at which all stop, or -1 */
    int32_t *pivots; /* one for each column, if asked for; not of a batch */
    block square;    /* width x width, likewise; of a batch, it is set by `join` */
    view body;       /* this process row's rows of the matrix's panel, with all of its columns */
} panel;

/* `plan` is the factorization's own. All but `receive` are collective over a process column. */
typedef struct pipeline_steps {
    /* Factors the panel in the matrix, and sets `failed`, `pivots` and `square` as far as they apply. */
    void (*factor)(void *plan, panel *p);
    /* Optional: once for each panel, on every process, before the updates. */
    void (*receive)(void *plan, const panel *p);
    /* Optional: makes a batch, whose bodies stand side by side, into one panel. */
    void (*join)(void *plan, panel *batch);
    /* Applies a panel to some of the columns on its right. */
    void (*update)(void *plan, const panel *p, span cols);
    bool sends_pivots, sends_square;
    bool sends_diagonal_block; /* else the body starts below it */
} pipeline_steps;

/* The most columns in a panel, and in a batch. */
typedef struct widths {
    int64_t panel, batch;
} widths;

/* The panel from column `start` on, which lies within one process column. */
static inline span panel_from(view a, int64_t start, int64_t width) {
    return (span){start, min64(min64(start + width, diagonal_length(a)), axis_run_end(a.cols, start))};
}

/* A step, collective over the grid, which reports progress and may pause. If panels are not joined, a pause
 * leaves the columns beyond `done` updated. Returns the column that failed, or -1. */
int64_t dlai_pipeline(call *c, view a, widths most, const pipeline_steps *steps, void *plan,
                      progress_state *so_far);
