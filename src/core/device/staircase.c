/* Work on one side of a diagonal, by strips of columns. Tiles that the diagonal crosses go through a stage,
 * from or to which only the staircase's entries are copied. */
#include "core/block/entries.h"
#include "core/device/blas.h"
#include "core/settings.h"

/* `whole` is the block that the staircase lies in. */
typedef struct stairs {
    staircase s;
    edge_rule edge;
    dla_scalar alpha, beta;
    block whole, first, second;
    void (*visit)(const struct stairs *w, rectangle r, bool is_crossed);
} stairs;

static void walk(const stairs *w) {
    staircase interior = {region_interior(w->s.r), w->s.rows, w->s.cols};
    bool lower = w->s.r.kind == REGION_LOWER;
    int64_t order = min64(TILE_ORDER, (int64_t)sqrt((double)dlai_stage_entries(w->whole.type)));
    for (int64_t j = 0; j < w->whole.cols; j += order) {
        span cols = {j, min64(w->whole.cols, j + order)};
        span some = staircase_rows(&w->s, lower ? cols.start : cols.end - 1);
        span all = staircase_rows(&interior, lower ? cols.end - 1 : cols.start);
        span crossed = lower ? (span){some.start, all.start} : (span){all.end, some.end};
        if (span_length(all) > 0)
            w->visit(w, (rectangle){all, cols}, false);
        for (int64_t i = crossed.start; i < crossed.end; i += order)
            w->visit(w, (rectangle){{i, min64(crossed.end, i + order)}, cols}, true);
    }
}

/* Where the staircase begins or ends, in a column of a tile. */
static int64_t edge_in(const staircase *s, rectangle r, int64_t col) {
    span rows = staircase_rows(s, r.cols.start + col);
    int64_t edge = s->r.kind == REGION_LOWER ? rows.start : rows.end;
    return max64(0, min64(edge, r.rows.end) - r.rows.start);
}

/* Between two tiles on the device that are stored the same way round. Columns whose edges stay level are a
 * rectangle, and those that go down by one each add a triangle. */
static void copy_within(staircase s, rectangle r, block from, block to) {
    if (to.transposed) {
        copy_within(staircase_transpose(s), (rectangle){r.cols, r.rows}, block_transpose(from),
                    block_transpose(to));
        return;
    }
    bool lower = s.r.kind == REGION_LOWER;
    for (int64_t j = 0, width; j < to.cols; j += width) {
        int64_t edge = edge_in(&s, r, j), top = edge - !lower;
        bool slopes = j + 1 < to.cols && edge_in(&s, r, j + 1) == edge + 1 && top >= 0;
        int64_t most = slopes ? min64(to.cols - j, to.rows - top) : to.cols - j;
        for (width = 1; width < most && edge_in(&s, r, j + width) == edge + slopes * width;)
            width++;
        span cols = {j, j + width}, corner = slopes ? (span){top, top + width} : (span){edge, edge};
        rectangle rest = {lower ? (span){corner.end, to.rows} : (span){0, corner.start}, cols};
        if (span_length(rest.rows) > 0)
            DEVICE(copy, COMPUTING, block_within(from, rest), block_within(to, rest));
        if (slopes)
            DEVICE(copy_triangle, lower, block_within(from, (rectangle){corner, cols}),
                   dlai_stage_like(STAGE_TRIANGLE, to).data, block_within(to, (rectangle){corner, cols}));
    }
}

/* Adds beta times the target to the tile, and stores that within the staircase. */
static void store_tile(const stairs *w, rectangle r, block tile) {
    launch l = {0};
    block target = dlai_launch_take(&l, STAGE_C, block_within(w->whole, r), TO_UPDATE);
    if (w->beta != 0)
        DEVICE(add, w->beta, block_stored(target), 1, block_stored(tile), block_stored(tile));
    copy_within(w->s, r, tile, target);
    dlai_launch_end(&l);
}

static void add_part(const stairs *w, rectangle r, bool is_crossed) {
    block target = block_within(w->whole, r), tile = dlai_stage_like(STAGE_TILE, target);
    dlai_add_on_device(w->alpha, block_within(w->first, r), is_crossed ? 0 : w->beta,
                       is_crossed ? tile : target);
    if (is_crossed)
        store_tile(w, r, tile);
}

bool dlai_device_add_staircase(staircase s, dla_scalar alpha, block from, dla_scalar beta, block to) {
    if (s.r.kind == REGION_ALL)
        return dlai_device_add(alpha, from, beta, to);
    if (!dlai_adds_on_device(alpha, from, beta, to))
        return false;
    walk(&(stairs){s, EDGE_AS_STORED, alpha, beta, to, from, .visit = add_part});
    return true;
}

static void update_part(const stairs *w, rectangle r, bool is_crossed) {
    block target = block_within(w->whole, r), tile = dlai_stage_like(STAGE_TILE, target);
    dlai_multiply_on_device(w->alpha, block_rows(w->first, r.rows.start, r.rows.end),
                            block_cols(w->second, r.cols.start, r.cols.end), !is_crossed,
                            is_crossed ? tile : target);
    if (is_crossed)
        store_tile(w, r, tile);
}

bool dlai_device_update_staircase(staircase s, dla_scalar alpha, block a, block b, block c) {
    dlai_block_prefetch(a);
    dlai_block_prefetch(b);
    if (works_on_device() && a.cols > 0 && alpha != 0)
        walk(&(stairs){s, EDGE_AS_STORED, alpha, 1, c, a, b, update_part});
    return works_on_device();
}

/* The tile's row in which a column meets the bounding diagonal, or -1. */
static int64_t diagonal_row(const staircase *s, rectangle r, int64_t col) {
    int64_t row = axis_global(s->cols, r.cols.start + col) + s->r.shift;
    if (row < 0 || row >= s->rows.length || !axis_owns(s->rows, row))
        return -1;
    row = axis_local(s->rows, row);
    return row >= r.rows.start && row < r.rows.end ? row - r.rows.start : -1;
}

static void apply_edge_rule(const stairs *w, rectangle r, block tile) {
    dla_scalar room[TILE_ORDER];
    for (int64_t j = 0, count; j < tile.cols; j += count) {
        int64_t row = diagonal_row(&w->s, r, j);
        for (count = 1;
             row >= 0 && j + count < tile.cols && diagonal_row(&w->s, r, j + count) == row + count;)
            count++;
        if (row < 0)
            continue;
        block diagonal = block_stored(block_diagonal(block_part(tile, row, j, count, count)));
        block ones = block_packed(tile.type, room, 1, count);
        if (w->edge == EDGE_ONES) {
            dlai_block_fill(ones, 1);
            dlai_upload(COMPUTING, ones, diagonal);
        } else if (type_is_complex(tile.type)) {
            DEVICE(zero, block_rows(block_as_reals(diagonal), 1, 2));
        }
    }
}

static void multiply_part(const stairs *w, rectangle r, bool is_crossed) {
    block part = block_within(w->whole, r), tile = dlai_stage_like(STAGE_TILE, part);
    if (is_crossed) {
        launch l = {0};
        DEVICE(zero, block_stored(tile));
        copy_within(w->s, r, dlai_launch_take(&l, STAGE_A, part, TO_READ), tile);
        dlai_launch_end(&l);
    }
    if (is_crossed && w->edge != EDGE_AS_STORED)
        apply_edge_rule(w, r, tile);
    dlai_multiply_on_device(w->alpha, is_crossed ? tile : part,
                            block_rows(w->first, r.cols.start, r.cols.end), 1,
                            block_rows(w->second, r.rows.start, r.rows.end));
}

bool dlai_device_multiply_staircase(staircase s, edge_rule edge, dla_scalar alpha, block a, block b,
                                    block c) {
    if (works_on_device() && c.cols > 0 && alpha != 0)
        walk(&(stairs){s, edge, alpha, 1, a, b, c, multiply_part});
    return works_on_device();
}
