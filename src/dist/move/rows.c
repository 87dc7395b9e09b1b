#include "dist/move/rows.h"

#include "dist/move/messages.h"
#include <string.h>

static row_list plan_list(call *c, view a, int64_t rows, int64_t cols) {
    row_list list = {.rows = dlai_call_scratch(c, rows, sizeof(int32_t)),
                     .box = block_scratch(c, a.type, rows, cols)};
    list.starts = dlai_call_scratch(c, a.rows.procs + 2, sizeof *list.starts);
    return list;
}

row_exchange dlai_row_exchange_plan(call *c, view a, int64_t most_rows, int64_t strip, bool collecting) {
    row_exchange x = {.peers = a.grid->peers[a.rows.over], .rows = a.rows, .collecting = collecting};
    x.strip = a.rows.procs == 1 && !collecting ? 1 : max64(1, min64(strip, axis_count(a.cols)));
    int64_t mine = min64(most_rows, axis_count(a.rows));
    x.sent = plan_list(c, a, mine, x.strip);
    x.received = collecting ? plan_list(c, a, most_rows, ceil_div(x.strip, a.rows.procs))
                            : plan_list(c, a, mine, x.strip);
    x.requests = dlai_call_zeros(c, 2 * (int64_t)a.rows.procs, sizeof *x.requests);
    return x;
}

/* A counting sort in two passes: the first counts in starts[peer + 2], and the second leaves the starts. */
static void enter(row_list *list, bool counting, int peer, int64_t row) {
    if (counting)
        list->starts[peer + 2]++;
    else
        list->rows[list->starts[peer + 1]++] = (int32_t)row;
}

static void enter_move(row_exchange *x, bool counting, int64_t from, int64_t to) {
    axis rows = x->rows;
    int sender = rows.procs == 1 ? 0 : axis_owner(rows, from);
    int receiver = x->collecting || rows.procs == 1 ? rows.me : axis_owner(rows, to);
    if (sender == rows.me)
        enter(&x->sent, counting, receiver, counting ? 0 : axis_local(rows, from));
    if (receiver == rows.me)
        enter(&x->received, counting, sender, counting || x->collecting ? to : axis_local(rows, to));
}

void dlai_rows_route(row_exchange *x, axis rows, int64_t count, const int32_t *from, const int32_t *to) {
    x->rows = rows;
    int procs = x->rows.procs;
    memset(x->sent.starts, 0, (size_t)(procs + 2) * sizeof *x->sent.starts);
    memset(x->received.starts, 0, (size_t)(procs + 2) * sizeof *x->received.starts);
    for (int pass = 0; pass < 2 && x->rows.me >= 0; pass++) {
        for (int64_t i = 0; i < count; i++) {
            int64_t source = from ? from[i] : i;
            int64_t target = to && !x->collecting ? to[i] : i;
            if (source != target || x->collecting)
                enter_move(x, pass == 0, source, target);
        }
        for (int peer = 0; peer < procs && pass == 0; peer++) {
            x->sent.starts[peer + 2] += x->sent.starts[peer + 1];
            x->received.starts[peer + 2] += x->received.starts[peer + 1];
        }
    }
}

block dlai_rows_slice(const row_exchange *x, block strip, int peer) {
    if (!x->collecting)
        return strip;
    int64_t width = ceil_div(strip.cols, x->rows.procs);
    return block_cols(strip, min64(strip.cols, peer * width), min64(strip.cols, (peer + 1) * width));
}

/* It is stored the same way round as the strip. */
static block message_of(const row_list *list, int peer, block strip) {
    block room = block_rows(block_flat(list->box), list->starts[peer] * strip.cols,
                            list->starts[peer + 1] * strip.cols);
    int64_t rows = list->starts[peer + 1] - list->starts[peer];
    return strip.transposed ? block_transpose(block_reshape(room, strip.cols, rows))
                            : block_reshape(room, rows, strip.cols);
}

/* When collecting, every process is sent the same rows. */
static block outgoing(const row_exchange *x, block strip, int peer) {
    return dlai_rows_slice(x, message_of(&x->sent, x->collecting ? x->rows.me : peer, strip), peer);
}

void dlai_rows_start(row_exchange *x, block from) {
    int me = x->rows.me;
    int procs = x->rows.procs;
    for (int peer = 0; peer < procs; peer++) {
        block message = message_of(&x->received, peer, dlai_rows_slice(x, from, me));
        if (peer != me && !block_is_empty(message))
            x->requests[peer] = receive_start(x->peers, peer, CHANNEL_ROWS, message);
    }
    for (int step = 1; step <= procs; step++) {
        int peer = (me + step) % procs;
        block message =
            peer == me ? message_of(&x->received, me, dlai_rows_slice(x, from, me)) : outgoing(x, from, peer);
        const int32_t *rows = x->sent.rows + x->sent.starts[x->collecting ? me : peer];
        dlai_block_move_rows(message.rows, dlai_rows_slice(x, from, peer), rows, message, NULL);
        if (peer != me && !block_is_empty(message))
            x->requests[procs + peer] = send_start(x->peers, peer, CHANNEL_ROWS, message);
    }
}

void dlai_rows_finish(row_exchange *x, block to) {
    int procs = x->rows.procs;
    for (int step = 0; step < procs; step++) {
        int peer = (x->rows.me + procs - step) % procs;
        block message = message_of(&x->received, peer, to);
        dlai_comm_wait(&x->requests[peer]);
        dlai_block_move_rows(message.rows, message, NULL, to, x->received.rows + x->received.starts[peer]);
    }
    for (int peer = 0; peer < procs; peer++)
        dlai_comm_wait(&x->requests[procs + peer]);
}

void dlai_rows_permute(row_exchange *x, block a) {
    if (x->rows.procs == 1) {
        dlai_block_permute_rows(a, x->sent.rows, x->received.rows,
                                block_reshape(x->sent.box, x->sent.starts[1], 1));
        return;
    }
    for (int64_t start = 0; start < a.cols; start += x->strip) {
        block strip = block_cols(a, start, min64(a.cols, start + x->strip));
        dlai_rows_start(x, strip);
        dlai_rows_finish(x, strip);
    }
}

/* Returns how many of the listed rows this process holds, with their local indices and their places in the
 * list. */
static int64_t list_own(row_exchange *x, axis rows, int64_t count, const int32_t *listed) {
    int64_t own = 0;
    for (int32_t i = 0; i < count; i++) {
        if (axis_owns(rows, listed[i])) {
            x->sent.rows[own] = (int32_t)axis_local(rows, listed[i]);
            x->received.rows[own++] = i;
        }
    }
    return own;
}

void dlai_rows_merge(row_exchange *x, view a, const int32_t *from, block all) {
    dlai_block_fill(all, 0);
    dlai_block_move_rows(list_own(x, a.rows, all.rows, from), view_local(a), x->sent.rows, all,
                         x->received.rows);
    merge_across(x->peers, all);
}

void dlai_rows_deal(row_exchange *x, block all, const int32_t *to, view a) {
    dlai_block_move_rows(list_own(x, a.rows, all.rows, to), all, x->received.rows, view_local(a),
                         x->sent.rows);
}

void dlai_move_rows(call *c, int64_t count, const int32_t *from, const int32_t *to, view a) {
    RELEASE_ON_RETURN(c);
    row_exchange x =
        dlai_row_exchange_plan(c, a, count, (a.transposed ? 4 : 1) * dlai_tuning.permute_width, false);
    if (call_prepares(c))
        return;
    ON_HOST_UNTIL_RETURN(); /* a GPU would need a launch for each row of each strip */
    block_fetch(view_local(a), TO_UPDATE);
    dlai_rows_route(&x, a.rows, count, from, to);
    dlai_rows_permute(&x, view_local(a));
}
