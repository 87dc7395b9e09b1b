/* Right-looking QR with one panel of look-ahead: the process column that owns the next panel updates and
 * factors it first, and its broadcast overlaps the rest of the update. */
#include "core/runtime.h"
#include "dist/move/broadcast.h"
#include "dist/move/relayout.h"
#include "dist/move/transfer.h"
#include "ops/factor/panels.h"
#include "ops/qr/panel.h"
#include "ops/qr/qr.h"
#include "ops/qr/reflectors.h"

/* T, and after it this process row's part of the panel, unless that is used in place. */
typedef struct panel_message {
    span cols;
    block t, mine;
    broadcast sending;
} panel_message;

typedef struct qr_plan {
    job job;
    call *c;
    const char *task;
    dla_grid column; /* all ranks as one process column */
    relayout layout;
    view a;
    block tau;
    int64_t width;
    panel_tree tree;
    panel_message panels[2];
    char *top, *products;
} qr_plan;

static bool panels_stay_in_place(view a) {
    return a.cols.procs == 1 && !a.transposed;
}

/* The owners factor the panel; its whole process rows start the broadcast. */
static void factor_and_send(qr_plan *qr, panel_message *p, span cols) {
    view a = qr->a;
    view panel = view_spans(a, (span){cols.start, a.rows.length}, cols);
    int64_t width = panel.cols.length;
    dlai_broadcast_finish(qr->c, &p->sending);
    p->cols = cols;
    p->t = block_packed(a.type, p->t.data, width, width);
    p->mine = block_packed(a.type, p->t.data + block_bytes(p->t), axis_count(panel.rows), width);
    if (panels_stay_in_place(a)) {
        p->mine = view_local(panel);
        dlai_panel_qr(qr->tree, panel.rows, p->mine, p->t);
    } else if (axis_owns(a.cols, cols.start)) {
        block_copy(view_local(panel), p->mine);
        dlai_panel_qr(qr->tree, panel.rows, p->mine, p->t);
        block_copy(p->mine, view_local(panel));
    }
    if (a.cols.procs > 1)
        dlai_broadcast_start(qr->c, &p->sending, a.grid, a.cols.over, axis_owner(a.cols, cols.start),
                             p->t.data, block_bytes(p->t) + block_bytes(p->mine));
}

static void triangularize(qr_plan *qr) {
    panel_message *current = &qr->panels[0];
    panel_message *next = &qr->panels[1];
    factor_and_send(qr, current, panel_from(qr->a, 0, qr->width, qr->tau.rows));
    for (int64_t start = 0, end; start < qr->tau.rows; start = end) {
        dlai_broadcast_await(qr->c, &current->sending);
        end = current->cols.end;
        for (int64_t i = start; i < end; i++)
            dlai_block_set(qr->tau, i, 0, dlai_block_get(current->t, i - start, i - start));
        view rows = view_rows(qr->a, start, qr->a.rows.length);
        block_reflector h = dlai_block_reflector(rows.rows, current->mine, current->t, qr->top);
        span ahead = panel_from(qr->a, end, qr->width, qr->tau.rows);
        /* With no broadcast to hide, one wide product is faster than two. */
        int64_t split = rows.cols.procs > 1 ? ahead.end : rows.cols.length;
        dlai_block_reflect(qr->c, &h, true, view_cols(rows, end, split), qr->products);
        if (end < qr->tau.rows)
            factor_and_send(qr, next, ahead);
        dlai_block_reflect(qr->c, &h, true, view_cols(rows, split, rows.cols.length), qr->products);
        dlai_qr_progress(qr->task, qr->a, end);
        panel_message *done = current;
        current = next;
        next = done;
    }
    dlai_broadcast_finish(qr->c, &current->sending);
    dlai_broadcast_finish(qr->c, &next->sending);
}

static void run(job *self) {
    qr_plan *qr = (qr_plan *)self;
    if (view_is_empty(qr->a))
        return;
    dlai_relayout_load(qr->c, &qr->layout);
    if (qr->a.rows.me >= 0)
        triangularize(qr);
    dlai_relayout_store(qr->c, &qr->layout);
    dlai_tell_idle_ranks(qr->c, qr->a.grid, qr->tau.data, block_bytes(qr->tau));
}

/* A single process column takes the block that two would. */
static int64_t panel_width(view a) {
    return widest_panel(a, dlai_preferred_block(a.cols.length, 2));
}

/* With only a panel or two each, process columns mostly wait for one another, and a copy of the matrix takes
 * no more memory than their two messages would. */
static bool is_too_skinny(view a) {
    return a.cols.procs > 1 && grid_positions(a.grid) == a.grid->group->all.size &&
           a.cols.length <= 2 * panel_width(a) * a.cols.procs &&
           a.rows.length / grid_positions(a.grid) >= 8 * a.cols.length;
}

static relayout on_one_column(call *c, view a, dla_grid *column) {
    comm all = a.grid->group->all;
    *column = (dla_grid){.group = a.grid->group};
    dlai_grid_arrange(column, all.size, 1);
    column->peers[OVER_ROWS] = all;
    axis rows = grid_axis(column, OVER_ROWS, a.rows.length, max64(1, ceil_div(a.rows.length, all.size)), 0);
    dlai_transfer_prepare(c, a.type, a.type);
    return (relayout){a,
                      view_scratch(c, (view){.type = a.type, .grid = column}, rows,
                                   grid_axis_at(column, OVER_COLS, a.cols.length, 0)),
                      true};
}

job *dlai_qr_prepare(call *c, view a, block tau, const char *task) {
    qr_plan *qr = dlai_call_scratch(c, 1, sizeof *qr);
    if (!qr)
        return NULL;
    *qr = (qr_plan){.job = {run}, .c = c, .task = task};
    qr->layout = is_too_skinny(a) && dlai_call_permits_copy(c) ? on_one_column(c, a, &qr->column)
                                                               : dlai_relayout_plan(c, a);
    a = qr->a = qr->layout.working;
    int64_t width = qr->width = panel_width(a);
    qr->tau = block_rows(tau, 0, diagonal_length(a));
    qr->tree = dlai_panel_tree_prepare(c, a, width);
    for (int i = 0; i < 2; i++)
        qr->panels[i].t =
            block_scratch(c, a.type, width, width + (panels_stay_in_place(a) ? 0 : axis_count(a.rows)));
    qr->top = block_scratch(c, a.type, width, width).data;
    qr->products = block_scratch(c, a.type, width, axis_count(a.cols)).data;
    return &qr->job;
}

static double flops(view a, int64_t done) {
    double steps = (double)(diagonal_length(a) - done);
    return steps * steps * ((double)(max64(a.rows.length, a.cols.length) - done) - steps / 3);
}

void dlai_qr_progress(const char *task, view a, int64_t done) {
    if (task && done < diagonal_length(a))
        dlai_progress(task, 1 - flops(a, done) / flops(a, 0));
}
