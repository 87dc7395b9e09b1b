/* The triangular solve for few right-hand sides: the triangle stays in place. Each process column keeps its
 * own partial sums of the right-hand sides, which are added up one diagonal block at a time. */
#include "core/settings.h"
#include "dist/move/transfer.h"
#include "ops/blas/distributed/substitution.h"

typedef struct substitution {
    job job;
    call *c;
    triangular_system s;
    int64_t width;
    view sums; /* a solved block holds the solution on its diagonal process, and zeros elsewhere */
    struct buffer {
        char *data;
        request sending;
    } buffers[2];
    char *incoming;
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
    comm peers = plan->s.t.grid->peers[plan->s.t.cols.over];
    block incoming = values;
    incoming.data = plan->incoming;
    if (peers.rank != root)
        *sending = dlai_comm_send(peers, root, CHANNEL_PIVOTS, values.data, block_bytes(values));
    for (int step = 1; peers.rank == root && step < peers.size; step++) {
        comm_swap(peers, CHANNEL_PIVOTS, root, NULL, 0, (root + step) % peers.size, incoming.data,
                  block_bytes(values));
        dlai_block_add(1, incoming, 1, values);
    }
}

static solved sum_block(const substitution *plan, span unknowns, struct buffer *buffer) {
    view t = plan->s.t;
    axis rows = grid_whole_axis(t.grid, unknowns.end - unknowns.start);
    solved x = {unknowns, view_local(view_packed(plan->sums, rows, plan->sums.cols, buffer->data))};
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
    dlai_comm_broadcast(t.grid->peers[t.rows.over], axis_owner(t.rows, x.unknowns.start), x.values.data,
                        block_bytes(x.values));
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
        if (previous.values.data)
            subtract(plan, previous, rest);
        previous = mine ? x : (solved){0};
        unknowns = next;
    }
    dlai_comm_wait(&plan->buffers[0].sending);
    dlai_comm_wait(&plan->buffers[1].sending);
}

static void run(job *self) {
    substitution *plan = (substitution *)self;
    const triangular_system *s = &plan->s;
    view first_column = plan->sums;
    first_column.cols = grid_axis_at(s->t.grid, s->t.cols.over, s->b.cols.length, 0);
    dlai_block_fill(view_local(plan->sums), 0);
    view_add(plan->c, s->alpha, s->b, 0, first_column);
    substitute(plan);
    dlai_block_fill(view_local(s->b), 0);
    view_add(plan->c, 1, plan->sums, 1, s->b);
}

job *dlai_trsm_few(call *c, const triangular_system *s) {
    substitution *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (substitution){
        .job = {run}, .c = c, .s = *s, .width = min64(dlai_tuning.trsm_panel, s->t.rows.length)};
    view model = s->t;
    model.transposed = s->b.transposed;
    plan->sums = view_scratch(c, model, s->t.rows, grid_whole_axis(s->t.grid, s->b.cols.length));
    for (int i = 0; i < 2; i++)
        plan->buffers[i].data = block_scratch(c, model.type, plan->width, s->b.cols.length).data;
    plan->incoming = block_scratch(c, model.type, plan->width, s->b.cols.length).data;
    dlai_transfer_prepare(c, model.type, model.type);
    return &plan->job;
}
