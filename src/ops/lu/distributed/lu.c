/* Right-looking LU with partial pivoting and one panel of look-ahead: the process column that owns the next
 * panel updates and factors it first, and its broadcast overlaps the rest of the update. */
#include "ops/lu/lu.h"
#include "dist/move/relayout.h"
#include "ops/factor/panels.h"
#include "ops/lu/distributed/update.h"

typedef struct lu_plan {
    job job;
    call *c;
    relayout layout;
    view a;
    int32_t *pivots;
    stint *progress;
    int64_t width;
    panel panels[2];
    pivot_search search;
    updater updater;
    row_exchange late_swaps;
} lu_plan;

static int64_t pivot_bytes(int64_t width) {
    return round_up((width + 1) * (int64_t)sizeof(int32_t), 64);
}

/* The owners factor the panel; its whole process rows start the broadcast. */
static void factor_and_send(lu_plan *lu, panel *p, span cols) {
    view a = lu->a;
    int64_t width = cols.end - cols.start;
    view whole = view_spans(a, (span){cols.start, a.rows.length}, cols);
    block below = view_local(view_rows(whole, width, whole.rows.length));
    dlai_broadcast_finish(lu->c, &p->sending);
    p->cols = cols;
    p->pausing = p->pivots + width;
    p->top = block_packed(a.type, (char *)p->pivots + pivot_bytes(width), width, width);
    p->below = a.cols.procs == 1 ? below
                                 : block_packed(a.type, p->top.data + block_bytes(p->top), below.rows, width);
    if (axis_owns(a.cols, cols.start)) {
        dlai_panel_factor(lu->search, whole, p);
        *p->pausing = dlai_wants_pause(lu->progress);
        dlai_comm_allreduce(a.grid->peers[OVER_ROWS], REDUCE_MAX, DLA_I32, p->pausing, 1);
        if (a.cols.procs > 1)
            block_copy(below, p->below);
    }
    dlai_broadcast_start(lu->c, &p->sending, a.grid, OVER_COLS, axis_owner(a.cols, cols.start), p->pivots,
                         pivot_bytes(width) + block_bytes(p->top) + block_bytes(p->below));
}

/* Factors the columns up to `stop` or a pause, which it returns, and updates all those beyond. L's rows are
 * not yet swapped. */
static int64_t eliminate(lu_plan *lu, int64_t start, int64_t stop) {
    panel *current = &lu->panels[0];
    panel *next = &lu->panels[1];
    dlai_updater_start(&lu->updater);
    factor_and_send(lu, current, panel_from(lu->a, start, lu->width, stop));
    while (start < stop) {
        dlai_broadcast_await(lu->c, &current->sending);
        for (int64_t i = 0; i < current->top.cols; i++)
            lu->pivots[start + i] = (int32_t)start + current->pivots[i];
        dlai_updater_plan(&lu->updater, current);
        start = current->cols.end;
        span ahead = panel_from(lu->a, start, lu->width, stop);
        int64_t urgent = dlai_tuning.look_ahead ? ahead.end : lu->a.cols.length;
        if (start < urgent)
            dlai_update(&lu->updater, current, (span){start, urgent});
        stop = *current->pausing ? start : stop;
        if (start < stop)
            factor_and_send(lu, next, ahead);
        broadcasts_restart_slices(lu->c);
        dlai_update(&lu->updater, current, (span){urgent, lu->a.cols.length});
        dlai_lu_progress(lu->a, start);
        panel *done = current;
        current = next;
        next = done;
    }
    dlai_broadcast_finish(lu->c, &current->sending);
    dlai_broadcast_finish(lu->c, &next->sending);
    return stop;
}

/* Each panel of L gets all later swaps as one permutation, which reads a column once and not once a panel. */
static void swap_rows_of_l(lu_plan *lu, int64_t start, int64_t stop) {
    int64_t rows = lu->a.rows.length;
    int32_t *destinations = lu->updater.order;
    for (int64_t i = stop - 1; i >= start; i--)
        order_swap(destinations, i, lu->pivots[i]);
    dlai_rows_plan(&lu->late_swaps, 0, start > 0 ? rows : 0, NULL, destinations);
    dlai_rows_permute(&lu->late_swaps, view_local(view_cols(lu->a, 0, start)));
    for (span cols = panel_from(lu->a, start, lu->width, stop); cols.end < stop;
         cols = panel_from(lu->a, cols.end, lu->width, stop)) {
        for (int64_t i = cols.start; i < cols.end; i++)
            order_swap(destinations, i, lu->pivots[i]);
        if (axis_owns(lu->a.cols, cols.start)) {
            dlai_rows_plan(&lu->late_swaps, 0, rows, NULL, destinations);
            dlai_rows_permute(&lu->late_swaps, view_local(view_cols(lu->a, cols.start, cols.end)));
        }
    }
}

static void run(job *self) {
    lu_plan *lu = (lu_plan *)self;
    dlai_relayout_load(lu->c, &lu->layout);
    int64_t start = lu->progress->done;
    if (lu->a.rows.me >= 0 && start < diagonal_length(lu->a)) {
        lu->progress->done = eliminate(lu, start, diagonal_length(lu->a));
        swap_rows_of_l(lu, start, lu->progress->done);
    }
    dlai_relayout_store(lu->c, &lu->layout);
}

static job *prepare(call *c, view original, int32_t *pivots, stint *progress) {
    lu_plan *lu = dlai_call_scratch(c, 1, sizeof *lu);
    if (!lu)
        return NULL;
    *lu = (lu_plan){.job = {run},
                    .c = c,
                    .layout = dlai_relayout_plan(c, original),
                    .pivots = pivots,
                    .progress = progress};
    view a = lu->a = lu->layout.working;
    int64_t width = lu->width = widest_panel(a, dlai_preferred_block(diagonal_length(a), a.rows.procs));
    int64_t rows_sent = width + (a.cols.procs > 1 ? axis_count(a.rows) : 0);
    for (int i = 0; i < 2; i++)
        lu->panels[i].pivots =
            dlai_call_scratch(c, 1, pivot_bytes(width) + rows_sent * width * type_size(a.type));
    lu->search = dlai_pivot_search_prepare(c, a.type, width);
    lu->updater = dlai_updater_prepare(c, a, width);
    lu->late_swaps = dlai_rows_prepare(c, a, a.rows.length, dlai_tuning.permute_width, false);
    return &lu->job;
}

const lu_algorithms dlai_lu_distributed = {prepare};
