#include "ops/access/windows.h"

#include <sched.h>

void dlai_guard(access_epoch *e, int owner, dla_lock_kind kind) {
    window words = e->immediate.words;
    uint64_t ticket = dlai_window_add(words, owner, GUARD, ticket_step(kind));
    while (!is_granted(kind, ticket, dlai_window_add(words, owner, GUARD + 1, 0))) {
        dlai_comm_probe(e->comm, e->comm.rank, CHANNEL_ROUTER); /* the holder may be waiting for this rank */
        sched_yield();
    }
    dlai_window_flush(e->immediate.entries);
}

void dlai_unguard(access_epoch *e, int owner, dla_lock_kind kind) {
    dlai_window_flush(e->immediate.entries);
    dlai_window_add(e->immediate.words, owner, GUARD + 1, ticket_step(kind));
}

typedef struct operation {
    access_epoch *e;
    bool getting;
    dla_combination how;
    bool shares_guard; /* that of the rank `guarded`, from one piece of a put to the next */
    int guarded;
} operation;

/* Starts the transfer of a piece, a column at a time unless the columns touch at both ends. */
static void start_in_window(const operation *op, const piece *p) {
    const immediate_state *s = &op->e->immediate;
    int64_t size = type_size(op->e->a.type);
    int64_t ld = s->placements[p->owner].ld;
    int64_t width = p->rows == ld && p->rows == p->ld ? p->cols : 1;
    int64_t bytes = p->rows * width * size;
    for (int64_t j = 0; j < p->cols; j += width) {
        int64_t offset = s->placements[p->owner].first_byte + (p->row + (p->col + j) * ld) * size;
        char *data = p->data + j * p->ld * size;
        if (op->getting)
            dlai_window_get(s->entries, p->owner, offset, data, bytes);
        else
            dlai_window_put(s->entries, p->owner, offset, data, bytes);
    }
}

static void run_in_memory(const operation *op, const piece *p) {
    block mine = op->e->backlog.mine;
    char *entries = own_entry(&op->e->backlog, p->row, p->col);
    if (op->getting)
        dlai_block_combine(mine.type, op->how, p->rows, p->cols, entries, mine.ld, p->data, p->ld);
    else
        dlai_block_combine(mine.type, op->how, p->rows, p->cols, p->data, p->ld, entries, mine.ld);
}

static bool combine_part(void *context, const piece *p) {
    const operation *op = context;
    access_epoch *e = op->e;
    piece copy = *p;
    if (op->how != DLA_COMBINE_REPLACE) {
        copy.data = e->immediate.staging.data;
        copy.ld = p->rows;
        start_in_window(&(operation){.e = e, .getting = true}, &copy);
        dlai_window_release_buffers(e->immediate.entries);
        dlai_block_combine(e->a.type, op->how, p->rows, p->cols, p->data, p->ld, copy.data, copy.ld);
    }
    start_in_window(&(operation){.e = e}, &copy);
    dlai_window_flush(e->immediate.entries);
    return true;
}

void dlai_windows_combine(access_epoch *e, dla_combination how, const piece *p) {
    operation op = {.e = e, .how = how};
    if (p->owner == e->comm.rank)
        run_in_memory(&op, p);
    else
        visit_parts(p, e->a.type, e->immediate.staging.rows, combine_part, &op);
}

static bool combine_under_guard(void *context, const piece *p) {
    const operation *op = context;
    dlai_guard(op->e, p->owner, DLA_LOCK_EXCLUSIVE);
    dlai_windows_combine(op->e, op->how, p);
    dlai_unguard(op->e, p->owner, DLA_LOCK_EXCLUSIVE);
    return true;
}

static void leave_guard(operation *op) {
    if (op->shares_guard)
        dlai_unguard(op->e, op->guarded, DLA_LOCK_SHARED);
    op->shares_guard = false;
}

static void share_guard(operation *op, int owner) {
    if (op->shares_guard && op->guarded == owner)
        return;
    leave_guard(op);
    dlai_guard(op->e, owner, DLA_LOCK_SHARED);
    op->shares_guard = true;
    op->guarded = owner;
}

static bool start_piece(void *context, const piece *p) {
    operation *op = context;
    const access_epoch *e = op->e;
    if (op->how != DLA_COMBINE_REPLACE) {
        visit_parts(p, e->a.type, e->immediate.staging.rows, combine_under_guard, context);
        return true;
    }
    if (!op->getting)
        share_guard(op, p->owner);
    if (p->owner == e->comm.rank)
        run_in_memory(op, p);
    else
        start_in_window(op, p);
    return true;
}

/* The rows of a patch that one process row holds are contiguous there, and scattered in the caller's array.
 */
typedef struct dealt_rows {
    operation *op;
    const patch *whole;
    axis rows;        /* as that process row sees it */
    int64_t to_array; /* from a local column to the array's */
} dealt_rows;

static void visit_runs(const dealt_rows *d, const piece *p, piece_visitor visit, void *context) {
    const patch *whole = d->whole;
    piece run = *p;
    for (run.ld = whole->ld; run.row < p->row + p->rows; run.row += run.rows) {
        int64_t row = axis_global(d->rows, run.row);
        run.rows = min64(axis_run_end(d->rows, row) - row, p->row + p->rows - run.row);
        run.data = whole->data +
                   (row - whole->rows.start + (p->col + d->to_array) * run.ld) * type_size(d->op->e->a.type);
        visit(context, &run);
    }
}

typedef struct bundle {
    const operation *op;
    piece packed;
} bundle;

static bool copy_run(void *context, const piece *run) {
    const bundle *b = context;
    dla_type type = b->op->e->a.type;
    char *packed = b->packed.data + (run->row - b->packed.row) * type_size(type);
    if (b->op->getting)
        dlai_block_combine(type, DLA_COMBINE_REPLACE, run->rows, run->cols, packed, b->packed.ld, run->data,
                           run->ld);
    else
        dlai_block_combine(type, DLA_COMBINE_REPLACE, run->rows, run->cols, run->data, run->ld, packed,
                           b->packed.ld);
    return true;
}

static bool move_bundle(void *context, const piece *p) {
    const dealt_rows *d = context;
    const access_epoch *e = d->op->e;
    if (p->owner == e->comm.rank && d->op->how == DLA_COMBINE_REPLACE) {
        visit_runs(d, p, start_piece, d->op);
        return true;
    }
    bundle b = {d->op,
                {p->owner, p->row, p->col, p->rows, p->cols, block_at(e->immediate.staging, 0, 1), p->rows}};
    if (!d->op->getting)
        visit_runs(d, p, copy_run, &b);
    start_piece(d->op, &b.packed);
    dlai_window_release_buffers(e->immediate.entries);
    if (d->op->getting)
        visit_runs(d, p, copy_run, &b);
    return true;
}

/* A transfer for each column and owner, instead of one for each block of the column. */
static void move_in_bundles(operation *op, const patch *whole) {
    view a = op->e->a;
    stretch across;
    for (int64_t j = 0; j < whole->cols.count; j += across.length) {
        across = next_stretch(&a.cols, &whole->cols, j);
        for (int process = 0; process < a.rows.procs; process++) {
            dealt_rows d = {op, whole, axis_on(a.rows, process), j - across.local};
            int64_t first = axis_local(d.rows, whole->rows.start);
            piece all = {grid_rank_at(a.grid, process, across.process),
                         first,
                         across.local,
                         axis_local(d.rows, whole->rows.start + whole->rows.count) - first,
                         across.length,
                         whole->data,
                         whole->ld};
            visit_parts(&all, a.type, op->e->immediate.staging.rows, move_bundle, &d);
        }
    }
}

static void run(operation *op, const patch *whole) {
    axis rows = op->e->a.rows;
    if (rows.procs > 1 && !whole->rows.list && whole->rows.count > 2 * rows.block * rows.procs)
        move_in_bundles(op, whole);
    else
        visit_pieces(&op->e->a, whole, start_piece, op);
    leave_guard(op);
    if (op->e->immediate.entries.open)
        dlai_window_release_buffers(op->e->immediate.entries);
}

void dlai_windows_update(access_epoch *e, dla_combination how, const patch *whole) {
    run(&(operation){.e = e, .how = how}, whole);
}

void dlai_windows_get(access_epoch *e, const patch *whole) {
    run(&(operation){.e = e, .getting = true}, whole);
}
