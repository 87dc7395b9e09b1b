/* Cannon's order, without its shifts. C stays in place, and the blocks of the inner dimension fall into
 * L = lcm(P, Q) classes, each with one owner in A and one in B. At step t, process (i, j) multiplies the
 * class i + j + t. So every process sends one piece of each operand and gets one, straight from its owner,
 * and nothing is passed on. */
#include "dist/move/broadcast.h"
#include "dist/move/transfer.h"
#include "ops/blas/methods.h"

/* A, or the transpose of B. Its inner dimension is dealt over the peers. */
typedef struct side {
    view source;
    int across; /* this process's place in the other direction */
    block packed[2], incoming[2];
    int current;    /* of the packed pieces */
    int64_t key;    /* its round and class */
    view pieces[2]; /* by step, as are the next two */
    broadcast sending[2], receiving[2];
} side;

typedef struct rotation {
    call *c;
    axis classes;
    int64_t round; /* the inner indices that L steps use up */
    side sides[2];
} rotation;

static bool lines_up(view source, view target) {
    return source.grid == target.grid && axis_aligned(source.rows, target.rows) &&
           source.cols.over == target.cols.over && source.cols.block <= dlai_tuning.product_panel;
}

static view shape_like(view target, axis inner) {
    view shape = {target.type, target.grid, target.rows, .transposed = target.transposed};
    shape.cols = grid_axis(target.grid, target.cols.over, inner.length, inner.block, 0);
    shape.cols.offset = inner.offset % inner.block;
    return shape;
}

product dlai_lined_up(const product *p, bool copied[2]) {
    view a = p->a, b = view_transpose(p->b), turned = view_transpose(p->c);
    copied[0] = !lines_up(a, p->c);
    copied[1] =
        !lines_up(b, turned) ||
        (!copied[0] && (a.cols.block != b.cols.block || (a.cols.offset - b.cols.offset) % a.cols.block != 0));
    axis inner = !copied[0]   ? a.cols
                 : !copied[1] ? b.cols
                              : (axis){a.cols.length, .block = dlai_tuning.smallest_block};
    return (product){p->alpha, p->beta, copied[0] ? shape_like(p->c, inner) : a,
                     copied[1] ? view_transpose(shape_like(turned, inner)) : p->b, p->c};
}

static span round_of(const rotation *r, int64_t step) {
    int64_t start = step / r->classes.procs * r->round;
    return (span){start, min64(start + r->round, r->classes.length)};
}

static view piece_in(const rotation *r, const side *s, int64_t step, int64_t class, block room) {
    span inner = round_of(r, step);
    return view_packed(s->source, s->source.rows,
                       axis_on(axis_part(r->classes, inner.start, span_length(inner)), (int)class), room);
}

/* An owner sends the same piece for many steps, and packs it once. */
static view own_piece(const rotation *r, side *s, int64_t step, int64_t class) {
    int64_t key = step - step % r->classes.procs + class;
    bool is_new = key != s->key;
    s->current = s->current != is_new;
    s->key = key;
    view piece = piece_in(r, s, step, class, s->packed[s->current]),
         source = view_cols(s->source, round_of(r, step).start, round_of(r, step).end);
    for (span run = axis_next_run(piece.cols, 0); is_new && run.start < run.end;
         run = axis_next_run(piece.cols, run.end))
        block_copy(view_local(view_cols(source, run.start, run.end)),
                   view_local(view_cols(piece, run.start, run.end)));
    return piece;
}

static void start_step(const rotation *r, side *s, int64_t step) {
    axis inner = s->source.cols;
    comm peers = col_peers(s->source);
    int64_t first = s->across + step % r->classes.procs, shift = first + axis_owner(inner, 0);
    int from = (int)((inner.me + shift) % inner.procs),
        to = (int)((inner.me + inner.procs - shift % inner.procs) % inner.procs);
    int i = (int)(step % 2);
    dlai_broadcast_finish(r->c, &s->sending[i]);
    dlai_broadcast_finish(r->c, &s->receiving[i]);
    if (from != inner.me) {
        s->pieces[i] = piece_in(r, s, step, (first + inner.me) % r->classes.procs, s->incoming[i]);
        dlai_message_start(r->c, &s->receiving[i], peers, from, inner.me, view_local(s->pieces[i]));
    }
    view own = own_piece(r, s, step, (first + to) % r->classes.procs);
    if (to != inner.me)
        dlai_message_start(r->c, &s->sending[i], peers, inner.me, to, view_local(own));
    else
        s->pieces[i] = own;
}

static void run(rotation *r, const masked_product *m) {
    int64_t steps = ceil_div(r->classes.length, r->round) * r->classes.procs;
    side *a = &r->sides[0], *b = &r->sides[1];
    start_step(r, a, 0);
    start_step(r, b, 0);
    for (int64_t step = 0; step < steps; step++) {
        dlai_broadcast_await(r->c, &a->receiving[step % 2]);
        dlai_broadcast_await(r->c, &b->receiving[step % 2]);
        for (side *s = a; s <= b && step + 1 < steps; s++)
            start_step(r, s, step + 1);
        dlai_add_panel_product(r->c, m, step == 0, view_local(a->pieces[step % 2]),
                               block_transpose(view_local(b->pieces[step % 2])));
    }
    for (int i = 0; i < 4; i++) {
        dlai_broadcast_finish(r->c, &r->sides[i / 2].sending[i % 2]);
        dlai_broadcast_finish(r->c, &r->sides[i / 2].receiving[i % 2]);
    }
}

static side plan_side(call *c, view original, view shape, bool copied, int64_t width) {
    side s = {copied ? view_scratch(c, shape, shape.rows, shape.cols) : original, shape.rows.me, .key = -1};
    if (copied)
        view_copy(c, original, s.source);
    for (int i = 0; i < 2; i++) {
        s.packed[i] = block_scratch(c, shape.type, axis_count(shape.rows), width);
        s.incoming[i] = block_scratch(c, shape.type, axis_count(shape.rows), width);
    }
    return s;
}

void dlai_product_rotating(call *c, const masked_product *m) {
    RELEASE_ON_RETURN(c);
    bool copied[2];
    product p = dlai_lined_up(&m->p, copied);
    axis inner = p.a.cols;
    int count = p.c.rows.procs / (int)common_divisor(p.c.rows.procs, p.c.cols.procs) * p.c.cols.procs;
    int64_t blocks = ceil_div(inner.length, inner.block * count);
    int64_t width =
        inner.block * ceil_div(blocks, ceil_div(blocks, max64(1, dlai_tuning.product_panel / inner.block)));
    rotation r = {c,
                  {inner.length, inner.block, inner.offset % inner.block, count, 0, OVER_NOTHING},
                  .round = width * count};
    r.sides[0] = plan_side(c, m->p.a, p.a, copied[0], width);
    r.sides[1] = plan_side(c, view_transpose(m->p.b), view_transpose(p.b), copied[1], width);
    if (call_runs(c) && p.c.rows.me >= 0)
        run(&r, m);
}
