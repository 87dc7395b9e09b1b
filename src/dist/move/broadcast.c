#include "dist/move/broadcast.h"

#include "core/block/blas.h"
#include "core/settings.h"
#include <math.h>

/* Members forward in different orders, so each broadcast in flight has its own channel, above the named ones.
 */
enum { FIRST_CHANNEL = 1024, CHANNELS = 16384 };

enum { POLLS_PER_SLICE = 32 };

/* Places count from the root. */
static int my_place(const broadcast *b) {
    return (b->peers.rank + b->peers.size - b->root) % b->peers.size;
}

static int rank_at(const broadcast *b, int place) {
    return (b->root + place) % b->peers.size;
}

/* In the tree, a place's children lie above it by the powers of two that exceed it. */
static int64_t first_step(int place) {
    int64_t step = 1;
    while (step <= place)
        step *= 2;
    return step;
}

static span segment_bytes(const broadcast *b, int segment) {
    return (span){b->bytes * segment / b->segments, b->bytes * (segment + 1) / b->segments};
}

static void send_segment(broadcast *b, int segment, int64_t place) {
    span part = segment_bytes(b, segment);
    b->sends[b->sends_started++] =
        dlai_comm_send(b->peers, rank_at(b, (int)place), b->line, b->data + part.start, span_length(part));
}

static void pass_on(broadcast *b, int segment) {
    int place = my_place(b);
    if (b->method == DLA_BROADCAST_RING && place + 1 < b->peers.size)
        send_segment(b, segment, place + 1);
    if (b->method == DLA_BROADCAST_TREE)
        for (int64_t step = first_step(place); place + step < b->peers.size; step *= 2)
            send_segment(b, segment, place + step);
}

static void expect_segments(broadcast *b) {
    int place = my_place(b);
    int parent = place - (b->method == DLA_BROADCAST_RING ? 1 : (int)(first_step(place) / 2));
    for (int segment = 0; segment < b->segments; segment++) {
        span part = segment_bytes(b, segment);
        b->receives[segment] =
            dlai_comm_receive(b->peers, rank_at(b, parent), b->line, b->data + part.start, span_length(part));
    }
}

/* Returns whether the broadcast is still in flight. */
static bool advance(broadcast *b) {
    while (b->arrived < b->segments && dlai_comm_test(&b->receives[b->arrived]))
        pass_on(b, b->arrived++);
    while (b->sends_finished < b->sends_started && dlai_comm_test(&b->sends[b->sends_finished]))
        b->sends_finished++;
    return b->arrived < b->segments || b->sends_finished < b->sends_started;
}

void dlai_broadcast_start(call *c, broadcast *b, dla_grid *grid, direction over, int root, void *data,
                          int64_t bytes) {
    comm peers = grid->peers[over];
    if (peers.size == 1 || bytes == 0)
        return;
    *b = (broadcast){.next = c->in_flight,
                     .open = true,
                     .in_flight = true,
                     .is_root = peers.rank == root,
                     .method = grid->broadcast_methods[over],
                     .peers = peers,
                     .line = (channel)(FIRST_CHANNEL + grid->broadcasts_started[over]++ % CHANNELS),
                     .root = root,
                     .segments = 1,
                     .data = data,
                     .bytes = bytes};
    c->in_flight = b;
    c->open_broadcasts++;
    broadcasts_restart_slices(c);
    if (b->method == DLA_BROADCAST_RING && bytes < dlai_tuning.tile_elements / 4)
        b->method = DLA_BROADCAST_TREE; /* so short a message costs its hops, not its copies */
    if (b->method == DLA_BROADCAST_RING)
        b->segments = (int)min64(MAX_RING_SEGMENTS, ceil_div(bytes, dlai_tuning.tile_elements * 4));
    if (b->method == DLA_BROADCAST_NATIVE)
        b->receives[0] = dlai_comm_broadcast_start(peers, root, data, bytes);
    else if (b->is_root)
        advance(b);
    else
        expect_segments(b);
}

bool dlai_broadcasts_poll(call *c) {
    for (broadcast **link = &c->in_flight; *link;) {
        broadcast *b = *link;
        b->in_flight = advance(b);
        if (b->in_flight)
            link = &b->next;
        else
            *link = b->next;
    }
    return c->in_flight != NULL;
}

/* Leaves the waiting to MPI, until some broadcast can take a step. */
static void wait_and_poll(call *c) {
    request *next[MAX_AWAITED];
    int count = 0;
    bool all_pending = true;
    broadcast *b = c->in_flight;
    for (; b && count < MAX_AWAITED; b = b->next) {
        next[count] = b->arrived < b->segments ? &b->receives[b->arrived] : &b->sends[b->sends_finished];
        all_pending = next[count++]->pending && all_pending;
    }
    if (all_pending && !b)
        dlai_comm_wait_any(count, next);
    dlai_broadcasts_poll(c);
}

void dlai_broadcast_await(call *c, broadcast *b) {
    broadcasts_restart_slices(c);
    while (b->in_flight && !b->is_root && b->arrived < b->segments)
        wait_and_poll(c);
}

void dlai_broadcast_finish(call *c, broadcast *b) {
    while (b->in_flight)
        wait_and_poll(c);
    c->open_broadcasts -= b->open;
    b->open = false;
}

/* One poll takes a transfer only a fragment further, and costs far less than another slice. */
static void push_broadcasts(call *c) {
    for (int polls = 0; polls < POLLS_PER_SLICE && dlai_broadcasts_poll(c); polls++)
        continue;
}

/* A BLAS may round a slice unlike the whole, so the slices must not depend on what has arrived. Each one
 * packs an operand anew, which costs about 0.6% of a product. They triple the work since the latest broadcast
 * began, so that there are few, and the early ones soon serve a rank that waits. */
static int64_t slice_end(call *c, int64_t start, int64_t length, double flops_each) {
    double flops = fmax((double)dlai_tuning.slice_flops, 2 * c->overlapped_flops);
    int64_t step =
        round_up((int64_t)ceil(fmin(flops / flops_each, (double)length)), dlai_tuning.smallest_block * 3 / 2);
    int64_t end = c->open_broadcasts > 0 && start + 2 * step <= length ? start + step : length;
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
        if (start > 0)
            push_broadcasts(c);
        else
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
