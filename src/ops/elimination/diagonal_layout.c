#include "ops/elimination/diagonal_layout.h"

#include "dist/move/messages.h"

static lane plan_lane(call *c, view a, int64_t width) {
    lane l = {.a = a, .peers = col_peers(a)};
    int64_t rows = axis_count(a.rows);
    l.rows = dlai_call_scratch(c, rows, sizeof *l.rows);
    l.starts = dlai_call_zeros(c, a.cols.procs + 2, sizeof *l.starts);
    l.requests = dlai_call_zeros(c, a.cols.procs * width, sizeof *l.requests);
    l.box = block_scratch(c, a.type, a.cols.procs > 1 ? rows : 0, width);
    l.spread = block_scratch(c, a.type, rows, width);
    return l;
}

diagonal_layout dlai_diagonal_layout_plan(call *c, view a, bool lower, bool hermitian, int64_t width) {
    diagonal_layout h = {.lower = lower, .hermitian = hermitian};
    h.lanes[LANE_ROWS] = plan_lane(c, a, width);
    h.lanes[LANE_COLS] = plan_lane(c, view_transpose(a), width);
    h.election = dlai_election_plan(c, a.type, 1);
    h.moving = block_scratch(c, a.type, 2 * width, width);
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

void dlai_diagonal_layout_start(diagonal_layout *h) {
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

void dlai_diagonal_layout_activate(diagonal_layout *h, span active) {
    const lane *l = &h->lanes[LANE_ROWS];
    span mine = listed(l, l->a.cols.me, active);
    h->active = active;
    h->first = mine.start;
    h->count = span_length(mine);
}

int64_t dlai_diagonal_layout_row(const diagonal_layout *h, int64_t index) {
    const lane *l = &h->lanes[LANE_ROWS];
    return first_from(l, l->a.cols.me, index) - h->first;
}

/* The part of a symmetric column that is stored as a column of the lane's view. */
typedef struct segment {
    const lane *lane;
    span indices;
    int holder;
    block stored; /* on the holder */
    block mine;
    block box;
    request *requests;
} segment;

static segment segment_of(const diagonal_layout *h, int which_lane, const symmetric_columns *set, int64_t j) {
    const lane *l = &h->lanes[which_lane];
    int64_t index = set->indices[j];
    int64_t cut = h->lower ? index : index + 1;
    span part =
        h->lower == (which_lane == LANE_ROWS) ? (span){cut, set->within.end} : (span){set->within.start, cut};
    block column = column_at(set->entries, j);
    return (segment){
        l,
        part,
        axis_owner(l->a.cols, index),
        view_local(view_cols(l->a, index, index + 1)),
        block_rows(column, dlai_diagonal_layout_row(h, part.start), dlai_diagonal_layout_row(h, part.end)),
        column_at(l->box, j),
        l->requests + j * l->a.cols.procs};
}

static bool holds(const segment *g) {
    return g->lane->a.cols.me == g->holder;
}

/* On the holder: a peer's entries, and the local rows that they belong in. */
static block entries_for(const segment *g, int peer, const int32_t **rows) {
    span stretch = listed(g->lane, peer, g->indices);
    *rows = g->lane->rows + stretch.start;
    return peer == g->holder ? g->mine : block_rows(g->box, stretch.start, stretch.end);
}

static void post(const segment *g, int peer, bool sending, block message) {
    comm peers = g->lane->peers;
    if (!block_is_empty(message) && peer != peers.rank)
        g->requests[peer] = (sending ? send_start : receive_start)(peers, peer, CHANNEL_PANELS, message);
}

static void wait_for(request *requests, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        dlai_comm_wait(&requests[i]);
}

/* The holder serves itself last. */
static void start_reading(segment g) {
    int procs = g.lane->a.cols.procs;
    post(&g, g.holder, false, g.mine);
    for (int step = 1; holds(&g) && step <= procs; step++) {
        int peer = (g.holder + step) % procs;
        const int32_t *rows;
        block entries = entries_for(&g, peer, &rows);
        dlai_block_gather_rows(g.stored, rows, 0, entries);
        post(&g, peer, true, entries);
    }
}

void dlai_diagonal_layout_fetch_start(const diagonal_layout *h, const symmetric_columns *set) {
    for (int64_t j = 0; j < set->entries.cols; j++)
        for (int i = LANE_ROWS; i <= LANE_COLS; i++)
            start_reading(segment_of(h, i, set, j));
}

static void wait_for_columns(const diagonal_layout *h, int64_t count) {
    for (int i = LANE_ROWS; i <= LANE_COLS; i++)
        wait_for(h->lanes[i].requests, count * h->lanes[i].a.cols.procs);
}

/* What is stored as a row of a Hermitian matrix is the column's conjugate. */
static void mirror(const diagonal_layout *h, const symmetric_columns *set) {
    for (int64_t j = 0; h->hermitian && j < set->entries.cols; j++)
        conjugate_in_place(segment_of(h, LANE_COLS, set, j).mine);
}

void dlai_diagonal_layout_fetch_finish(const diagonal_layout *h, const symmetric_columns *set) {
    wait_for_columns(h, set->entries.cols);
    mirror(h, set);
}

static void start_writing(segment g) {
    const int32_t *rows;
    post(&g, g.holder, true, g.mine);
    for (int peer = 0; holds(&g) && peer < g.lane->a.cols.procs; peer++)
        post(&g, peer, false, entries_for(&g, peer, &rows));
}

static void finish_writing(segment g) {
    for (int peer = 0; holds(&g) && peer < g.lane->a.cols.procs; peer++) {
        const int32_t *rows;
        block entries = entries_for(&g, peer, &rows);
        dlai_block_scatter_rows(entries, rows, 0, false, g.stored);
    }
}

void dlai_diagonal_layout_store(const diagonal_layout *h, const symmetric_columns *set) {
    mirror(h, set);
    for (int64_t j = 0; j < set->entries.cols; j++)
        for (int i = LANE_ROWS; i <= LANE_COLS; i++)
            start_writing(segment_of(h, i, set, j));
    wait_for_columns(h, set->entries.cols);
    for (int64_t j = 0; j < set->entries.cols; j++)
        for (int i = LANE_ROWS; i <= LANE_COLS; i++)
            finish_writing(segment_of(h, i, set, j));
}

static block row_for(const diagonal_layout *h, block panel, int64_t index) {
    int64_t row = dlai_diagonal_layout_row(h, index);
    return block_transpose(block_rows(panel, row, row + 1));
}

void dlai_diagonal_layout_share_row(const diagonal_layout *h, block panel, int64_t index, block row) {
    view a = h->lanes[LANE_ROWS].a;
    if (diagonal_layout_holds(h, index))
        block_copy(row_for(h, panel, index), row);
    if (axis_owns(a.rows, index))
        replicate(h->lanes[LANE_ROWS].peers, axis_owner(a.cols, index), row);
    replicate(h->lanes[LANE_COLS].peers, axis_owner(a.rows, index), row);
}

void dlai_diagonal_layout_move_rows(const diagonal_layout *h, block panel, int64_t count, const int32_t *from,
                                    const int32_t *to) {
    block rows = block_reshape(h->moving, panel.cols, count);
    dlai_block_fill(rows, 0);
    for (int64_t i = 0; i < count; i++)
        if (diagonal_layout_holds(h, from[i]))
            block_copy(row_for(h, panel, from[i]), column_at(rows, i));
    for (int i = LANE_ROWS; i <= LANE_COLS; i++)
        merge_across(h->lanes[i].peers, rows);
    for (int64_t i = 0; i < count; i++)
        if (diagonal_layout_holds(h, to[i]))
            block_copy(column_at(rows, i), row_for(h, panel, to[i]));
}

/* Where a peer's part of a panel is, or arrives. */
static block part_from(const lane *l, int peer, span stretch, block panel) {
    block room = block_rows(block_flat(l->box), stretch.start * panel.cols, stretch.end * panel.cols);
    return peer == l->a.cols.me ? panel : block_reshape(room, span_length(stretch), panel.cols);
}

block dlai_diagonal_layout_spread(const diagonal_layout *h, int which_lane, block panel) {
    const lane *l = &h->lanes[which_lane];
    int procs = l->a.cols.procs;
    if (procs == 1)
        return panel;
    for (int peer = 0; peer < procs; peer++) {
        block part = part_from(l, peer, listed(l, peer, h->active), panel);
        l->requests[peer] = replicate_start(l->peers, peer, part);
    }
    wait_for(l->requests, procs);
    block whole = block_cols(l->spread, 0, panel.cols);
    for (int peer = 0; peer < procs; peer++) {
        span stretch = listed(l, peer, h->active);
        block part = part_from(l, peer, stretch, panel);
        dlai_block_move_rows(part.rows, part, NULL, whole, l->rows + stretch.start);
    }
    return block_rows(whole, axis_local(l->a.rows, h->active.start), axis_local(l->a.rows, h->active.end));
}

candidate dlai_diagonal_layout_elect(const diagonal_layout *h, candidate mine) {
    return dlai_elect(&h->election, h->lanes[LANE_COLS].peers,
                      dlai_elect(&h->election, h->lanes[LANE_ROWS].peers, mine));
}
