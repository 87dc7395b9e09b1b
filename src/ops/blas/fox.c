/* Fox's algorithm: broadcast, multiply, roll. The inner dimension is cut into rounds of one piece for each of
 * the P process rows. At stage t of a round, process row i broadcasts A's piece i + t and multiplies it by
 * B's piece i + t, while B's pieces move up one process. */
#include "dist/move/messages.h"
#include "dist/move/spread.h"
#include "dist/move/transfer.h"
#include "ops/blas/methods.h"

typedef struct fox {
    call *c;
    product p;
    int64_t width;
    bool a_in_place;
    block a_buffer, b_buffers[2];
    spread a_pieces[2];
} fox;

/* The piece that this process row works on, within a round of that length. */
static span piece_at(const fox *s, int64_t length, int t) {
    int64_t start = (s->p.c.rows.me + t) % s->p.c.rows.procs * s->width;
    return (span){min64(length, start), min64(length, start + s->width)};
}

static block b_piece(const fox *s, int64_t length, int t) {
    span piece = piece_at(s, length, t);
    return block_reshape(s->b_buffers[t % 2], span_length(piece), axis_count(s->p.c.cols));
}

static void start_broadcast(fox *s, view a, int t) {
    span piece = piece_at(s, a.cols.length, t);
    dlai_spread_start(s->c, &s->a_pieces[t % 2], view_cols(a, piece.start, piece.end), s->p.c);
}

static void run_stages(fox *s, view a, dla_scalar beta) {
    axis rows = s->p.c.rows;
    comm column = a.grid->peers[rows.over];
    start_broadcast(s, a, 0);
    for (int t = 0; t < rows.procs; t++) {
        block a_piece = view_local(dlai_spread_await(s->c, &s->a_pieces[t % 2]));
        block held = b_piece(s, a.cols.length, t);
        request rolling[2] = {0};
        if (t + 1 < rows.procs) {
            block next = b_piece(s, a.cols.length, t + 1);
            rolling[0] = receive_start(column, (rows.me + 1) % rows.procs, CHANNEL_PANELS, next);
            rolling[1] = send_start(column, (rows.me + rows.procs - 1) % rows.procs, CHANNEL_PANELS, held);
            start_broadcast(s, a, t + 1);
        }
        dlai_gemm_polling(s->c, s->p.alpha, a_piece, held, t == 0 ? beta : 1, view_local(s->p.c));
        dlai_comm_wait(&rolling[0]);
        dlai_comm_wait(&rolling[1]);
    }
    dlai_spread_finish(s->c, &s->a_pieces[0]);
    dlai_spread_finish(s->c, &s->a_pieces[1]);
}

static view in_pieces(const fox *s, direction over, axis kept, int64_t length, block buffer) {
    view model = {.type = s->p.c.type, .grid = s->p.c.grid};
    axis pieces = grid_axis(model.grid, over, length, s->width, 0);
    return over == s->p.c.rows.over ? view_packed(model, pieces, kept, buffer)
                                    : view_packed(model, kept, pieces, buffer);
}

static void run(fox *s) {
    const product *p = &s->p;
    int64_t round = s->width * p->c.rows.procs;
    for (int64_t start = 0; start < p->a.cols.length; start += round) {
        int64_t end = min64(start + round, p->a.cols.length);
        view a = view_cols(p->a, start, end);
        if (!s->a_in_place) {
            view staged = in_pieces(s, p->c.cols.over, p->c.rows, end - start, s->a_buffer);
            view_copy(s->c, a, staged);
            a = staged;
        }
        view_copy(s->c, view_rows(p->b, start, end),
                  in_pieces(s, p->c.rows.over, p->c.cols, end - start, s->b_buffers[0]));
        if (p->c.rows.me >= 0)
            run_stages(s, a, start == 0 ? p->beta : 1);
    }
}

void dlai_product_fox(call *c, const product *p) {
    RELEASE_ON_RETURN(c);
    int64_t pieces = round_up(ceil_div(p->a.cols.length, dlai_tuning.product_panel), p->c.rows.procs);
    int64_t width = ceil_div(p->a.cols.length, pieces);
    fox s = {c, *p, width, .a_in_place = dlai_spread_stays_in_rows(p->a, p->c, width)};
    view a = p->a;
    if (!s.a_in_place) {
        a = in_pieces(&s, p->c.cols.over, p->c.rows, width * p->c.rows.procs, (block){0});
        s.a_buffer = block_scratch(c, a.type, axis_count(a.rows), axis_count(a.cols));
    }
    for (int i = 0; i < 2; i++) {
        dlai_spread_plan(c, &s.a_pieces[i], a, p->c, width);
        s.b_buffers[i] = block_scratch(c, a.type, width, axis_count(p->c.cols));
    }
    if (call_runs(c))
        run(&s);
}
