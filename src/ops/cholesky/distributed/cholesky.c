/* Right-looking Cholesky with one panel of look-ahead: the process column that owns the next panel updates
 * and factors it first, and its broadcast overlaps the rest of the update. */
#include "ops/cholesky/cholesky.h"
#include "dist/move/staircase.h"
#include "dist/move/transposer.h"
#include "ops/factor/panels.h"
#include "ops/shared/triangles.h"

/* A message starts with the first pivot that is not positive, or -1, so that all stop at the same step. */
typedef struct message {
    _Alignas(64) int64_t failed;
    int32_t pausing; /* whether this is to be the stint's last panel */
} message;

typedef struct panel {
    span cols;
    message *sent;
    view below; /* the rows under the diagonal block, on every process column */
    broadcast sending;
} panel;

typedef struct cholesky_plan {
    cholesky_stepper stepper;
    call *c;
    view a;
    const stint *progress;
    int64_t width;
    message *diagonal;
    panel panels[2];
    transposer transposer;
} cholesky_plan;

/* Between a diagonal block's triangle and a whole copy of it: the rows that this process has of the former.
 */
static void copy_rows(axis rows, view from, view to) {
    for (span run = axis_next_run(rows, 0); run.start < run.end; run = axis_next_run(rows, run.end)) {
        span left = {0, run.start};
        block_copy(view_local(view_spans(from, run, left)), view_local(view_spans(to, run, left)));
        dlai_copy_lower(view_spans(from, run, run), view_spans(to, run, run));
    }
}

/* One process factors the diagonal block, and its whole process column gets the result. */
static block factor_diagonal(const cholesky_plan *plan, span cols) {
    view part = view_spans(plan->a, cols, cols);
    if (part.rows.procs == 1) {
        *plan->diagonal = (message){.failed = dlai_block_potrf(view_local(part))};
        return view_local(part);
    }
    axis all = grid_whole_axis(part.grid, part.rows.length);
    view whole = view_packed(part, all, all, plan->diagonal + 1);
    block top = view_local(whole);
    comm peers = part.grid->peers[part.rows.over];
    int root = axis_owner(part.rows, 0);
    dlai_block_fill(top, 0);
    copy_rows(part.rows, part, whole);
    if (axis_run_end(part.rows, 0) < all.length)
        dlai_comm_reduce(peers, root, REDUCE_SUM, top.type, top.data, top.rows * top.cols);
    if (part.rows.me == root)
        *plan->diagonal = (message){.failed = dlai_block_potrf(top)};
    dlai_comm_broadcast(peers, root, plan->diagonal, (int64_t)sizeof(message) + block_bytes(top));
    copy_rows(part.rows, whole, part);
    return top;
}

/* The owners factor the panel; their whole process rows start the broadcast. */
static void factor_and_send(cholesky_plan *plan, panel *p, span cols) {
    view a = plan->a;
    view below = view_spans(a, (span){cols.end, a.rows.length}, cols);
    axis all = grid_whole_axis(a.grid, below.cols.length);
    dlai_broadcast_finish(plan->c, &p->sending);
    p->cols = cols;
    p->below = a.cols.procs == 1 ? below : view_packed(a, below.rows, all, p->sent + 1);
    if (axis_owns(a.cols, cols.start)) {
        block top = factor_diagonal(plan, cols);
        *p->sent = *plan->diagonal;
        p->sent->pausing = dlai_wants_pause(plan->progress);
        dlai_comm_allreduce(a.grid->peers[a.rows.over], REDUCE_MAX, DLA_I32, &p->sent->pausing, 1);
        if (p->sent->failed < 0)
            dlai_cholesky_divide(top, view_local(below));
        if (a.cols.procs > 1)
            block_copy(view_local(below), view_local(p->below));
    }
    dlai_broadcast_start(plan->c, &p->sending, a.grid, a.cols.over, axis_owner(a.cols, cols.start), p->sent,
                         (int64_t)sizeof(message) + block_bytes(view_local(p->below)));
}

/* A -= L L^H on some of the columns beyond the panel. The crossed panel is conjugated. */
static void update(const cholesky_plan *plan, const panel *p, view crossed, span cols) {
    int64_t first = p->cols.end;
    block left = view_local(view_rows(p->below, cols.start - first, p->below.rows.length));
    block right = view_local(view_rows(crossed, cols.start - first, cols.end - first));
    dlai_update_lower(plan->c, -1, left, block_transpose(right),
                      view_spans(plan->a, (span){cols.start, plan->a.rows.length}, cols));
}

static int64_t advance(cholesky_stepper *self, stint *progress) {
    cholesky_plan *plan = (cholesky_plan *)self;
    int64_t n = plan->a.rows.length;
    span columns = {progress->done, n};
    int64_t failed = -1;
    plan->progress = progress;
    panel *current = &plan->panels[0];
    panel *next = &plan->panels[1];
    factor_and_send(plan, current, panel_from(plan->a, columns.start, plan->width, columns.end));
    for (int64_t done = columns.start; done < columns.end;) {
        dlai_broadcast_await(plan->c, &current->sending);
        if (current->sent->failed >= 0) {
            failed = done + current->sent->failed;
            break;
        }
        done = progress->done = current->cols.end;
        view conjugate = view_transpose(view_op(DLA_CONJ_TRANS, current->below));
        view crossed = dlai_transpose_panel(plan->c, &plan->transposer, conjugate,
                                            axis_part(plan->a.cols, done, n - done));
        span ahead = panel_from(plan->a, done, plan->width, columns.end);
        if (done < columns.end)
            update(plan, current, crossed, ahead);
        columns.end = current->sent->pausing ? done : columns.end;
        if (done < columns.end)
            factor_and_send(plan, next, ahead);
        broadcasts_restart_slices(plan->c);
        update(plan, current, crossed, (span){ahead.end, n});
        dlai_cholesky_progress(n, done);
        panel *used = current;
        current = next;
        next = used;
    }
    dlai_broadcast_finish(plan->c, &current->sending);
    dlai_broadcast_finish(plan->c, &next->sending);
    return failed;
}

static message *prepare_message(call *c, dla_type type, int64_t elements) {
    return dlai_call_scratch(c, 1, (int64_t)sizeof(message) + elements * type_size(type));
}

static cholesky_stepper *prepare(call *c, view a) {
    cholesky_plan *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    int64_t width = widest_panel(a, 2 * dlai_preferred_block(a.rows.length, a.rows.procs));
    *plan = (cholesky_plan){.stepper = {advance}, .c = c, .a = a, .width = width};
    plan->diagonal = prepare_message(c, a.type, width * width);
    for (int i = 0; i < 2; i++)
        plan->panels[i].sent = prepare_message(c, a.type, a.cols.procs > 1 ? axis_count(a.rows) * width : 0);
    plan->transposer = dlai_transposer_plan(c, a, width);
    return &plan->stepper;
}

const cholesky_algorithms dlai_cholesky_distributed = {prepare};
