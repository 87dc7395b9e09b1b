#include "operand.h"

#include "failure.h"
#include <sys/param.h>

enum { DENSE = 1, DENSE_WITH_FIRST_BLOCKS = 2 };

int held_before(axis x, int end) {
    if (x.source == REPLICATED)
        return end;
    int64_t distance = (x.me - x.source + x.procs) % x.procs;
    int64_t head = MIN(end, x.first_block);
    int64_t cycle = (int64_t)x.block * x.procs;
    int64_t into_last = (end - head) % cycle - (distance + x.procs - 1) % x.procs * x.block;
    return (int)((distance == 0 ? head : 0) + (end - head) / cycle * x.block +
                 MAX(0, MIN(into_last, x.block)));
}

operand operand_describe(submatrix given, int rows, int cols, bool written) {
    const int *d = given.descriptor;
    const int *rest = d + (d[0] == DENSE_WITH_FIRST_BLOCKS ? 6 : 4);
    place p = place_in(d[1]);
    return (operand){
        .data = given.data,
        .context = d[1],
        .ld = rest[4],
        .axes = {{d[2], d[4], rest[0], rest[2], p.procs[ROWS], p.me[ROWS], *given.row - 1, rows},
                 {d[3], d[5], rest[1], rest[3], p.procs[COLS], p.me[COLS], *given.col - 1, cols}},
        .has_known_kind = d[0] == DENSE || d[0] == DENSE_WITH_FIRST_BLOCKS,
        .written = written};
}

static bool is_empty(const operand *a) {
    return a->axes[ROWS].count == 0 || a->axes[COLS].count == 0;
}

static bool axis_is_legal(axis x, bool empty) {
    return x.me >= 0 && x.count >= 0 && x.start >= 0 && x.length >= 0 && x.first_block > 0 && x.block > 0 &&
           x.source >= REPLICATED && x.source < x.procs && (empty || x.count <= x.length - x.start);
}

bool operand_is_legal(const operand *a) {
    axis rows = a->axes[ROWS], cols = a->axes[COLS];
    return a->has_known_kind && axis_is_legal(rows, is_empty(a)) && axis_is_legal(cols, is_empty(a)) &&
           a->ld > 0 &&
           (is_empty(a) || a->ld >= held_before(rows, rows.length) || held_before(cols, cols.length) == 0);
}

dla_matrix *view_of(dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    dla_matrix *view;
    require(dla_matrix_view(a, row, col, rows, cols, &view));
    return view;
}

/* The indices from `start` to `end` of a plain block-cyclic axis that begins at index `origin`. */
typedef struct piece {
    int origin, start, end, block, source, local_origin;
} piece;

static bool has_odd_first_block(axis x) {
    return x.procs > 1 && x.source != REPLICATED && x.first_block != x.block;
}

/* One replica is enough to read. */
static int piece_count(axis x, bool writing) {
    if (x.source == REPLICATED)
        return writing ? x.procs : 1;
    return has_odd_first_block(x) && x.start < x.first_block && x.start + x.count > x.first_block ? 2 : 1;
}

static piece piece_of(axis x, int index) {
    int end = x.start + x.count;
    if (x.source == REPLICATED)
        return (piece){0, x.start, end, end, index, 0};
    if (!has_odd_first_block(x))
        return (piece){0, x.start, end, x.block, x.source, 0};
    if (index == 0 && x.start < x.first_block)
        return (piece){0, x.start, MIN(end, x.first_block), x.first_block, x.source, 0};
    return (piece){x.first_block, MAX(x.start, x.first_block), end,
                   x.block,       (x.source + 1) % x.procs,    held_before(x, x.first_block)};
}

static dla_matrix *wrap(const operand *a, piece rows, piece cols) {
    dla_layout layout = {rows.block, cols.block, rows.source, cols.source, {0}};
    int64_t height = rows.end - rows.origin, width = cols.end - cols.origin, local_rows, local_cols;
    require(dla_layout_local_size(a->grid, height, width, &layout, &local_rows, &local_cols));
    int64_t skipped = (rows.local_origin + (int64_t)cols.local_origin * a->ld) * dla_type_size(a->type);
    void *data = local_rows > 0 && local_cols > 0 ? (char *)a->data + skipped : NULL;
    dla_matrix *whole;
    require(dla_matrix_wrap(a->grid, a->type, height, width, &layout, data, data ? a->ld : MAX(1, local_rows),
                            &whole));
    dla_matrix *part = view_of(whole, rows.start - rows.origin, cols.start - cols.origin,
                               rows.end - rows.start, cols.end - cols.start);
    dla_matrix_destroy(whole);
    return part;
}

static void copy_pieces(const operand *a, bool writing) {
    for (int i = 0; i < piece_count(a->axes[ROWS], writing); i++) {
        for (int j = 0; j < piece_count(a->axes[COLS], writing); j++) {
            piece rows = piece_of(a->axes[ROWS], i), cols = piece_of(a->axes[COLS], j);
            dla_matrix *theirs = wrap(a, rows, cols);
            dla_matrix *ours =
                view_of(a->matrix, rows.start - a->axes[ROWS].start, cols.start - a->axes[COLS].start,
                        rows.end - rows.start, cols.end - cols.start);
            require(writing ? dla_redistribute(ours, theirs) : dla_redistribute(theirs, ours));
            dla_matrix_destroy(theirs);
            dla_matrix_destroy(ours);
        }
    }
}

void operand_open(operand *a, dla_grid *grid, dla_type type) {
    axis rows = a->axes[ROWS], cols = a->axes[COLS];
    a->grid = grid;
    a->type = type;
    a->pieced = !is_empty(a) && (piece_count(rows, a->written) > 1 || piece_count(cols, a->written) > 1);
    if (a->pieced || is_empty(a))
        require(dla_matrix_create(grid, type, rows.count, cols.count, NULL, &a->matrix));
    else
        a->matrix = wrap(a, piece_of(rows, 0), piece_of(cols, 0));
    if (a->pieced)
        copy_pieces(a, false);
}

void operand_displace(operand *a) {
    a->displaced = a->matrix;
    require(dla_matrix_create_like(a->displaced, DLA_DEFAULT_TYPE, &a->matrix));
    require(dla_redistribute(a->displaced, a->matrix));
}

void operand_close(operand *a) {
    if (a->written && a->displaced)
        require(dla_redistribute(a->matrix, a->displaced));
    if (a->written && a->pieced)
        copy_pieces(a, true);
    dla_matrix_destroy(a->displaced);
    dla_matrix_destroy(a->matrix);
}
