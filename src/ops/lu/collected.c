/* A short panel goes to the process with its first row, where LAPACK factors it. Each process sends one
 * message, and gets one back. */
#include "dist/move/messages.h"
#include "ops/lu/panel.h"
#include "ops/shared/order.h"
#include <string.h>

/* A process's rows, which on their way back are followed by the square and the pivots. */
typedef struct parcel {
    block whole, rows, square;
    int32_t *pivots;
} parcel;

block dlai_collecting_scratch(call *c, view a, int64_t rows, int64_t width) {
    return block_scratch(c, a.type, rows > 0 && a.rows.me >= 0 ? 2 * rows + a.rows.procs * (width + 1) : 0,
                         width);
}

static parcel take_parcel(block *room, axis rows, int64_t width) {
    parcel p = {.whole = block_take(room, axis_count(rows) + width + 1, width)};
    block rest = p.whole;
    p.rows = block_take(&rest, axis_count(rows), width);
    p.square = block_take(&rest, width, width);
    p.pivots = indices_in(rest);
    return p;
}

static void as_sender(const panel_plan *plan, view a, const panel *p) {
    block room = plan->collected;
    parcel own = take_parcel(&room, a.rows, a.cols.length);
    block_copy(view_local(a), own.rows);
    send_block(row_peers(a), axis_owner(a.rows, 0), CHANNEL_PIVOTS, own.rows);
    receive_block(row_peers(a), axis_owner(a.rows, 0), CHANNEL_PIVOTS, own.whole);
    block_copy(own.rows, view_local(a));
    block_copy(own.square, p->square);
    memcpy(p->pivots, own.pivots, (size_t)a.cols.length * sizeof *p->pivots);
}

/* The processes after this one, in the order of their first rows. */
static axis rows_of_peer(view a, int step) {
    return axis_on(a.rows, (a.rows.me + step) % a.rows.procs);
}

static void collect(const panel_plan *plan, view a, block room, block whole) {
    block posted = room;
    for (int step = 1; step < a.rows.procs; step++) {
        block rows = take_parcel(&posted, rows_of_peer(a, step), whole.cols).rows;
        if (!block_is_empty(rows))
            plan->requests[step] =
                receive_start(row_peers(a), rows_of_peer(a, step).me, CHANNEL_PIVOTS, rows);
    }
    dlai_place_owned(a.rows, view_local(a), whole);
    for (int step = 1; step < a.rows.procs; step++) {
        dlai_comm_wait(&plan->requests[step]);
        dlai_place_owned(rows_of_peer(a, step), take_parcel(&room, rows_of_peer(a, step), whole.cols).rows,
                         whole);
    }
}

static void hand_back(const panel_plan *plan, view a, block room, block whole, const panel *p) {
    for (int step = 1; step < a.rows.procs; step++) {
        parcel theirs = take_parcel(&room, rows_of_peer(a, step), whole.cols);
        dlai_pick_owned(rows_of_peer(a, step), whole, theirs.rows);
        block_copy(p->square, theirs.square);
        memcpy(theirs.pivots, p->pivots, (size_t)whole.cols * sizeof *p->pivots);
        plan->requests[step] =
            send_start(row_peers(a), rows_of_peer(a, step).me, CHANNEL_PIVOTS, theirs.whole);
    }
    dlai_pick_owned(a.rows, whole, view_local(a));
    for (int step = 1; step < a.rows.procs; step++)
        dlai_comm_wait(&plan->requests[step]);
}

void dlai_panel_collected(const panel_plan *plan, view a, const panel *p) {
    if (!axis_owns(a.rows, 0)) {
        as_sender(plan, a, p);
        return;
    }
    block room = plan->collected, whole = block_take(&room, a.rows.length, a.cols.length);
    collect(plan, a, room, whole);
    dlai_block_getrf2(whole, p->pivots);
    count_from_zero(p->pivots, whole.cols);
    block_copy(block_rows(whole, 0, whole.cols), p->square);
    hand_back(plan, a, room, whole, p);
}
