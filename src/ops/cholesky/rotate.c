/* L stays in place, and X visits each panel's process column in turn. It travels in chunks of rows, so that
 * the next process column starts on the first while this one still rotates the others. */
#include "ops/cholesky/rotate.h"

#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/shared/algebra.h"

enum { TILE_HEIGHT = 64 };

typedef struct sweep {
    view l, x;       /* every process column has room for its rows of X */
    rotations given; /* when going backwards */
    bool backwards;
    int64_t width, chunk;
    block table, tile, incoming, outgoing;
    request *sending; /* by chunk */
    /* For the present panel: the process columns before and after, and the local rows that have come and
     * gone.
     */
    int from, to;
    int64_t received, sent;
} sweep;

/* A panel's diagonal block lies on one process. */
static span next_panel(const sweep *s, span p) {
    view l = s->l;
    if (!s->backwards)
        return (span){
            p.end, min64(p.end + s->width, min64(axis_run_end(l.rows, p.end), axis_run_end(l.cols, p.end)))};
    if (p.start == 0)
        return (span){0, 0};
    int64_t start = max64(axis_run_start(l.rows, p.start - 1), axis_run_start(l.cols, p.start - 1));
    return (span){max64(start, p.start - s->width), p.start};
}

static int64_t chunk_end(const sweep *s, int64_t row) {
    return min64(axis_count(s->x.rows), round_up(row + 1, s->chunk));
}

static void receive_through(sweep *s, int64_t end) {
    for (; s->from != s->l.cols.me && s->received < end; s->received = chunk_end(s, s->received)) {
        block rows = block_rows(view_local(s->x), s->received, chunk_end(s, s->received));
        block message = block_reshape(s->incoming, rows.rows, rows.cols);
        block_copy(receive_block(col_peers(s->l), s->from, CHANNEL_PANELS, message), rows);
    }
}

static void send_through(sweep *s, int64_t end) {
    for (; s->to != s->l.cols.me && s->sent < end && chunk_end(s, s->sent) <= end;
         s->sent = chunk_end(s, s->sent)) {
        block rows = block_rows(view_local(s->x), s->sent, chunk_end(s, s->sent));
        block room =
            block_rows(block_flat(s->outgoing), s->sent * rows.cols, (s->sent + rows.rows) * rows.cols);
        block message = block_reshape(room, rows.rows, rows.cols);
        request *sending = &s->sending[s->sent / s->chunk];
        dlai_comm_wait(sending);
        block_copy(rows, message);
        *sending = send_start(col_peers(s->l), s->to, CHANNEL_PANELS, message);
    }
}

static void copy_lower(block from, block to) {
    for (int64_t j = 0; j < from.cols; j++)
        block_copy(block_part(from, j, j, from.rows - j, 1), block_part(to, j, j, from.rows - j, 1));
}

/* Through a copy, since the other triangle is not the factors'. */
static void rotate_corner(const sweep *s, rotations g, block l11, block x1) {
    block copy = block_reshape(s->tile, l11.rows, l11.cols);
    if (s->backwards)
        dlai_block_fill(copy, 0);
    copy_lower(l11, copy);
    if (s->backwards)
        dlai_block_rotate(g, true, copy, x1);
    else
        dlai_block_absorb(copy, x1, g);
    copy_lower(copy, l11);
}

/* The kernel wants its columns contiguous. */
static void rotate_rows(const sweep *s, rotations g, block l, block x) {
    if (!l.transposed)
        dlai_block_rotate(g, s->backwards, l, x);
    for (int64_t top = 0; top < l.rows && l.transposed; top += TILE_HEIGHT) {
        block rows = block_rows(l, top, min64(l.rows, top + TILE_HEIGHT));
        block copy = block_reshape(s->tile, rows.rows, rows.cols);
        block_copy(rows, copy);
        dlai_block_rotate(g, s->backwards, copy, block_rows(x, top, top + rows.rows));
        block_copy(copy, rows);
    }
}

/* On the panel's process column. */
static void rotate_panel(sweep *s, span p) {
    block l = view_local(view_cols(s->l, p.start, p.end)), x = view_local(s->x);
    int64_t top = axis_local(s->l.rows, p.start), below = axis_local(s->l.rows, p.end);
    block table = block_reshape(s->table, l.cols, 2 * x.cols);
    rotations g = s->backwards
                      ? rotations_rows(s->given, p.start, p.end)
                      : (rotations){block_cols(table, 0, x.cols), block_cols(table, x.cols, table.cols)};
    receive_through(s, below);
    if (below > top)
        rotate_corner(s, g, block_rows(l, top, below), block_rows(x, top, below));
    if (!s->backwards)
        replicate(row_peers(s->l), axis_owner(s->l.rows, p.start), table);
    send_through(s, below);
    for (int64_t row = below, end; row < l.rows; row = end) {
        end = chunk_end(s, row);
        receive_through(s, end);
        rotate_rows(s, g, block_rows(l, row, end), block_rows(x, row, end));
        send_through(s, end);
    }
}

static void visit_panels(sweep *s) {
    axis rows = s->l.rows, cols = s->l.cols;
    span p = next_panel(s, s->backwards ? (span){cols.length, cols.length} : (span){0, 0});
    for (s->from = axis_owner(cols, p.start); span_length(p) > 0;) {
        span next = next_panel(s, p);
        int owner = axis_owner(cols, p.start);
        s->to = span_length(next) > 0 ? axis_owner(cols, next.start) : owner;
        s->received = axis_local(rows, p.start);
        s->sent = axis_local(rows, next.start);
        if (owner == cols.me)
            rotate_panel(s, p);
        s->from = owner;
        p = next;
    }
    for (int64_t i = 0; i * s->chunk < axis_count(rows); i++)
        dlai_comm_wait(&s->sending[i]);
}

/* X as the owners of one of L's columns hold it. */
static view beside_column(const sweep *s, int64_t col) {
    view x = s->x;
    x.cols = grid_axis_at(x.grid, s->l.cols.over, x.cols.length, axis_owner(s->l.cols, col));
    return x;
}

static void run(call *c, sweep s, view x) {
    RELEASE_ON_RETURN(c);
    view l = s.l;
    if (view_is_empty(l))
        return;
    int64_t count = x.cols.length, rows = axis_count(l.rows), last = l.cols.length - 1;
    s.width = min64(l.cols.length, dlai_tuning.ldl_panel);
    s.chunk = l.cols.procs == 1 ? max64(1, rows) : max64(dlai_tuning.trsm_panel, rows / (4LL * l.cols.procs));
    s.x = view_scratch(c, (view){.type = l.type, .grid = l.grid}, l.rows, grid_whole_axis(l.grid, count));
    s.table = block_scratch(c, l.type, s.width, 2 * count);
    s.tile = block_scratch(c, l.type, max64(TILE_HEIGHT, s.width), s.width);
    s.incoming = block_scratch(c, l.type, l.cols.procs > 1 ? s.chunk : 0, count);
    s.outgoing = block_scratch(c, l.type, l.cols.procs > 1 ? rows : 0, count);
    s.sending = dlai_call_zeros(c, ceil_div(rows, s.chunk), sizeof *s.sending);
    view_fill(c, region_all(), s.x, 0);
    view_copy(c, x, beside_column(&s, s.backwards ? last : 0));
    if (call_runs(c) && l.rows.me >= 0)
        visit_panels(&s);
    if (s.backwards || l.rows.length > l.cols.length)
        view_copy(c, beside_column(&s, s.backwards ? 0 : last), x);
}

void dlai_absorb(call *c, view l, view x) {
    run(c, (sweep){.l = l}, x);
}

void dlai_rotate_backwards(call *c, rotations g, view l, view x) {
    run(c, (sweep){l, .given = g, .backwards = true}, x);
}
