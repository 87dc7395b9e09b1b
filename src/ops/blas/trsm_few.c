/* The triangular solve for few right-hand sides: the triangle stays in place. Each process column keeps its
 * own partial sums of the right-hand sides, which are added up one diagonal block at a time. */
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/substitution.h"
#include "ops/shared/algebra.h"

typedef struct substitution {
    call *c;
    triangular_system s;
    int64_t width;
    view sums; /* a solved block holds the solution on its diagonal process, and zeros elsewhere */
    struct buffer {
        block room;
        request sending;
    } buffers[2];
    block incoming;
} substitution;

/* A solved block, as its process column has it. */
typedef struct solved {
    span unknowns;
    block values;
} solved;

static span block_in(const substitution *plan, span rest) {
    return span_first(&plan->s, rest, plan->s.t.rows, plan->s.t.cols, plan->width);
}

static block local_sums(const substitution *plan, span rows) {
    return view_local(view_rows(plan->sums, rows.start, rows.end));
}

static void subtract(const substitution *plan, solved x, span rows) {
    dlai_block_gemm(-1, view_local(view_spans(plan->s.t, rows, x.unknowns)), x.values, 1,
                    local_sums(plan, rows));
}

/* A blocking reduction would keep the senders from their updates until the root had finished its own. */
static void add_up(const substitution *plan, int root, block values, request *sending) {
    comm peers = col_peers(plan->s.t);
    block incoming = view_local(view_packed(plan->sums, grid_whole_axis(plan->sums.grid, values.rows),
                                            plan->sums.cols, plan->incoming));
    if (peers.rank != root)
        *sending = send_start(peers, root, CHANNEL_PIVOTS, values);
    for (int step = 1; peers.rank == root && step < peers.size; step++) {
        dlai_block_add(1, receive_block(peers, (root + step) % peers.size, CHANNEL_PIVOTS, incoming), 1,
                       values);
    }
}

static solved sum_block(const substitution *plan, span unknowns, struct buffer *buffer) {
    view t = plan->s.t;
    axis rows = grid_whole_axis(t.grid, span_length(unknowns));
    solved x = {unknowns, view_local(view_packed(plan->sums, rows, plan->sums.cols, buffer->room))};
    dlai_comm_wait(&buffer->sending);
    if (axis_owns(t.rows, unknowns.start)) {
        block_copy(local_sums(plan, unknowns), x.values);
        dlai_block_fill(local_sums(plan, unknowns), 0);
        add_up(plan, axis_owner(t.cols, unknowns.start), x.values, &buffer->sending);
    }
    return x;
}

/* On the block's process column. */
static void solve_block(const substitution *plan, solved x) {
    view t = plan->s.t;
    if (axis_owns(t.rows, x.unknowns.start)) {
        dlai_block_trsm(plan->s.shape, view_local(view_spans(t, x.unknowns, x.unknowns)), x.values);
        block_copy(x.values, local_sums(plan, x.unknowns));
    }
    replicate(row_peers(t), axis_owner(t.rows, x.unknowns.start), x.values);
}

/* A column updates only the next block before it hands that on, so that the columns work at the same time. */
static void substitute(substitution *plan) {
    const triangular_system *s = &plan->s;
    solved previous = {0};
    span unknowns = block_in(plan, (span){0, s->t.rows.length});
    for (int current = 0; unknowns.start < unknowns.end; current = !current) {
        span rest = span_after(s, unknowns);
        span next = block_in(plan, rest);
        solved x = sum_block(plan, unknowns, &plan->buffers[current]);
        bool mine = axis_owns(s->t.cols, unknowns.start);
        if (mine) {
            solve_block(plan, x);
            subtract(plan, x, next);
        }
        if (span_length(previous.unknowns) > 0)
            subtract(plan, previous, rest);
        previous = mine ? x : (solved){0};
        unknowns = next;
    }
    dlai_comm_wait(&plan->buffers[0].sending);
    dlai_comm_wait(&plan->buffers[1].sending);
}

void dlai_trsm_few(call *c, const triangular_system *s) {
    RELEASE_ON_RETURN(c);
    substitution plan = {c, *s, .width = min64(dlai_tuning.trsm_panel, s->t.rows.length)};
    int64_t count = s->b.cols.length;
    view model = s->t;
    model.transposed = s->b.transposed;
    view first_column = plan.sums = view_scratch(c, model, s->t.rows, grid_whole_axis(s->t.grid, count));
    first_column.cols = grid_axis_at(s->t.grid, s->t.cols.over, count, 0);
    for (int i = 0; i < 2; i++)
        plan.buffers[i].room = block_scratch(c, model.type, plan.width, count);
    plan.incoming = block_scratch(c, model.type, plan.width, count);

    view_fill(c, region_all(), plan.sums, 0);
    view_copy(c, s->b, first_column);
    if (call_runs(c))
        substitute(&plan);
    view_fill(c, region_all(), s->b, 0);
    view_add(c, 1, plan.sums, 1, s->b);
}
