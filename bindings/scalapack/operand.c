#include "operand.h"

#include <sys/param.h>

enum { REPLICATED = -1 };

int held_before(axis x, int end) {
    if (x.procs == 1)
        return end;
    int64_t distance = (x.me - x.source + x.procs) % x.procs;
    int64_t head = MIN(end, x.first_block);
    int64_t cycle = (int64_t)x.block * x.procs;
    int64_t into_last = (end - head) % cycle - (distance + x.procs - 1) % x.procs * x.block;
    return (int)((distance == 0 ? head : 0) + (end - head) / cycle * x.block +
                 MAX(0, MIN(into_last, x.block)));
}

operand operand_describe(submatrix given, int rows, int cols) {
    const int *d = given.descriptor;
    const int *rest = d + (d[0] == DENSE_WITH_FIRST_BLOCKS ? 6 : 4);
    place p = place_in(d[1]);
    return (operand){
        .data = given.data,
        .context = d[1],
        .ld = rest[4],
        .axes = {{d[2], d[4], rest[0], rest[2], p.procs[ROWS], p.me[ROWS], MAX(0, *given.row) - 1, rows},
                 {d[3], d[5], rest[1], rest[3], p.procs[COLS], p.me[COLS], MAX(0, *given.col) - 1, cols}},
        .has_known_kind = d[0] == DENSE || d[0] == DENSE_WITH_FIRST_BLOCKS};
}

static bool has_odd_first_block(axis x) {
    return x.procs > 1 && x.first_block != x.block;
}

static bool axis_has_layout(axis x) {
    bool legal = x.me >= 0 && x.count > 0 && x.start >= 0 && x.first_block > 0 && x.block > 0 &&
                 x.source >= (x.procs == 1 ? REPLICATED : 0) && x.source < x.procs;
    return legal && !(has_odd_first_block(x) && x.start < x.first_block && x.count > x.first_block - x.start);
}

bool operand_has_layout(const operand *a) {
    return a->has_known_kind && axis_has_layout(a->axes[ROWS]) && axis_has_layout(a->axes[COLS]);
}

bool operand_starts_a_block(const operand *a) {
    axis rows = a->axes[ROWS], cols = a->axes[COLS];
    return operand_has_layout(a) && rows.start % rows.block == 0 && cols.start % cols.block == 0;
}

bool operand_is_in_bounds(const operand *a) {
    axis rows = a->axes[ROWS], cols = a->axes[COLS];
    return (int64_t)rows.start + rows.count <= rows.length &&
           (int64_t)cols.start + cols.count <= cols.length && a->ld > 0 &&
           (a->ld >= held_before(rows, rows.length) || held_before(cols, cols.length) == 0);
}

/* The indices of a plain block-cyclic axis that begins at index `origin`. */
typedef struct piece {
    int origin, block, source, local_origin;
} piece;

static piece piece_of(axis x) {
    if (!has_odd_first_block(x))
        return (piece){0, x.block, MAX(0, x.source), 0};
    if (x.start < x.first_block)
        return (piece){0, x.first_block, x.source, 0};
    return (piece){x.first_block, x.block, (x.source + 1) % x.procs, held_before(x, x.first_block)};
}

bool operands_are_alike(const operand *a, const operand *b) {
    bool alike = operand_has_layout(a) && operand_has_layout(b);
    for (int i = ROWS; alike && i <= COLS; i++) {
        axis x = a->axes[i], y = b->axes[i];
        piece p = piece_of(x), q = piece_of(y);
        int64_t apart = (x.start - p.origin + (int64_t)p.source * p.block) -
                        (y.start - q.origin + (int64_t)q.source * q.block);
        alike = x.procs == 1 || (p.block == q.block && apart % ((int64_t)p.block * x.procs) == 0);
    }
    return alike;
}

/* How many indices come before the last process's first one. */
static int64_t lead_in(axis x) {
    piece p = piece_of(x);
    return x.procs == 1 ? 0 : (x.procs - 1LL) * p.block - (x.start - p.origin) % p.block;
}

/* The corner that is farthest from the diagonal holds a part of each process's rows and columns. */
bool operand_covers_grid(const operand *a) {
    axis rows = a->axes[ROWS], cols = a->axes[COLS];
    if (a->triangular)
        return rows.count >
               (rows.procs - 1LL) * piece_of(rows).block + (cols.procs - 1LL) * piece_of(cols).block;
    return rows.count > lead_in(rows) && cols.count > lead_in(cols);
}

void operand_open(operand *a, dla_grid *grid, dla_type type) {
    axis r = a->axes[ROWS], c = a->axes[COLS];
    piece rows = piece_of(r), cols = piece_of(c);
    dla_layout layout = {rows.block, cols.block, rows.source, cols.source, .memory = DLA_MEMORY_HOST};
    int64_t height = r.start + r.count - rows.origin, width = c.start + c.count - cols.origin;
    int64_t local_rows = 0, local_cols = 0;
    dla_layout_local_size(grid, height, width, &layout, &local_rows, &local_cols);
    int64_t skipped = (rows.local_origin + (int64_t)cols.local_origin * a->ld) * dla_type_size(type);
    void *data = local_rows > 0 && local_cols > 0 ? (char *)a->data + skipped : NULL;
    dla_matrix *whole;
    if (dla_matrix_wrap(grid, type, height, width, &layout, data, data ? a->ld : MAX(1, local_rows),
                        &whole) != DLA_OK)
        return;
    dla_matrix_view(whole, r.start - rows.origin, c.start - cols.origin, r.count, c.count, &a->matrix);
    dla_matrix_destroy(whole);
}
