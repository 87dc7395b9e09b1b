#include "ops/ldl/homes.h"

#include "core/ldl_kernels.h"
#include <string.h>

static lane prepare_lane(call *c, view a, int64_t width) {
    lane l = {.a = a, .peers = a.grid->peers[a.cols.over]};
    int64_t rows = axis_count(a.rows);
    l.rows = dlai_call_scratch(c, rows, sizeof *l.rows);
    l.starts = dlai_call_zeros(c, a.cols.procs + 2, sizeof *l.starts);
    l.requests = dlai_call_zeros(c, a.cols.procs, sizeof *l.requests);
    l.box = block_scratch(c, a.type, rows, a.cols.procs > 1 ? width : 0).data;
    l.spread = block_scratch(c, a.type, rows, width);
    return l;
}

homes dlai_homes_prepare(call *c, view a, bool lower, bool hermitian, int64_t width) {
    homes h = {.lower = lower, .hermitian = hermitian};
    h.lanes[LANE_ROWS] = prepare_lane(c, a, width);
    h.lanes[LANE_COLS] = prepare_lane(c, view_transpose(a), width);
    h.ballots = dlai_call_scratch(c, max64(a.rows.procs, a.cols.procs), sizeof *h.ballots);
    h.moving = block_scratch(c, a.type, 2 * width, width).data;
    return h;
}

/* A counting sort, which counts in starts[peer + 2] and leaves the starts. */
static void group_rows(lane *l) {
    int64_t count = axis_count(l->a.rows);
    for (int64_t i = 0; i < count; i++)
        l->starts[axis_owner(l->a.cols, axis_global(l->a.rows, i)) + 2]++;
    for (int peer = 0; peer < l->a.cols.procs; peer++)
        l->starts[peer + 2] += l->starts[peer + 1];
    for (int64_t i = 0; i < count; i++)
        l->rows[l->starts[axis_owner(l->a.cols, axis_global(l->a.rows, i)) + 1]++] = (int32_t)i;
}

void dlai_homes_start(homes *h) {
    group_rows(&h->lanes[LANE_ROWS]);
    group_rows(&h->lanes[LANE_COLS]);
}

/* Where the peer's indices from `index` on begin in the lane's list. */
static int64_t first_from(const lane *l, int peer, int64_t index) {
    int64_t local = axis_local(l->a.rows, index);
    span rest = {l->starts[peer], l->starts[peer + 1]};
    while (rest.start < rest.end) {
        int64_t middle = (rest.start + rest.end) / 2;
        rest = l->rows[middle] < local ? (span){middle + 1, rest.end} : (span){rest.start, middle};
    }
    return rest.start;
}

static span listed(const lane *l, int peer, span indices) {
    return (span){first_from(l, peer, indices.start), first_from(l, peer, indices.end)};
}

void dlai_homes_activate(homes *h, span active) {
    const lane *l = &h->lanes[LANE_ROWS];
    span mine = listed(l, l->a.cols.me, active);
    h->active = active;
    h->first = mine.start;
    h->count = mine.end - mine.start;
}

int64_t dlai_homes_row(const homes *h, int64_t index) {
    const lane *l = &h->lanes[LANE_ROWS];
    return first_from(l, l->a.cols.me, index) - h->first;
}

/* The part of a symmetric column that is stored as a column of the lane's view. */
typedef struct leg {
    lane *lane;
    span indices;
    int holder;
    block stored; /* on the holder */
    block mine;
} leg;

static leg leg_of(homes *h, int which_lane, int64_t index, span within, block column) {
    lane *l = &h->lanes[which_lane];
    int64_t cut = h->lower ? index : index + 1;
    span indices =
        h->lower == (which_lane == LANE_ROWS) ? (span){cut, within.end} : (span){within.start, cut};
    return (leg){l, indices, axis_owner(l->a.cols, index), view_local(view_cols(l->a, index, index + 1)),
                 block_rows(column, dlai_homes_row(h, indices.start), dlai_homes_row(h, indices.end))};
}

/* Room in the box for a stretch of the lane's list. */
static block parcel(const lane *l, span stretch, int64_t cols) {
    char *data = l->box + stretch.start * cols * type_size(l->a.type);
    return block_packed(l->a.type, data, stretch.end - stretch.start, cols);
}

static void post(const lane *l, int peer, bool sending, block message) {
    int64_t bytes = block_bytes(message);
    if (bytes > 0)
        l->requests[peer] = sending ? dlai_comm_send(l->peers, peer, CHANNEL_PANELS, message.data, bytes)
                                    : dlai_comm_receive(l->peers, peer, CHANNEL_PANELS, message.data, bytes);
}

static void wait_for_all(const lane *l) {
    for (int peer = 0; peer < l->a.cols.procs; peer++)
        dlai_comm_wait(&l->requests[peer]);
}

/* The holder serves the others, or itself. */
static void read_leg(leg g, bool for_others) {
    const lane *l = g.lane;
    const ldl_kernels *kernel = ldl_kernels_for(l->a.type);
    int me = l->a.cols.me;
    if (me != g.holder) {
        if (for_others)
            post(l, g.holder, false, g.mine);
        return;
    }
    if (!for_others)
        kernel->pick(g.stored, l->rows + first_from(l, me, g.indices.start), g.mine);
    for (int peer = 0; for_others && peer < l->a.cols.procs; peer++) {
        if (peer == me)
            continue;
        span stretch = listed(l, peer, g.indices);
        kernel->pick(g.stored, l->rows + stretch.start, parcel(l, stretch, 1));
        post(l, peer, true, parcel(l, stretch, 1));
    }
}

void dlai_homes_fetch_start(homes *h, int64_t index, block column) {
    for (int i = LANE_ROWS; i <= LANE_COLS; i++)
        read_leg(leg_of(h, i, index, h->active, column), true);
}

void dlai_homes_fetch_finish(homes *h, int64_t index, block column) {
    leg legs[2];
    for (int i = LANE_ROWS; i <= LANE_COLS; i++)
        read_leg(legs[i] = leg_of(h, i, index, h->active, column), false);
    for (int i = LANE_ROWS; i <= LANE_COLS; i++)
        wait_for_all(&h->lanes[i]);
    if (h->hermitian)
        block_conjugate(legs[LANE_COLS].mine);
}

static void start_writing(leg g) {
    const lane *l = g.lane;
    if (l->a.cols.me != g.holder)
        post(l, g.holder, true, g.mine);
    else
        for (int peer = 0; peer < l->a.cols.procs; peer++)
            if (peer != g.holder)
                post(l, peer, false, parcel(l, listed(l, peer, g.indices), 1));
}

static void finish_writing(leg g) {
    const lane *l = g.lane;
    wait_for_all(l);
    for (int peer = 0; l->a.cols.me == g.holder && peer < l->a.cols.procs; peer++) {
        span stretch = listed(l, peer, g.indices);
        block entries = peer == g.holder ? g.mine : parcel(l, stretch, 1);
        ldl_kernels_for(entries.type)->put(entries, l->rows + stretch.start, g.stored);
    }
}

void dlai_homes_store(homes *h, int64_t index, span within, block column) {
    leg down = leg_of(h, LANE_ROWS, index, within, column);
    leg across = leg_of(h, LANE_COLS, index, within, column);
    if (h->hermitian)
        block_conjugate(across.mine);
    start_writing(down);
    start_writing(across);
    finish_writing(down);
    finish_writing(across);
}

static block row_for(const homes *h, block panel, int64_t index) {
    int64_t row = dlai_homes_row(h, index);
    return block_transpose(block_rows(panel, row, row + 1));
}

void dlai_homes_share_row(const homes *h, block panel, int64_t index, block row) {
    view a = h->lanes[LANE_ROWS].a;
    if (homes_holds(h, index))
        dlai_block_copy(row_for(h, panel, index), row);
    if (axis_owns(a.rows, index))
        dlai_comm_broadcast(h->lanes[LANE_ROWS].peers, axis_owner(a.cols, index), row.data, block_bytes(row));
    dlai_comm_broadcast(h->lanes[LANE_COLS].peers, axis_owner(a.rows, index), row.data, block_bytes(row));
}

void dlai_homes_move_rows(const homes *h, block panel, int64_t count, const int32_t *from,
                          const int32_t *to) {
    block rows = block_packed(panel.type, h->moving, panel.cols, count);
    memset(rows.data, 0, (size_t)block_bytes(rows));
    for (int64_t i = 0; i < count; i++)
        if (homes_holds(h, from[i]))
            dlai_block_copy(row_for(h, panel, from[i]), block_cols(rows, i, i + 1));
    for (int i = LANE_ROWS; i <= LANE_COLS; i++)
        dlai_comm_allreduce(h->lanes[i].peers, REDUCE_OR, DLA_BYTE, rows.data, block_bytes(rows));
    for (int64_t i = 0; i < count; i++)
        if (homes_holds(h, to[i]))
            dlai_block_copy(block_cols(rows, i, i + 1), row_for(h, panel, to[i]));
}

block dlai_homes_spread(homes *h, int which_lane, block panel) {
    const lane *l = &h->lanes[which_lane];
    int procs = l->a.cols.procs;
    if (procs == 1)
        return panel;
    for (int peer = 0; peer < procs; peer++) {
        block part = peer == l->a.cols.me ? panel : parcel(l, listed(l, peer, h->active), panel.cols);
        l->requests[peer] = dlai_comm_broadcast_start(l->peers, peer, part.data, block_bytes(part));
    }
    wait_for_all(l);
    block whole = block_cols(l->spread, 0, panel.cols);
    for (int peer = 0; peer < procs; peer++) {
        span stretch = listed(l, peer, h->active);
        block part = peer == l->a.cols.me ? panel : parcel(l, stretch, panel.cols);
        dlai_block_move_rows(part.rows, part, NULL, whole, l->rows + stretch.start);
    }
    return block_rows(whole, axis_local(l->a.rows, h->active.start), axis_local(l->a.rows, h->active.end));
}

static ballot better(ballot x, ballot y) {
    bool y_wins = y.index >= 0 && (x.index < 0 || y.size > x.size || (y.size == x.size && y.index < x.index));
    ballot winner = y_wins ? y : x;
    winner.note = x.note != 0 ? x.note : y.note;
    return winner;
}

ballot dlai_homes_elect(const homes *h, ballot mine) {
    for (int i = LANE_ROWS; i <= LANE_COLS; i++) {
        axis peers = h->lanes[i].a.cols;
        h->ballots[peers.me] = mine;
        dlai_comm_allgather(h->lanes[i].peers, h->ballots, sizeof mine);
        mine = h->ballots[0];
        for (int peer = 1; peer < peers.procs; peer++)
            mine = better(mine, h->ballots[peer]);
    }
    return mine;
}
