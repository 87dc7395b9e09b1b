/* The chase's way back, on a grid. With rows cut into blocks of `order`, brick (I, J) has batch I of as many
 * sweeps, in the layers that begin in block I + J. It acts on that block and the next, after bricks (I + 1,
 * J) and (I, J - 1). So all with one J - I are independent, and lie on every other pair of blocks, as in a
 * wall.
 *
 * Even pairs are dealt over the process rows. For an odd one, a process borrows a block from the next process
 * row. A brick's quads are dealt over the process row that applies it, which gathers them when they are due.
 */
#include "dist/handles/stages.h"
#include "dist/handles/subgrid.h"
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/condensed/chase.h"
#include "ops/condensed/choice.h"

typedef struct wall {
    call *c;
    const chase *h;
    view z;
    int64_t order, blocks;
    block dealt; /* this process's shares, batch after batch */
    block borrowed;
    brick current;
} wall;

/* The quads of a batch, with each brick's rows on the process row that applies it. */
static view batch_at(const wall *w, int64_t batch, block room) {
    dla_grid *grid = w->z.grid;
    int64_t height = w->order / w->h->width * quad_entries(w->h->width);
    axis rows = grid_axis(grid, OVER_ROWS, w->blocks * height, 2 * height, 0);
    return view_packed((view){.type = w->z.type, .grid = grid},
                       axis_part(rows, batch * height, rows.length - batch * height),
                       grid_axis(grid, OVER_COLS, w->order / QUAD, 1, 0), room);
}

static int64_t entries_before(const wall *w, int64_t batch) {
    int64_t entries = 0;
    for (int64_t i = 0; i < batch; i++) {
        block mine = view_local(batch_at(w, i, (block){0}));
        entries += mine.rows * mine.cols;
    }
    return entries;
}

static view batch_of(const wall *w, int64_t batch) {
    return batch_at(w, batch, block_rows(w->dealt, entries_before(w, batch), w->dealt.rows));
}

static void deal_quads(const wall *w, int family) {
    int64_t round = round_length(w->h), total = round_up(w->z.rows.length, QUAD);
    for (int64_t start = 0, end; start < total; start = end) {
        end = min64(total, min64(round_up(start + 1, round), round_up(start + 1, w->order)));
        view from = dlai_quads_of_round(w->h, family, start / round), to = batch_of(w, start / w->order);
        int64_t rows = min64(from.rows.length, to.rows.length), cols = (end - start) / QUAD;
        view_copy(w->c, view_part(from, 0, start % round / QUAD, rows, cols),
                  view_part(to, 0, start % w->order / QUAD, rows, cols));
    }
}

/* Empty beyond the last. */
static block own_block(const wall *w, int64_t index) {
    int64_t n = w->z.rows.length;
    return view_local(view_rows(w->z, min64(n, index * w->order), min64(n, (index + 1) * w->order)));
}

static void gather_quads(const wall *w, int64_t batch, int64_t layers) {
    block all = w->current.quads,
          mine = view_local(view_rows(batch_of(w, batch), layers * all.rows, (layers + 1) * all.rows));
    int64_t each = all.cols / w->current.shares;
    block_copy(mine, block_part(all, 0, w->z.cols.me * each, all.rows, mine.cols));
    gather_shares(col_peers(w->z), block_cols(all, 0, each));
}

/* Each process row lays one of the bricks at that time, from the pair of blocks `first` on. */
static void lay_bricks(wall *w, int64_t time, int64_t first) {
    comm peers = row_peers(w->z);
    int64_t lowest = max64(time, -time), odd = lowest % 2, n = w->z.rows.length;
    int previous = (peers.rank + peers.size - 1) % peers.size, next = (peers.rank + 1) % peers.size;
    int64_t top = 2 * (first + (peers.rank + peers.size - first % peers.size) % peers.size) + odd;
    int64_t previous_top = top > 2 * first + odd ? top - 2 : top + 2 * (int64_t)(peers.size - 1);
    bool borrows = odd && peers.size > 1;
    int64_t below = max64(0, min64(w->order, n - (top + 1) * w->order));
    block lent = borrows ? block_stored(own_block(w, previous_top + 1)) : (block){0};
    block borrowed = block_cols(w->borrowed, 0, borrows ? below : 0);
    swap_blocks(peers, CHANNEL_ROWS, previous, lent, next, borrowed);
    if (top < w->blocks) {
        gather_quads(w, (top - time) / 2, (top + time) / 2);
        w->current.upper = own_block(w, top);
        w->current.lower = borrows ? block_transpose(borrowed) : own_block(w, top + 1);
        dlai_block_reflect_brick(&w->current);
    }
    swap_blocks(peers, CHANNEL_ROWS, next, borrowed, previous, lent);
}

static bool build(wall *w) {
    for (int64_t time = 1 - w->blocks; time < w->blocks; time++) {
        double place = (double)time / (double)w->blocks;
        if (!call_proceeds(w->c, 0.5 + place * (1 - fabs(place) / 2)))
            return false;
        for (int64_t pair = max64(time, -time) / 2; 2 * pair < w->blocks && w->z.rows.me >= 0;
             pair += w->z.rows.procs)
            lay_bricks(w, time, pair);
    }
    return true;
}

/* No reflector has row 0. */
void dlai_unchase(call *c, const chase *h, dla_grid *grid, int family, view z) {
    RELEASE_ON_RETURN(c);
    z = view_rows(z, 1, h->n);
    if (view_is_empty(z))
        return;
    int64_t n = z.rows.length;
    brick_choice how = dlai_choose_bricks(grid, z.type, h->n, h->width, z.cols.length);
    grid = dlai_subgrid(c, grid, how.rows, how.cols);
    dlai_subgrid_connect(c, grid);
    wall w = {c, h, .order = how.order, .blocks = ceil_div(n, how.order)};
    w.z = view_scratch(c, (view){.type = z.type, .grid = grid, .transposed = true},
                       grid_axis(grid, OVER_ROWS, n, 2 * how.order, 0),
                       grid_axis(grid, OVER_COLS, z.cols.length, ceil_div(z.cols.length, how.cols), 0));
    w.dealt = block_scratch(c, z.type, entries_before(&w, w.blocks), 1);
    w.borrowed = block_scratch(c, z.type, axis_count(w.z.cols), how.rows > 1 ? how.order : 0);
    w.current = (brick){block_scratch(c, z.type, how.order / h->width * quad_entries(h->width),
                                      round_up(how.order / QUAD, how.cols)),
                        h->width, how.order, how.cols,
                        .work = block_scratch(c, DLA_BYTE, STRIP_BYTES, 2 * how.order)};
    view_copy(c, z, w.z);
    if (call_prepares(c))
        return;
    deal_quads(&w, family);
    if (build(&w))
        view_copy(c, w.z, z);
}
