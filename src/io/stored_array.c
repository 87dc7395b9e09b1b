#include "io/stored_array.h"

#include "core/progress.h"
#include "dist/move/transfer.h"
#include <inttypes.h>
#include <zlib.h>

enum { TILES_PER_SLICE = 4 };

typedef struct pass {
    stored_array *s;
    array_action action;
    file *file;
    int64_t offset;
} pass;

stored_array dlai_array_prepare(call *c, view a, encoding e) {
    int64_t most = TILES_PER_SLICE * dlai_tuning.tile_elements;
    int64_t rows = max64(1, min64(a.rows.length, most));
    int64_t cols = max64(1, min64(most / rows, a.cols.length));
    stored_array s = {c, a, e, .slice = block_scratch(c, a.type, rows, cols)};
    encoding own = little_endian(a.type);
    s.encoded = e.kind == own.kind && e.bytes == own.bytes ? s.slice.data
                                                           : dlai_call_scratch(c, rows * cols, e.bytes);
    s.holdings = dlai_call_scratch(c, c->comm.size, sizeof *s.holdings);
    dlai_transfer_prepare(c, a.type, a.type);
    return s;
}

void dlai_array_restrict(stored_array *s, dla_triangle only) {
    s->only = only;
    s->encoded = dlai_call_scratch(s->c, s->slice.rows * s->slice.cols, s->encoding.bytes);
}

/* Whether the slices start as the matrix's present entries. */
static bool starts_from_matrix(const pass *p) {
    return p->action == ARRAY_WRITE || (p->action == ARRAY_READ && p->s->only);
}

static bool is_spared(const stored_array *s, int64_t index) {
    int64_t below = s->only ? index % s->a.rows.length - index / s->a.rows.length : 0;
    return s->only == DLA_LOWER ? below < 0 : below > 0;
}

/* `first` counts entries from the array's start. */
static void decode(const pass *p, int64_t first, int64_t count) {
    const stored_array *s = p->s;
    block decoded = block_packed(s->a.type, s->slice.data, count, 1);
    for (int64_t i = 0; i < count && call_ok(s->c); i++) {
        if (is_spared(s, first + i))
            continue;
        dla_scalar value = dlai_decode(s->encoding, s->encoded + i * s->encoding.bytes);
        const char *unfit = dlai_unfit_for(decoded.type, value);
        if (unfit) {
            int64_t place[2] = {(first + i) % s->a.rows.length,
                                s->first_col + (first + i) / s->a.rows.length};
            int64_t row = place[s->a.transposed];
            int64_t col = place[!s->a.transposed];
            dlai_fail_at(&s->c->failure, DLA_ERR_RANGE, row, col,
                         "%s: entry (%" PRI_INDEX ", %" PRI_INDEX ") %s %s", p->file->name, row, col, unfit,
                         type_name(decoded.type));
        } else {
            dlai_block_set(decoded, i, 0, value);
        }
    }
}

/* A CRC is linear, so the whole one is the exclusive or of the slices', each carried to the array's end. */
static void add_to_checksum(stored_array *s, int64_t first, int64_t count) {
    int64_t following = s->a.rows.length * s->a.cols.length - first - count;
    uLong own = crc32_z(0, (const Bytef *)s->encoded, (size_t)(count * s->encoding.bytes));
    s->checksum ^= (uint32_t)crc32_combine(own, 0, following * s->encoding.bytes);
}

static void combine_checksums(stored_array *s) {
    int32_t ones[32];
    for (int bit = 0; bit < 32; bit++)
        ones[bit] = (int32_t)(s->checksum >> bit & 1);
    dlai_comm_allreduce(s->c->comm, REDUCE_SUM, DLA_I32, ones, 32);
    s->checksum = 0;
    for (int bit = 0; bit < 32; bit++)
        s->checksum |= (uint32_t)(ones[bit] & 1) << bit;
}

/* Between the file and the slice's memory, for `count` entries from (row, col) on. */
static void move_slice(const pass *p, int64_t row, int64_t col, int64_t count) {
    stored_array *s = p->s;
    int64_t first = row + col * s->a.rows.length;
    int64_t offset = p->offset + first * s->encoding.bytes;
    if (p->action == ARRAY_WRITE) {
        dlai_reorder_bytes(s->encoding, s->encoded, count);
        dlai_file_write(p->file, offset, s->encoded, count * s->encoding.bytes);
    } else if (!dlai_file_read(p->file, offset, s->encoded, count * s->encoding.bytes)) {
        return;
    }
    if (s->checksummed)
        add_to_checksum(s, first, count);
    if (p->action == ARRAY_READ) {
        dlai_reorder_bytes(s->encoding, s->encoded, count);
        if (s->encoded != s->slice.data)
            decode(p, first, count);
    }
    if (s->task)
        dlai_progress(s->task, (double)first / (double)(s->a.rows.length * s->a.cols.length));
}

static void move_own_columns(const pass *p, span cols) {
    const stored_array *s = p->s;
    for (int64_t row = 0; row < s->a.rows.length && call_ok(s->c); row += s->slice.rows) {
        span rows = {row, min64(s->a.rows.length, row + s->slice.rows)};
        block mine = view_local(view_spans(s->a, rows, cols));
        block slice = block_packed(mine.type, s->slice.data, mine.rows, mine.cols);
        if (starts_from_matrix(p))
            block_copy(mine, slice);
        move_slice(p, row, cols.start, slice.rows * slice.cols);
        if (p->action == ARRAY_READ && call_ok(s->c))
            block_copy(slice, mine);
    }
}

static void run_apart(const pass *p) {
    const stored_array *s = p->s;
    for (span run = {0}; (run = axis_next_run(s->a.cols, run.end)).start < s->a.cols.length;) {
        run.end = min64(run.end, run.start + s->slice.cols);
        move_own_columns(p, run);
    }
}

/* The part as slices, one on each rank: whole columns, or stretches of a single one. */
static view deal(const stored_array *s, view part, int rank) {
    axis rows = {part.rows.length, 1, 0, 1, 0, OVER_NOTHING};
    axis cols = {part.cols.length, 1, 0, 1, 0, OVER_NOTHING};
    bool tall = s->slice.rows < s->a.rows.length;
    *(tall ? &rows : &cols) = (axis){tall ? rows.length : cols.length,
                                     tall ? s->slice.rows : s->slice.cols,
                                     0,
                                     s->c->comm.size,
                                     rank,
                                     OVER_NOTHING};
    return (view){part.type, NULL, rows, cols, s->slice.data, .ld = max64(1, axis_count(rows))};
}

/* The engine wants a listed end's holdings in the order of the target's storage. */
static endpoint list_slices(const stored_array *s, view part, bool transposed) {
    endpoint slices = {.kind = ENDPOINT_LISTED, .holdings = s->holdings};
    for (int rank = 0; rank < s->c->comm.size; rank++) {
        view v = view_op(transposed ? DLA_TRANS : DLA_NO_TRANS, deal(s, part, rank));
        s->holdings[rank] = (holding){v.type, v.transposed, v.rows, v.cols};
        if (rank == s->c->comm.rank)
            slices.mine = v;
    }
    return slices;
}

static void run_round(const pass *p, span rows, span cols) {
    const stored_array *s = p->s;
    view part = view_spans(s->a, rows, cols);
    view mine = deal(s, part, s->c->comm.rank);
    int64_t count = axis_count(mine.rows) * axis_count(mine.cols);
    if (starts_from_matrix(p))
        dlai_transfer(s->c, 1, endpoint_on_grid(part), 0, list_slices(s, part, false));
    if (count > 0)
        move_slice(p, rows.start + axis_global(mine.rows, 0), cols.start + axis_global(mine.cols, 0), count);
    if (dlai_call_agree(s->c) && p->action == ARRAY_READ)
        dlai_transfer(s->c, 1, list_slices(s, part, part.transposed), 0,
                      endpoint_on_grid(part.transposed ? view_transpose(part) : part));
}

static void run_together(const pass *p) {
    const stored_array *s = p->s;
    int64_t m = s->a.rows.length;
    int64_t n = s->a.cols.length;
    int slices = p->file->alone ? 1 : s->c->comm.size;
    int64_t height = s->slice.rows * slices;
    int64_t width = s->slice.rows < m ? 1 : s->slice.cols * slices;
    for (int64_t col = 0; col < n && !s->c->agreed; col += width)
        for (int64_t row = 0; row < m && !s->c->agreed; row += height)
            run_round(p, (span){row, min64(m, row + height)}, (span){col, min64(n, col + width)});
}

/* Short runs of columns would make for many small transfers. */
static bool holds_long_runs(view a) {
    return a.rows.procs == 1 &&
           (a.cols.procs == 1 || a.cols.block * a.rows.length >= dlai_tuning.tile_elements / TILES_PER_SLICE);
}

bool dlai_array_run(stored_array *s, array_action action, file *f, int64_t offset) {
    s->checksum = 0;
    bool all_have_file = !f->alone || s->c->comm.size == 1;
    if (!view_is_empty(s->a))
        (all_have_file && holds_long_runs(s->a) ? run_apart : run_together)(&(pass){s, action, f, offset});
    if (dlai_call_agree(s->c) && s->checksummed)
        combine_checksums(s);
    return call_ok(s->c);
}
