/* The ranks form a ring, and take turns with a few sweeps each. The band streams through a rank in pieces,
 * and goes on to the next as soon as its sweeps have passed. So data flows one way, and each rank makes an
 * equal share of the reflectors. */
#include "ops/condensed/chase.h"

#include "dist/handles/stages.h"
#include "dist/handles/subgrid.h"
#include "dist/move/messages.h"
#include "ops/condensed/choice.h"
#include <string.h>

enum { GO_ON = -1 };

static int64_t quad_rows(const chase *h, int64_t round) {
    return ceil_div(max64(0, h->n - 1 - round * round_length(h)), h->width) * quad_entries(h->width);
}

static int64_t entries_before(const chase *h, int64_t round) {
    int64_t rows = 0;
    for (int64_t r = 0; r < round && h->ring->me[OVER_COLS] >= 0; r++)
        rows += quad_rows(h, r);
    return rows * (h->turn / QUAD);
}

chase dlai_chase_plan(call *c, dla_grid *grid, dla_type type, int64_t n, int64_t width, bool hermitian,
                      const bool keeps[2]) {
    chase_choice how = dlai_choose_chase(grid, n, width);
    chase h = {dlai_subgrid(c, grid, 1, how.ranks), n, width, how.turn, hermitian,
               .keeps = {keeps[0], keeps[1]}};
    for (int family = 0; family < 2; family++)
        h.quads[family] =
            block_scratch(c, type, keeps[family] ? entries_before(&h, ceil_div(n, round_length(&h))) : 0, 1);
    return h;
}

view dlai_quads_of_round(const chase *h, int family, int64_t round) {
    block all = h->quads[family];
    return view_packed((view){.type = all.type, .grid = h->ring},
                       grid_axis_at(h->ring, OVER_ROWS, quad_rows(h, round), 0),
                       grid_axis(h->ring, OVER_COLS, round_length(h) / QUAD, h->turn / QUAD, 0),
                       block_rows(all, entries_before(h, round), all.rows));
}

typedef struct chaser {
    const chase *h;
    sweeps own;
    comm all;
    int previous, next;    /* in the ring */
    int64_t piece, pieces; /* the columns of one, and their number */
    request *receives, *sends;
} chaser;

/* What is left of it from column `first` on. */
static block piece_of(const chaser *r, int64_t piece, int64_t first) {
    return block_cols(r->own.band, max64(first, piece * r->piece),
                      min64(r->h->n + 1, (piece + 1) * r->piece));
}

/* Asks for the pieces from `*asked` on whose room is free, and waits for the room of those before `needed`.
 */
static void expect(const chaser *r, int64_t *asked, int64_t needed) {
    for (; *asked < r->pieces && (*asked < needed || dlai_comm_test(&r->sends[*asked])); ++*asked) {
        dlai_comm_wait(&r->sends[*asked]);
        r->receives[*asked] =
            receive_start(r->all, r->previous, CHANNEL_PANELS, piece_of(r, *asked, r->own.columns.start));
    }
}

/* Without `works`, it only takes what is on its way. */
static void take_turn(const chaser *r, bool works) {
    span own = r->own.columns;
    bool alone = r->next == r->all.rank, receives = !alone && own.start > 0;
    int64_t first = own.start / r->piece,
            unsent = alone || own.end == r->h->n ? r->pieces : own.end / r->piece;
    int64_t asked = receives ? first : r->pieces;
    for (int64_t piece = first; piece < r->pieces; piece++) {
        expect(r, &asked, piece + 1);
        dlai_comm_wait(&r->receives[piece]);
        int64_t passed = works ? dlai_block_chase(&r->own, min64(r->h->n, (piece + 1) * r->piece - 1)) : 0;
        for (; unsent < r->pieces && min64(r->h->n, (unsent + 1) * r->piece) <= passed; unsent++)
            r->sends[unsent] = send_start(r->all, r->next, CHANNEL_PANELS, piece_of(r, unsent, own.end));
    }
}

/* Word goes round ahead of the band. Returns the turn at which a rank has cancelled, or GO_ON. */
static int64_t pass_word(const chaser *r, int64_t turn) {
    int64_t cancelled = GO_ON, members = r->h->ring->procs[OVER_COLS];
    if (members > 1 && turn > 0)
        receive_block(r->all, r->previous, CHANNEL_OUTCOMES, RECORD(cancelled));
    double left = 1 - (double)r->own.columns.start / (double)r->h->n;
    report_stage(1 - left * left);
    cancelled = cancelled == GO_ON && dlai_cancelled() ? turn : cancelled;
    if (members > 1 && r->own.columns.end < r->h->n && (cancelled == GO_ON || turn + 1 < cancelled + members))
        send_block(r->all, r->next, CHANNEL_OUTCOMES, RECORD(cancelled));
    return cancelled;
}

static void take_turns(chaser *r, bool may_cancel) {
    const chase *h = r->h;
    int64_t cancelled = GO_ON, members = h->ring->procs[OVER_COLS];
    for (int64_t turn = h->ring->me[OVER_COLS]; turn * h->turn < h->n && cancelled == GO_ON;
         turn += members) {
        r->own.columns = (span){turn * h->turn, min64(h->n, (turn + 1) * h->turn)};
        memset(r->own.next, 0, (size_t)h->turn * sizeof *r->own.next);
        for (int family = 0; family < 2; family++)
            if (h->keeps[family])
                dlai_block_fill(
                    r->own.quads[family] = view_local(dlai_quads_of_round(h, family, turn / members)), 0);
        cancelled = may_cancel ? pass_word(r, turn) : GO_ON;
        if (cancelled == GO_ON || cancelled == turn)
            take_turn(r, cancelled == GO_ON);
    }
    for (int64_t piece = 0; piece < r->pieces; piece++)
        dlai_comm_wait(&r->sends[piece]);
}

void dlai_chase(call *c, const chase *h, block lower, condensed result) {
    RELEASE_ON_RETURN(c);
    int me = h->ring->me[OVER_COLS], members = h->ring->procs[OVER_COLS];
    int64_t piece = h->width * (h->turn / QUAD);
    chaser r = {h,
                {.width = h->width, .hermitian = h->hermitian, .d = result.d, .e = result.e},
                h->ring->group->all,
                .piece = piece,
                .pieces = ceil_div(h->n + 1, piece)};
    r.own.band = block_scratch(c, lower.type, chased_rows(h->width), me >= 0 ? h->n + 1 : 0);
    r.own.work = block_scratch(c, lower.type, h->width + 1, SWEEP_VECTORS + h->turn);
    r.own.next = dlai_call_scratch(c, h->turn, sizeof *r.own.next);
    r.receives = dlai_call_zeros(c, r.pieces, sizeof(request));
    r.sends = dlai_call_zeros(c, r.pieces, sizeof(request));
    if (call_prepares(c))
        return;
    sum_to(r.all, grid_rank_at(h->ring, 0, 0), lower);
    dlai_block_fill(block_of_doubles(result.d, 2 * h->n), 0);
    if (me == 0) {
        dlai_block_fill(r.own.band, 0);
        block_copy(lower, block_part(r.own.band, h->width, 0, lower.rows, h->n));
    }
    if (me >= 0) {
        r.previous = grid_rank_at(h->ring, 0, (me + members - 1) % members);
        r.next = grid_rank_at(h->ring, 0, (me + 1) % members);
        take_turns(&r, c->anyone_listens && dlai_staged_task());
    }
    merge_across(r.all, block_of_doubles(result.d, 2 * h->n));
}
