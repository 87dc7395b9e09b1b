#include "dist/move/pipeline.h"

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

typedef struct pipeline {
    call *c;
    view a;
    int64_t width;
    const pipeline_steps *steps;
    void *plan;
    progress_state *so_far;
    slot slots[2];
} pipeline;

int64_t dlai_panel_width(view a, int64_t preferred) {
    int64_t width = a.cols.procs > 1 ? a.cols.block : preferred;
    return max64(1, min64(diagonal_length(a), ceil_div(width, ceil_div(width, dlai_tuning.factor_panel))));
}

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

/* The owners factor the panel, and all process rows start its broadcast. */
static void factor_and_send(pipeline *p, slot *s, span cols) {
    view a = p->a;
    int64_t width = span_length(cols);
    char *bytes = (char *)s->message;
    view source =
        view_spans(a, (span){p->steps->sends_diagonal_block ? cols.start : cols.end, a.rows.length}, cols);
    view sent = view_packed(a, source.rows, grid_whole_axis(a.grid, width),
                            block_packed(a.type, bytes + body_offset(p, width), 0, 0));
    dlai_broadcast_finish(p->c, &s->sending);
    s->panel = (panel){cols, -1, (int32_t *)(s->message + 1),
                       block_packed(a.type, bytes + square_offset(p, width), width, width),
                       a.cols.procs > 1 ? sent : source};
    if (axis_owns(a.cols, cols.start)) {
        p->steps->factor(p->plan, &s->panel);
        *s->message = (header){s->panel.failed, owners_want_pause(p)};
        if (a.cols.procs > 1)
            block_copy(view_local(source), view_local(sent));
    }
    dlai_broadcast_start(p->c, &s->sending, a.grid, a.cols.over, axis_owner(a.cols, cols.start), bytes,
                         body_offset(p, width) + block_bytes(view_local(sent)));
}

/* Applies the current panel to all columns on its right, and meanwhile starts the next unless there is a
 * pause. */
static void advance(pipeline *p, slot *current, slot *next) {
    const panel *arrived = &current->panel;
    int64_t start = p->so_far->done = arrived->cols.end, end = p->a.cols.length;
    span ahead = panel_from(p->a, start, p->width);
    p->so_far->paused = current->message->is_last && span_length(ahead) > 0;
    if (p->steps->receive)
        p->steps->receive(p->plan, arrived);
    /* With no broadcast to hide, one wide product is faster than two. */
    int64_t split = p->a.cols.procs > 1 && dlai_tuning.look_ahead ? ahead.end : end;
    if (start < split)
        p->steps->update(p->plan, arrived, (span){start, split});
    if (span_length(ahead) > 0 && !p->so_far->paused)
        factor_and_send(p, next, ahead);
    broadcasts_restart_slices(p->c);
    if (split < end)
        p->steps->update(p->plan, arrived, (span){split, end});
    dlai_report_columns(p->so_far->task, p->a.rows.length, end, start);
}

static int64_t run(pipeline *p) {
    factor_and_send(p, &p->slots[0], panel_from(p->a, p->so_far->done, p->width));
    for (int i = 0; p->so_far->done < diagonal_length(p->a) && !p->so_far->paused; i = !i) {
        slot *current = &p->slots[i];
        dlai_broadcast_await(p->c, &current->sending);
        if (current->message->failed >= 0)
            return current->panel.cols.start + current->message->failed;
        advance(p, current, &p->slots[!i]);
    }
    return -1;
}

int64_t dlai_pipeline(call *c, view a, int64_t width, const pipeline_steps *steps, void *plan,
                      progress_state *so_far) {
    RELEASE_ON_RETURN(c);
    pipeline p = {c, a, width, steps, plan, .so_far = so_far};
    int64_t body = a.cols.procs > 1 ? axis_count(a.rows) * width * type_size(a.type) : 0;
    for (int i = 0; i < 2; i++)
        p.slots[i].message = dlai_call_scratch(c, 1, body_offset(&p, width) + body);
    so_far->paused = false;
    if (call_prepares(c) || a.rows.me < 0 || so_far->done == diagonal_length(a))
        return -1;
    int64_t failed = run(&p);
    for (int i = 0; i < 2; i++)
        dlai_broadcast_finish(c, &p.slots[i].sending);
    return failed;
}
