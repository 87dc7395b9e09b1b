#include "ops/schur/windows.h"

#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include <string.h>

/* So many windows' columns are exchanged at once, and so many rows are multiplied in place at once. */
enum { SLOTS = 2, STRIP = 192 };

/* The vectors may be so many rounds behind. */
enum { LAG = 3 };

/* The kernels go along rows too, so columns must not be a power of two apart. */
static int64_t window_ld(int64_t order) {
    return round_up(order + 4, 8) - 4;
}

static int64_t matrices_of(const schur_form *f) {
    return 1 + has_b(f);
}

/* Q and any Z, the eigenvalues, and the kernel's result. */
static int64_t message_entries(const schur_form *f, int64_t order) {
    int64_t records = (order + 1) * (int64_t)sizeof(eigenvalue) / type_size(f->a.type);
    return matrices_of(f) * window_ld(order) * order + records;
}

static int64_t usual_order(const schur_form *f) {
    return 2 * f->a.rows.block + 1;
}

windows dlai_windows_plan(schur_form *f, int64_t order) {
    call *c = f->c;
    view a = f->a;
    int64_t most = min64(grid_positions(a.grid), 2 * windows_to_fill(a.grid)),
            runs = order / a.rows.block + 2;
    int64_t longest =
        max64(a.rows.procs > 1 ? axis_count(a.cols) : 0, a.cols.procs > 1 ? axis_count(a.rows) : 0);
    windows all = {f,
                   {0, f->n},
                   .full_from = -1,
                   .most = most,
                   .in_ring = f->z.grid && most > 1 ? LAG * most : most,
                   .result = INT64_MAX};
    all.work = block_scratch(c, a.type, window_work(order), 1);
    all.ring = dlai_call_scratch(c, all.in_ring, sizeof *all.ring);
    all.messages = block_scratch(c, a.type, message_entries(f, min64(order, usual_order(f))), all.in_ring);
    all.large = block_scratch(c, a.type, message_entries(f, order), order > usual_order(f));
    all.matrices = block_scratch(c, a.type, window_ld(order), matrices_of(f) * order + 1);
    all.exchanged = block_scratch(c, a.type, max64(longest, STRIP) * order, most > 1 ? SLOTS : 1);
    all.requests = dlai_call_scratch(c, SLOTS * runs * runs, sizeof *all.requests);
    dlai_transfer_prepare(c, a.type, a.type);
    return all;
}

static window *window_at(const windows *all, int64_t i) {
    return &all->ring[i % all->in_ring];
}

typedef struct message {
    block whole, q, z;
    eigenvalue *values;
    int64_t *result;
} message;

static block take_square(block *room, int64_t order) {
    return block_rows(block_take(room, window_ld(order), order), 0, order);
}

static message message_of(const windows *all, int64_t i) {
    int64_t order = span_length(window_at(all, i)->rows);
    block room = order > usual_order(all->f) ? all->large : column_at(all->messages, i % all->in_ring);
    room = block_rows(room, 0, message_entries(all->f, order));
    message m = {room, .q = take_square(&room, order)};
    m.z = has_b(all->f) ? take_square(&room, order) : m.q;
    m.values = records_in(room);
    m.result = (int64_t *)(m.values + order);
    return m;
}

/* The processes take windows in turn, along diagonals of the grid. */
static void leader_of(const windows *all, int64_t i, int *row, int *col) {
    const int *procs = all->f->a.grid->procs;
    *col = (int)(i % procs[OVER_COLS]);
    *row = (int)((i / procs[OVER_COLS] + *col) % procs[OVER_ROWS]);
}

/* A's or B's part in a window, and its copy on the leader. */
static view part_of(const windows *all, int64_t i, bool of_b) {
    span rows = window_at(all, i)->rows;
    bool is_column = !of_b && all->full_from >= 0;
    return view_spans(of_b ? all->f->b : all->f->a, rows,
                      is_column ? (span){all->full_from, all->full_from + 1} : rows);
}

static view copy_of(const windows *all, int64_t i, bool of_b) {
    view part = part_of(all, i, of_b);
    int row, col;
    leader_of(all, i, &row, &col);
    view copy = view_packed(part, grid_axis_at(part.grid, OVER_ROWS, part.rows.length, row),
                            grid_axis_at(part.grid, OVER_COLS, part.cols.length, col),
                            column_at(all->matrices, of_b ? all->matrices.cols / 2 : 0));
    copy.ld = window_ld(part.rows.length);
    return copy;
}

static void set_identity(block u) {
    dlai_block_fill(u, 0);
    dlai_block_fill(block_diagonal(u), 1);
}

static void work_on(const windows *all, int64_t i) {
    const window *w = window_at(all, i);
    message m = message_of(all, i);
    local_pencil p = {view_local(copy_of(all, i, false)), .q = m.q, .z = m.z};
    memset(records_in(m.whole), 0, (size_t)block_bytes(m.whole));
    set_identity(m.q);
    if (has_b(all->f)) {
        p.b = view_local(copy_of(all, i, true));
        set_identity(m.z);
    }
    memcpy(m.values, all->f->values + w->rows.start, (size_t)m.q.rows * sizeof *m.values);
    *m.result = w->kernel(all, w, p, m.values);
}

/* A chase or a reordering leaves zeros in two corners of its transformation. These are squares of them. */
typedef struct transformation {
    block u;
    int64_t top_right, bottom_left;
} transformation;

static int64_t zero_corner(block u, bool top) {
    for (int64_t k = u.rows / 16 * 4; k >= min64(16, dlai_tuning.schur_block / 4 + 1); k -= 4)
        if (dlai_block_largest_part(block_part(u, top ? 0 : u.rows - k, top ? u.rows - k : 0, k, k)) == 0)
            return k;
    return 0;
}

static transformation transformation_of(block u) {
    return (transformation){u, zero_corner(u, true), zero_corner(u, false)};
}

/* result = old u(:, cols). The cuts are between u's rows, so that the BLAS packs `old` only once. */
static void multiply(block old, transformation t, span cols, block result) {
    int64_t m = t.u.rows, top = cols.end > m - t.top_right ? t.top_right : 0,
            bottom = cols.start < t.bottom_left ? t.bottom_left : 0;
    span rows[] = {{top, m - bottom}, {0, top}, {m - bottom, m}};
    span reach[] = {cols, {cols.start, m - top}, {bottom, cols.end}};
    for (int i = 0; i < 3; i++)
        if (span_length(rows[i]) > 0 && reach[i].start < reach[i].end)
            dlai_block_gemm(
                1, block_cols(old, rows[i].start, rows[i].end),
                block_cols(block_rows(t.u, rows[i].start, rows[i].end), reach[i].start, reach[i].end), i > 0,
                block_cols(result, reach[i].start - cols.start, reach[i].end - cols.start));
}

/* target = target u, for a target whose rows are whole on their processes. */
static void multiply_in_place(block target, block u, block room) {
    transformation t = transformation_of(u);
    for (int64_t start = 0; start < target.rows; start += STRIP) {
        block strip = block_rows(target, start, min64(target.rows, start + STRIP));
        block old = strip.transposed ? block_transpose(block_reshape(room, strip.cols, strip.rows))
                                     : block_reshape(room, strip.rows, strip.cols);
        block_copy(strip, old);
        multiply(old, t, (span){0, u.cols}, strip);
    }
}

/* A window's columns, of which several processes hold some. */
typedef struct exchange {
    view target;
    block u, old;
} exchange;

/* Each run of columns goes from its owner to the others that hold any. Returns the next free request. */
static request *start_exchange(const exchange *x, request *next) {
    axis cols = x->target.cols;
    int64_t holders = min64(cols.procs, ceil_div(cols.length + cols.offset % cols.block, cols.block));
    for (span run = {0}; run.end < cols.length;) {
        run = (span){run.end, axis_run_end(cols, run.end)};
        block columns = block_cols(x->old, run.start, run.end);
        if (!axis_owns(cols, run.start)) {
            *next++ = receive_start(col_peers(x->target), axis_owner(cols, run.start), CHANNEL_ROWS, columns);
            continue;
        }
        block_copy(view_local(view_cols(x->target, run.start, run.end)), columns);
        for (int i = 0; i < holders; i++) {
            int peer = (axis_owner(cols, 0) + i) % cols.procs;
            if (peer != cols.me)
                *next++ = send_start(col_peers(x->target), peer, CHANNEL_ROWS, columns);
        }
    }
    return next;
}

static void finish_exchanges(const exchange *started, int count, request *first, const request *end) {
    for (; first < end; first++)
        dlai_comm_wait(first);
    for (const exchange *x = started; x < started + count; x++) {
        axis cols = x->target.cols;
        transformation t = transformation_of(x->u);
        for (span run = axis_next_run(cols, 0); run.start < run.end; run = axis_next_run(cols, run.end))
            multiply(x->old, t, run, view_local(view_cols(x->target, run.start, run.end)));
    }
}

/* What a window's Q acts on, transposed, or what its Z does. */
static view beside(const windows *all, int64_t i, bool of_b, bool by_q) {
    view m = of_b ? all->f->b : all->f->a;
    span rows = window_at(all, i)->rows;
    bool full = !of_b && all->full_from >= 0;
    if (by_q)
        return view_transpose(
            view_spans(m, rows, (span){full ? all->full_from + 1 : rows.end, all->kept.end}));
    return view_spans(m, (span){all->kept.start, full ? all->kept.end : rows.start}, rows);
}

/* Every process takes the windows in one order, so the first that is unfinished is always under way. */
static void update_side(const windows *all, bool by_q) {
    exchange started[SLOTS];
    int count = 0;
    request *next = all->requests;
    for (int64_t k = all->round.start * matrices_of(all->f); k < all->round.end * matrices_of(all->f); k++) {
        int64_t i = k / matrices_of(all->f);
        view target = beside(all, i, k % matrices_of(all->f), by_q);
        block mine = view_local(target), room = column_at(all->exchanged, count);
        block u = by_q ? block_conjugate(message_of(all, i).q) : message_of(all, i).z;
        if (block_is_empty(mine))
            continue;
        if (mine.cols == u.cols) {
            multiply_in_place(mine, u, room);
            continue;
        }
        started[count] = (exchange){target, u, block_reshape(room, mine.rows, u.cols)};
        next = start_exchange(&started[count++], next);
        if (count == SLOTS) {
            finish_exchanges(started, count, all->requests, next);
            count = 0;
            next = all->requests;
        }
    }
    finish_exchanges(started, count, all->requests, next);
}

/* With the windows before `end`. */
static void update_vectors(windows *all, int64_t end) {
    view vectors[] = {all->f->q, all->f->z};
    for (; all->applied < end; all->applied++) {
        span cols = window_at(all, all->applied)->rows;
        message m = message_of(all, all->applied);
        for (int right = 0; right < 2; right++)
            if (vectors[right].grid)
                multiply_in_place(view_local(view_cols(vectors[right], cols.start, cols.end)),
                                  right ? m.z : m.q, all->exchanged);
    }
}

/* How many windows' updates of the vectors take as long as this round's kernels. Those take about as long as
 * an update of so many times their order in rows. */
static int64_t updates_meanwhile(const windows *all) {
    enum { CHASE = 3, OTHER = 40 };
    const window *w = window_at(all, all->round.start);
    int64_t rows = all->f->z.grid ? axis_count(all->f->z.rows) : 0;
    return (w->bulges.count > 0 ? CHASE : OTHER) * span_length(w->rows) / (rows + 1);
}

static void run_round(windows *all) {
    schur_form *f = all->f;
    for (int64_t i = all->round.start; i < all->round.end; i++)
        for (int of_b = 0; of_b <= has_b(f); of_b++)
            view_copy(f->c, part_of(all, i, of_b), copy_of(all, i, of_b));
    bool leads = false;
    for (int64_t i = all->round.start; i < all->round.end; i++) {
        if (!block_is_empty(view_local(copy_of(all, i, false)))) {
            work_on(all, i);
            leads = true;
        }
    }
    if (!leads && span_length(all->round) > 0)
        update_vectors(all, min64(all->round.start, all->applied + updates_meanwhile(all)));
    for (int64_t i = all->round.start; i < all->round.end; i++) {
        message m = message_of(all, i);
        replicate(f->c->comm, view_owner(copy_of(all, i, false), 0, 0), m.whole);
        memcpy(f->values + window_at(all, i)->rows.start, m.values, (size_t)m.q.rows * sizeof *m.values);
        all->result = min64(all->result, *m.result);
        for (int of_b = 0; of_b <= has_b(f); of_b++)
            view_copy(f->c, copy_of(all, i, of_b), part_of(all, i, of_b));
    }
    update_side(all, true);
    update_side(all, false);
    all->round.start = all->round.end;
}

void dlai_round_add(windows *all, window w) {
    update_vectors(all, all->round.end + 1 - all->in_ring);
    if (span_length(w.rows) > usual_order(all->f)) {
        update_vectors(all, all->after_large);
        all->after_large = all->round.end + 1;
    }
    *window_at(all, all->round.end++) = w;
    if (span_length(all->round) == all->most)
        run_round(all);
}

int64_t dlai_round_finish(windows *all) {
    run_round(all);
    int64_t result = all->result;
    all->result = INT64_MAX;
    return result;
}

void dlai_windows_end(windows *all) {
    update_vectors(all, all->round.end);
}
