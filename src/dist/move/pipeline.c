#include "dist/move/pipeline.h"

#include "dist/handles/device.h"
#include "dist/move/broadcast.h"

/* It is followed by the pivots, the square and the body, which each start on a cache line. */
typedef struct header {
    _Alignas(64) int64_t failed;
    int32_t is_last; /* before a pause */
} header;

typedef struct slot {
    panel panel;
    header *message;
    broadcast sending;
} slot;

/* Panels are numbered from the first of this run. */
typedef struct pipeline {
    call *c;
    view a;
    widths most;
    const pipeline_steps *steps;
    void *plan;
    progress_state *so_far;
    slot *slots;
    int64_t slot_count;
    int64_t expected, expected_end; /* how many panels have been given a slot, and their last column */
    panel batch;                    /* with all of its columns, whether they have arrived or not */
    block batch_room;
} pipeline;

static int64_t square_offset(const pipeline *p, int64_t width) {
    return (int64_t)sizeof(header) + round_up(p->steps->sends_pivots * width * (int64_t)sizeof(int32_t), 64);
}

static int64_t body_offset(const pipeline *p, int64_t width) {
    return square_offset(p, width) +
           round_up(p->steps->sends_square * width * width * type_size(p->a.type), 64);
}

/* Only where some rank may want a pause do the owners ask each other. */
static bool owners_want_pause(const pipeline *p) {
    bool possible = p->so_far->task && (p->c->anyone_listens || p->so_far->deadline > 0);
    return possible && holds_on_any_rank(row_peers(p->a), dlai_wants_pause(p->so_far));
}

static slot *slot_of(const pipeline *p, int64_t number) {
    return &p->slots[number % p->slot_count];
}

static view body_in_matrix(const pipeline *p, span cols) {
    return view_spans(p->a, (span){p->steps->sends_diagonal_block ? cols.start : cols.end, p->a.rows.length},
                      cols);
}

/* Lets the panels before `end` come in, as far as there are any. Unless `waiting`, only into slots that are
 * free. */
static void expect_panels(pipeline *p, int64_t end, bool waiting) {
    view a = p->a;
    for (; p->expected < end && p->expected_end < diagonal_length(a); p->expected++) {
        slot *s = slot_of(p, p->expected);
        if (!waiting && !dlai_broadcast_is_over(&s->sending))
            return;
        dlai_broadcast_finish(p->c, &s->sending);
        span cols = panel_from(a, p->expected_end, p->most.panel);
        int64_t width = span_length(cols);
        char *bytes = (char *)s->message;
        view sent = view_packed(a, body_in_matrix(p, cols).rows, grid_whole_axis(a.grid, width),
                                block_packed(a.type, bytes + body_offset(p, width), 0, 0));
        s->panel = (panel){cols, -1, (int32_t *)(s->message + 1),
                           block_packed(a.type, bytes + square_offset(p, width), width, width),
                           a.cols.procs > 1 ? sent : body_in_matrix(p, cols)};
        block message = block_of_records(
            bytes, body_offset(p, width) + (a.cols.procs > 1) * block_bytes(view_local(sent)), 1);
        block_fetch(message, TO_OVERWRITE);
        dlai_broadcast_expect(p->c, &s->sending, a.grid, a.cols.over, axis_owner(a.cols, cols.start), message,
                              NEEDED_IN_TURN);
        p->expected_end = cols.end;
    }
}

/* The owners factor the panel on the host, and all process rows start its broadcast. */
static void factor_and_send(pipeline *p, int64_t number) {
    ON_HOST_UNTIL_RETURN();
    expect_panels(p, number + 1, true);
    slot *s = slot_of(p, number);
    if (axis_owns(p->a.cols, s->panel.cols.start)) {
        block_fetch(
            view_local(view_spans(p->a, (span){s->panel.cols.start, p->a.rows.length}, s->panel.cols)),
            TO_UPDATE);
        p->steps->factor(p->plan, &s->panel);
        *s->message = (header){s->panel.failed, owners_want_pause(p)};
        if (p->a.cols.procs > 1)
            block_copy(view_local(body_in_matrix(p, s->panel.cols)), view_local(s->panel.body));
    }
    dlai_broadcast_launch(p->c, &s->sending);
}

/* The blocks from one of this process column's own to a later one are cut into equal batches. */
static span batch_from(const pipeline *p, int64_t start) {
    axis x = p->a.cols;
    int64_t most = p->most.batch / p->most.panel;
    if (most == 1)
        return panel_from(p->a, start, p->most.panel);
    int64_t period = max64(1, most / x.procs) * x.procs, batches = ceil_div(period, most);
    int64_t index = (start + x.offset) / x.block, place = (index + period - x.me) % period;
    int64_t next = ceil_div((place * batches / period + 1) * period, batches);
    return (span){start, min64(diagonal_length(p->a), (index - place + next) * x.block - x.offset)};
}

static bool holds_any(const pipeline *p, span cols) {
    return axis_next_owned(p->a.cols, cols.start) < cols.end;
}

static void update(const pipeline *p, const panel *source, span cols) {
    if (holds_any(p, cols))
        p->steps->update(p->plan, source, cols);
}

/* Both bodies end with the matrix's last row. */
static void add_to_batch(const pipeline *p, const panel *arrived) {
    view from = arrived->body, to = view_cols(p->batch.body, arrived->cols.start - p->batch.cols.start,
                                              arrived->cols.end - p->batch.cols.start);
    block_copy(view_local(from),
               view_local(view_rows(to, to.rows.length - from.rows.length, to.rows.length)));
}

static void update_far(const pipeline *p, const panel *arrived, span far) {
    panel batch = p->batch;
    bool alone = span_length(batch.cols) == span_length(arrived->cols);
    if (!holds_any(p, far))
        return;
    if (!alone)
        add_to_batch(p, arrived);
    if (arrived->cols.end < batch.cols.end)
        return;
    if (!alone && p->steps->join)
        p->steps->join(p->plan, &batch);
    broadcasts_restart_slices(p->c);
    update(p, alone ? arrived : &batch, far);
}

/* Applies a panel that has arrived, and meanwhile starts the next unless there is a pause. A GPU is given all
 * of the updates first, and does them while the host factors. */
static void advance(pipeline *p, int64_t number) {
    const panel *arrived = &slot_of(p, number)->panel;
    int64_t start = p->so_far->done = arrived->cols.end, end = p->a.cols.length;
    if (arrived->cols.start >= p->batch.cols.end) {
        span cols = batch_from(p, arrived->cols.start);
        p->batch = (panel){cols, -1,
                           .body = view_packed(p->a, arrived->body.rows,
                                               grid_whole_axis(p->a.grid, span_length(cols)), p->batch_room)};
    }
    /* With no broadcast or GPU to overlap, one wide product is faster than two. */
    bool alone = p->a.cols.procs == 1 && !p->a.on_device;
    span ahead = panel_from(p->a, start, p->most.panel);
    span next = {start, alone ? end : ahead.end};
    span near = {next.end, alone ? end : panel_from(p->a, p->batch.cols.end, p->most.panel).end};
    p->so_far->paused = slot_of(p, number)->message->is_last && span_length(ahead) > 0;
    if (p->steps->receive)
        p->steps->receive(p->plan, arrived);
    bool goes_on = span_length(ahead) > 0 && !p->so_far->paused;
    if (p->a.on_device && holds_any(p, (span){start, end}))
        dlai_block_prefetch(view_local(arrived->body));
    update(p, arrived, next);
    if (p->a.on_device)
        dlai_device_mark();
    else if (goes_on)
        factor_and_send(p, number + 1);
    expect_panels(p, number + p->slot_count, false);
    update(p, arrived, near);
    update_far(p, arrived, (span){near.end, end});
    if (p->a.on_device && goes_on)
        factor_and_send(p, number + 1);
    dlai_report_columns(p->so_far->task, p->a.rows.length, end, start);
}

/* Other ranks may be expecting the panels after the last one, so those are sent as they are. */
static void stop_after(pipeline *p, int64_t number) {
    expect_panels(p, number + p->slot_count, true);
    while (++number < p->expected)
        dlai_broadcast_launch(p->c, &slot_of(p, number)->sending);
    for (int64_t i = 0; i < p->slot_count; i++)
        dlai_broadcast_finish(p->c, &p->slots[i].sending);
}

static int64_t run(pipeline *p) {
    factor_and_send(p, 0);
    for (int64_t number = 0;; number++) {
        slot *current = slot_of(p, number);
        dlai_broadcast_await(p->c, &current->sending);
        int64_t failed =
            current->message->failed < 0 ? -1 : current->panel.cols.start + current->message->failed;
        if (failed < 0)
            advance(p, number);
        if (failed >= 0 || p->so_far->paused || p->so_far->done == diagonal_length(p->a)) {
            stop_after(p, number);
            return failed;
        }
    }
}

/* While a batch is applied, the other process columns' panels of the next one come in and are passed on. */
int64_t dlai_pipeline(call *c, view a, widths most, const pipeline_steps *steps, void *plan,
                      progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    pipeline p = {c, a, most, steps, plan, so_far, .expected_end = so_far->done};
    p.slot_count = a.cols.procs <= 2 ? 2 : 2 + min64(most.batch / most.panel, a.cols.procs - 1);
    p.slots = dlai_call_zeros(c, p.slot_count, sizeof *p.slots);
    int64_t body = a.cols.procs > 1 ? axis_count(a.rows) * most.panel * type_size(a.type) : 0;
    for (int64_t i = 0; i < p.slot_count; i++) {
        header *message = records_in(panel_scratch(c, DLA_BYTE, body_offset(&p, most.panel) + body, 1));
        if (call_runs(c))
            p.slots[i].message = message;
    }
    p.batch_room = panel_scratch(c, a.type, axis_count(a.rows), most.batch > most.panel ? most.batch : 0);
    so_far->paused = false;
    return call_prepares(c) || a.rows.me < 0 || so_far->done == diagonal_length(a) ? -1 : run(&p);
}
