#include "dist/move/broadcast.h"

#include "dist/move/messages.h"

#include <math.h>

/* Members forward in different orders, so each broadcast in flight has its own channel, above the named ones.
 */
enum { FIRST_CHANNEL = 1024, CHANNELS = 16384 };

enum { POLLS_PER_SLICE = 32 };

static span segment_bytes(const broadcast *b, int segment) {
    return (span){b->bytes * segment / b->route.segments, b->bytes * (segment + 1) / b->route.segments};
}

/* A rank that waits asks for one segment at a time, so that they do not share the link and arrive together.
 * Before a long product it asks for all. */
static void expect_segments(broadcast *b, int end) {
    for (; b->expected < min64(end, b->route.segments); b->expected++) {
        span part = segment_bytes(b, b->expected);
        b->receives[b->expected] =
            dlai_comm_receive(b->peers, b->route.parent, b->line, b->data + part.start, span_length(part));
    }
}

/* Once the next segment is here. */
static void pass_on(broadcast *b) {
    span part = segment_bytes(b, b->arrived++);
    expect_segments(b, b->arrived + 1);
    for (int i = 0; i < b->route.child_count; i++)
        b->sends[b->sends_started++] =
            dlai_comm_send(b->peers, b->route.children[i], b->line, b->data + part.start, span_length(part));
}

static bool is_arriving(const broadcast *b) {
    return b->arrived < b->route.segments;
}

static void enlist(call *c, broadcast *b) {
    b->next = c->in_flight;
    b->in_flight = true;
    c->in_flight = b;
}

static void delist(call *c, broadcast *b) {
    broadcast **link = &c->in_flight;
    while (*link != b)
        link = &(*link)->next;
    *link = b->next;
    b->in_flight = false;
}

static void open_up(call *c, broadcast *b, comm peers, channel line, int root, route r, block data) {
    *b = (broadcast){.open = true,
                     .peers = peers,
                     .line = line,
                     .root = root,
                     .route = r,
                     .data = data.data,
                     .bytes = block_bytes(data)};
    c->open_broadcasts++;
    if (r.parent < 0) {
        b->expected = r.segments;
        return;
    }
    block_fetch(data, TO_OVERWRITE);
    expect_segments(b, 1);
    enlist(c, b);
}

void dlai_broadcast_expect(call *c, broadcast *b, dla_grid *grid, direction over, int root, block data,
                           urgency use) {
    if (grid->peers[over].size == 1 || block_is_empty(data))
        return;
    bool is_native = grid->broadcast_methods[over] == DLA_BROADCAST_NATIVE;
    route r = is_native ? (route){-1, .segments = 1} : dlai_route(grid, over, root, block_bytes(data), use);
    open_up(c, b, grid->peers[over], (channel)(FIRST_CHANNEL + grid->broadcasts_started[over]++ % CHANNELS),
            root, r, data);
    b->is_native = is_native;
}

void dlai_broadcast_launch(call *c, broadcast *b) {
    if (b->open)
        broadcasts_restart_slices(c);
    if (!b->open || b->route.parent >= 0)
        return;
    block_fetch(block_of_records(b->data, b->bytes, 1), role_in_broadcast(b->peers, b->root));
    enlist(c, b);
    if (b->is_native)
        b->receives[0] = dlai_comm_broadcast_start(b->peers, b->root, b->data, b->bytes);
    while (!b->is_native && is_arriving(b))
        pass_on(b);
}

void dlai_message_start(call *c, broadcast *b, comm peers, int from, int to, block data) {
    if (block_is_empty(data))
        return;
    bool sends = peers.rank == from;
    open_up(c, b, peers, CHANNEL_PANELS, from, (route){sends ? -1 : from, 1, sends, {to}}, data);
    dlai_broadcast_launch(c, b);
}

bool dlai_broadcast_is_over(broadcast *b) {
    while (b->in_flight && is_arriving(b) && dlai_comm_test(&b->receives[b->arrived]))
        pass_on(b);
    while (!is_arriving(b) && b->sends_finished < b->sends_started &&
           dlai_comm_test(&b->sends[b->sends_finished]))
        b->sends_finished++;
    return !is_arriving(b) && b->sends_finished == b->sends_started;
}

bool dlai_broadcasts_poll(call *c) {
    for (broadcast *b = c->in_flight; b; b = b->next) {
        if (4 * c->unpolled_flops >= (double)dlai_tuning.slice_flops)
            expect_segments(b, b->route.segments);
        if (dlai_broadcast_is_over(b))
            delist(c, b);
    }
    c->unpolled_flops = 0;
    return c->in_flight != NULL;
}

/* Leaves the waiting to MPI, until the request is complete or there is something to pass on. */
static void wait_for(call *c, request *wanted) {
    request *awaited[MAX_AWAITED] = {wanted};
    int count = 1;
    broadcast *b = c->in_flight;
    for (; b && count < MAX_AWAITED; b = b->next)
        if (is_arriving(b) && b->route.child_count > 0 && &b->receives[b->arrived] != wanted)
            awaited[count++] = &b->receives[b->arrived];
    if (b) {
        dlai_comm_test(wanted);
        dlai_broadcasts_poll(c);
    } else if (count == 1) {
        dlai_comm_wait(wanted);
    } else {
        dlai_comm_wait_any(count, awaited);
    }
    for (b = c->in_flight; b; b = b->next)
        if (is_arriving(b) && !b->receives[b->arrived].pending)
            pass_on(b);
}

void dlai_broadcast_await(call *c, broadcast *b) {
    broadcasts_restart_slices(c);
    while (b->in_flight && b->peers.rank != b->root && is_arriving(b))
        wait_for(c, &b->receives[b->arrived]);
}

void dlai_broadcast_finish(call *c, broadcast *b) {
    while (b->in_flight && is_arriving(b))
        wait_for(c, &b->receives[b->arrived]);
    for (int i = b->sends_finished; b->in_flight && i < b->sends_started; i++)
        while (b->sends[i].pending)
            wait_for(c, &b->sends[i]);
    if (b->in_flight)
        delist(c, b);
    c->open_broadcasts -= b->open;
    b->open = false;
}

/* One test takes MPI's transfers only a fragment further, and costs far less than another slice. */
static void push_broadcasts(call *c) {
    for (int polls = 0; dlai_broadcasts_poll(c) && polls < POLLS_PER_SLICE;)
        while (polls++ < POLLS_PER_SLICE && !dlai_broadcast_is_over(c->in_flight))
            continue;
}

/* A BLAS may round a slice unlike the whole, so the slices must not depend on what has arrived. Each one
 * packs an operand anew, which costs about 0.6% of a product. They triple the work since the latest broadcast
 * began, so that there are few, and the early ones soon serve a rank that waits. */
static int64_t slice_end(call *c, int64_t start, int64_t length, double flops_each) {
    double flops = fmax((double)dlai_tuning.slice_flops, 2 * c->overlapped_flops);
    int64_t step =
        round_up((int64_t)ceil(fmin(flops / flops_each, (double)length)), dlai_tuning.smallest_block * 3 / 2);
    int64_t end =
        c->open_broadcasts > 0 && !c->gpu.serves && start + 2 * step <= length ? start + step : length;
    c->overlapped_flops += flops_each * (double)(end - start);
    return end;
}

/* Slices across the longest of the three dimensions repeat the smallest of the three matrices. */
void dlai_gemm_polling(call *c, dla_scalar alpha, block a, block b, dla_scalar beta, block product) {

    int64_t length = max64(a.cols, max64(product.rows, product.cols));
    double flops = (type_is_complex(a.type) ? 8 : 2) * (double)(product.rows * product.cols) * (double)a.cols;
    double flops_each = fmax(1, flops / (double)max64(1, length));
    for (int64_t start = 0, end; start < length && !block_is_empty(product); start = end) {
        end = slice_end(c, start, length, flops_each);
        c->unpolled_flops += flops_each * (double)(end - start);
        if (start > 0)
            push_broadcasts(c);
        else if (c->unpolled_flops * POLLS_PER_SLICE > (double)dlai_tuning.slice_flops)
            dlai_broadcasts_poll(c);
        if (length > max64(product.rows, product.cols))
            dlai_block_gemm(alpha, block_cols(a, start, end), block_rows(b, start, end), start ? 1 : beta,
                            product);
        else if (length > product.cols)
            dlai_block_gemm(alpha, block_rows(a, start, end), b, beta, block_rows(product, start, end));
        else
            dlai_block_gemm(alpha, a, block_cols(b, start, end), beta, block_cols(product, start, end));
    }
}
