/* Tournament pivoting (Grigori, Demmel and Xiang, SIAM J. Matrix Anal. Appl. 32, 2011). Each process enters
 * the rows that partial pivoting picks among its own, and pairs of entries meet in a tree. The winners go to
 * the top, and L21 = A21 U11^-1 needs no more pivoting. */
#include "dist/move/messages.h"
#include "ops/lu/panel.h"
#include "ops/shared/order.h"

/* Rows of the panel, which are followed by their indices; -1 is none. It is one message. */
typedef struct team {
    block whole, rows;
    int32_t *indices;
} team;

typedef struct tournament {
    team best, rival;
    block players, trial; /* room for both teams' rows, and for the rows of any match */
    int32_t *indices, *order;
} tournament;

block dlai_tournament_scratch(call *c, view a, int64_t width) {
    int64_t rows = max64(axis_count(a.rows), 2 * width);
    return block_scratch(c, a.type, 2 * (width + 1) * width + 2 * width * width + rows * (width + 2), 1);
}

static team take_team(block *room, int64_t width) {
    block whole = block_take(room, width + 1, width), rest = whole, rows = block_take(&rest, width, width);
    return (team){whole, rows, indices_in(rest)};
}

/* The winners among the rows that `indices` names become the best team. Leaves their factors on top of the
 * trial. */
static block play(const tournament *t, block rows, int32_t *pivots) {
    block trial = block_reshape(t->trial, rows.rows, rows.cols);
    int64_t winners = min64(rows.rows, rows.cols);
    order_reset(t->order, rows.rows);
    block_copy(rows, trial);
    if (winners > 0)
        dlai_block_getrf2(trial, pivots);
    for (int64_t i = 0; i < winners; i++)
        order_swap(t->order, i, pivots[i] - 1);
    dlai_block_move_rows(winners, rows, t->order, t->best.rows, NULL);
    for (int64_t i = 0; i < rows.cols; i++)
        t->best.indices[i] = i < winners ? t->indices[t->order[i]] : -1;
    return trial;
}

static int64_t line_up(const tournament *t, team side, int64_t count) {
    int64_t own = 0;
    for (; own < side.rows.rows && side.indices[own] >= 0; own++)
        t->indices[count + own] = side.indices[own];
    block_copy(block_rows(side.rows, 0, own), block_rows(t->players, count, count + own));
    return count + own;
}

/* Places count from the process with the first row, which ends with the winners and their factors. */
static void climb(const tournament *t, view a, int32_t *pivots) {
    int procs = a.rows.procs, root = axis_owner(a.rows, 0), place = (a.rows.me + procs - root) % procs;
    for (int64_t i = 0; i < axis_count(a.rows); i++)
        t->indices[i] = (int32_t)axis_global(a.rows, i);
    block factors = play(t, view_local(a), pivots);
    for (int64_t distance = 1; distance < procs; distance *= 2) {
        if (place & distance) {
            send_block(row_peers(a), (int)((root + place - distance) % procs), CHANNEL_PIVOTS, t->best.whole);
            return;
        }
        if (place + distance >= procs)
            continue;
        receive_block(row_peers(a), (int)((root + place + distance) % procs), CHANNEL_PIVOTS, t->rival.whole);
        factors = play(t, block_rows(t->players, 0, line_up(t, t->rival, line_up(t, t->best, 0))), pivots);
    }
    block_copy(block_rows(factors, 0, factors.cols), t->best.rows);
}

/* A pivot that is left over from cancellation says nothing about the other rows' rounding errors, which L21
 * would divide by it. */
static bool has_sound_pivots(block factors) {
    for (int64_t j = 0; j < factors.cols; j++)
        if (!(scalar_size(dlai_block_get(factors, j, j)) >
              sqrt(unit_roundoff(factors.type)) *
                  dlai_block_largest_part(block_part(factors, 0, j, j + 1, 1))))
            return false;
    return true;
}

bool dlai_panel_by_tournament(block room, updater *u, view a, const panel *p) {
    int64_t width = a.cols.length, rows = max64(axis_count(a.rows), 2 * width);
    tournament t = {.best = take_team(&room, width)};
    t.rival = take_team(&room, width);
    t.players = block_take(&room, 2 * width, width);
    t.trial = block_take(&room, rows, width);
    t.indices = indices_in(block_take(&room, rows, 1));
    t.order = indices_in(block_take(&room, rows, 1));
    climb(&t, a, p->pivots);
    replicate(row_peers(a), axis_owner(a.rows, 0), t.best.whole);
    if (!has_sound_pivots(t.best.rows))
        return false;
    /* An earlier swap may have taken a winner out of the top. */
    for (int64_t j = 0; j < width; j++)
        for (p->pivots[j] = t.best.indices[j]; p->pivots[j] < j;)
            p->pivots[j] = p->pivots[p->pivots[j]];
    block_copy(t.best.rows, p->square);
    dlai_swap_rows(u, (swap_list){p->pivots, width, 0}, a);
    dlai_pick_owned(axis_part(a.rows, 0, width), p->square, view_local(a));
    block_trsm_right(UPPER, p->square, view_local(view_rows(a, width, a.rows.length)));
    return true;
}
