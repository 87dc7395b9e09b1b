/* At step d, each rank sends to the rank d above it and receives from the one d below. Messages leave and are
 * unpacked strictly in order, so the earliest unfinished one is always posted at both ends. */
#include "dist/move/transfer.h"

#include "dist/handles/operands.h"
#include "dist/handles/residence.h"
#include "dist/move/messages.h"

enum { SLOTS = 4, CONVERSION_BUFFER = 2 * SLOTS, LOCAL_BUFFER, BUFFERS };

typedef struct transfer {
    call *c;
    dla_scalar alpha, beta;
    endpoint from, to;
} transfer;

/* Walks the tiles for every other rank in turn. */
typedef struct cursor {
    bool sending, exhausted;
    int step, peer;
    tiling tile;
} cursor;

/* Messages under way, oldest first. */
typedef struct queue {
    int64_t started, finished;
    request requests[SLOTS];
} queue;

endpoint dlai_checked_array(call *c, block whole, int root) {
    dlai_call_share(c, "root", root);
    if (root != DLA_ALL_RANKS)
        dlai_check_index(c, "root", root, c->comm.size);
    endpoint array = endpoint_of_array(c, whole, root);
    block mine = block_stored(view_local(array.mine));
    if (dlai_check_array(c, whole.data, mine.rows, mine.cols, whole.ld) && !block_is_empty(mine))
        dlai_check_memory_of(c, whole.data, false);
    return array;
}

void dlai_transfer_prepare(call *c, dla_type from, dla_type to) {
    if (c->comm.size > 1 || from != to)
        dlai_call_reserve_tiles(c,
                                BUFFERS * dlai_tuning.tile_elements * max64(type_size(from), type_size(to)));
}

static holding holding_of(const call *c, const endpoint *s, int rank) {
    if (s->kind == ENDPOINT_LISTED)
        return s->holdings[rank];
    holding held = {s->mine.type, s->mine.transposed, s->mine.rows, s->mine.cols};
    if (s->kind == ENDPOINT_ARRAY) {
        held.rows.me = held.cols.me = rank == (s->root == DLA_ALL_RANKS ? rank : s->root) ? 0 : -1;
    } else {
        int member = dlai_call_rank_in(c, s->mine.grid, rank);
        held.rows.me = grid_coordinate(s->mine.grid, member, held.rows.over);
        held.cols.me = grid_coordinate(s->mine.grid, member, held.cols.over);
    }
    return held;
}

static void start_tiling(const transfer *t, tiling *tile, int sender, int receiver) {
    dlai_tiling_start(tile, holding_of(t->c, &t->from, sender), holding_of(t->c, &t->to, receiver));
}

static void advance(const transfer *t, cursor *at) {
    int me = t->c->comm.rank;
    int size = t->c->comm.size;
    while (at->step == 0 || !dlai_tiling_next(&at->tile)) {
        if (++at->step == size) {
            at->exhausted = true;
            return;
        }
        at->peer = (at->sending ? me + at->step : me + size - at->step) % size;
        start_tiling(t, &at->tile, at->sending ? me : at->peer, at->sending ? at->peer : me);
    }
}

static void start_cursor(const transfer *t, cursor *at, bool sending) {
    at->sending = sending;
    at->exhausted = block_is_empty(view_local(sending ? t->from.mine : t->to.mine));
    at->step = 0;
    if (!at->exhausted)
        advance(t, at);
}

static block message_in(const transfer *t, int64_t buffer, const tiling *tile) {
    return block_packed(tile->from.type, t->c->tile_buffers + buffer * (t->c->tile_bytes / BUFFERS),
                        tile->rows.total, tile->cols.total);
}

static void pack(const transfer *t, const tiling *tile, block message) {
    move m = {tile->rows, tile->cols, view_local(t->from.mine), message, AT_SOURCE, AT_MESSAGE, 1, 0};
    dlai_block_move(&m);
}

static void unpack(const transfer *t, const tiling *tile, block message) {

    if (message.type != t->to.mine.type) {
        block converted = message_in(t, CONVERSION_BUFFER, tile);
        converted.type = t->to.mine.type;
        dlai_block_convert(message, converted);
        message = converted;
    }
    move m = {tile->rows, tile->cols, message,  view_local(t->to.mine),
              AT_MESSAGE, AT_TARGET,  t->alpha, t->beta};
    dlai_block_move(&m);
}

static bool lies_alike(axis x, axis y) {
    return axis_count(x) == axis_count(y) && axis_aligned(x, y);
}

/* Whether this process's block of the target comes from its block of the source, which a GPU can then copy.
 */
static bool stays_whole(const transfer *t) {
    view from = t->from.mine, to = t->to.mine;
    return from.type == to.type && from.grid && (from.grid == to.grid || t->c->comm.size == 1) &&
           lies_alike(from.rows, to.rows) && lies_alike(from.cols, to.cols) && t->from.kind == t->to.kind;
}

static void move_own_tiles(const transfer *t) {
    if (t->alpha == 1 && t->beta == 0 && views_identical(t->from.mine, t->to.mine))
        return;
    if (device_is_in_use() && stays_whole(t)) {
        dlai_block_add(t->alpha, view_local(t->from.mine), t->beta, view_local(t->to.mine));
        return;
    }
    block_fetch(view_local(t->from.mine), TO_READ);
    block_fetch(view_local(t->to.mine), t->beta == 0 ? TO_OVERWRITE : TO_UPDATE);
    tiling tile;
    start_tiling(t, &tile, t->c->comm.rank, t->c->comm.rank);
    while (dlai_tiling_next(&tile)) {
        if (tile.from.type == tile.to.type) {
            move m = {
                tile.rows, tile.cols, view_local(t->from.mine), view_local(t->to.mine), AT_SOURCE, AT_TARGET,
                t->alpha,  t->beta};
            dlai_block_move(&m);
        } else {
            pack(t, &tile, message_in(t, LOCAL_BUFFER, &tile));
            unpack(t, &tile, message_in(t, LOCAL_BUFFER, &tile));
        }
    }
}

static bool can_start(const cursor *at, const queue *q) {
    return !at->exhausted && q->started < q->finished + SLOTS;
}

static void start_message(const transfer *t, cursor *at, queue *q) {
    int64_t slot = q->started++ % SLOTS;
    block message = message_in(t, at->sending ? slot : SLOTS + slot, &at->tile);
    if (at->sending) {
        pack(t, &at->tile, message);
        q->requests[slot] = send_start(t->c->comm, at->peer, CHANNEL_TILES, message);
    } else {
        q->requests[slot] = receive_start(t->c->comm, at->peer, CHANNEL_TILES, message);
    }
    advance(t, at);
}

static request *oldest(queue *q) {
    return &q->requests[q->finished % SLOTS];
}

static bool oldest_is_done(queue *q) {
    return q->finished < q->started && dlai_comm_test(oldest(q));
}

static void exchange_tiles(const transfer *t) {
    cursor to_send, to_receive, to_unpack;
    start_cursor(t, &to_send, true);
    start_cursor(t, &to_receive, false);
    start_cursor(t, &to_unpack, false);
    queue sends = {0};
    queue receives = {0};
    while (!to_unpack.exhausted || !to_send.exhausted || sends.finished < sends.started) {
        if (can_start(&to_receive, &receives)) {
            start_message(t, &to_receive, &receives);
        } else if (can_start(&to_send, &sends)) {
            start_message(t, &to_send, &sends);
        } else if (oldest_is_done(&sends)) {
            sends.finished++;
        } else if (oldest_is_done(&receives)) {
            unpack(t, &to_unpack.tile, message_in(t, SLOTS + receives.finished++ % SLOTS, &to_unpack.tile));
            advance(t, &to_unpack);
        } else {
            dlai_comm_wait_either(oldest(&sends), oldest(&receives));
        }
    }
}

void dlai_transfer(call *c, dla_scalar alpha, endpoint from, dla_scalar beta, endpoint to) {
    if (call_prepares(c)) {
        dlai_transfer_prepare(c, from.mine.type, to.mine.type);
        return;
    }
    if (to.mine.transposed) {
        from.mine = view_transpose(from.mine);
        to.mine = view_transpose(to.mine);
    }

    transfer t = {c, alpha, beta, from, to};
    move_own_tiles(&t);
    bool all_local =
        (from.kind == ENDPOINT_ARRAY && from.root == DLA_ALL_RANKS) ||
        (from.kind == ENDPOINT_ON_GRID && to.kind == ENDPOINT_ON_GRID && views_aligned(from.mine, to.mine));
    if (!all_local)
        exchange_tiles(&t);
}
