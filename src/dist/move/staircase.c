#include "dist/move/staircase.h"

#include "dist/handles/region.h"
#include "dist/move/broadcast.h"

/* sum += alpha left right, where `v` is the sum or the left factor. Spans here are of its local indices. */
typedef struct stairs {
    call *c;
    view v;
    region r;
    edge_rule edge;
    dla_scalar alpha;
    block left, right, sum;
    void (*rectangle)(const struct stairs *s, span rows, span cols);
    /* Crossed by the diagonal, and small unless a GPU does it. */
    void (*leaf)(const struct stairs *s, span rows, span cols);
} stairs;

static span within(span x, span limits) {
    int64_t start = min64(limits.end, max64(x.start, limits.start));
    return (span){start, max64(start, min64(x.end, limits.end))};
}

static block cut(block b, span rows, span cols) {
    return block_cols(block_rows(b, rows.start, rows.end), cols.start, cols.end);
}

/* Halving leaves nearly all of the work in large products. */
static void descend(const stairs *s, span rows, span cols) {
    if (rows.start == rows.end || cols.start == cols.end)
        return;
    bool lower = s->r.kind == REGION_LOWER;
    span some = within(region_local_rows(s->r, s->v, lower ? cols.start : cols.end - 1), rows);
    span all =
        within(region_local_rows(region_interior(s->r), s->v, lower ? cols.end - 1 : cols.start), some);
    if (all.start < all.end)
        s->rectangle(s, all, cols);
    rows = lower ? (span){some.start, all.start} : (span){all.end, some.end};
    int64_t width = span_length(cols);
    if (span_length(rows) > SMALL_STAIRCASE || width > SMALL_STAIRCASE) {
        int64_t middle = cols.start + (width > SMALL_STAIRCASE ? round_up(width / 2, 8) : width / 2);
        int64_t edge = axis_local(s->v.cols, axis_run_start(s->v.cols, axis_global(s->v.cols, middle)));
        middle = edge > cols.start && s->v.cols.block >= SMALL_STAIRCASE
                     ? edge
                     : middle; /* where the stairs have a step */
        descend(s, rows, (span){cols.start, middle});
        descend(s, rows, (span){middle, cols.end});
    } else if (rows.start < rows.end) {
        s->leaf(s, rows, cols);
    }
}

static void descend_all(const stairs *s) {
    span rows = {0, axis_count(s->v.rows)};
    span cols = {0, axis_count(s->v.cols)};
    if (s->r.kind == REGION_ALL)
        s->rectangle(s, rows, cols);
    else if (works_on_device() && rows.end > 0 && cols.end > 0)
        s->leaf(s, rows, cols);
    else
        descend(s, rows, cols);
}

/* Without gaps, an axis needs no divisions. */
static axis simplified(axis x) {
    return axis_count(x) == x.length ? (axis){x.length, x.length, 0, 1, 0, x.over} : x;
}

/* The part of the staircase that local spans cover. */
static staircase leaf_of(const stairs *s, span rows, span cols) {
    rows = (span){axis_global(s->v.rows, rows.start), axis_global(s->v.rows, rows.end - 1) + 1};
    cols = (span){axis_global(s->v.cols, cols.start), axis_global(s->v.cols, cols.end - 1) + 1};
    view part = view_spans(s->v, rows, cols);
    return (staircase){region_from(s->r, rows.start, cols.start), simplified(part.rows),
                       simplified(part.cols)};
}

static void update_rectangle(const stairs *s, span rows, span cols) {
    dlai_gemm_polling(s->c, s->alpha, block_rows(s->left, rows.start, rows.end),
                      block_cols(s->right, cols.start, cols.end), 1, cut(s->sum, rows, cols));
}

static void update_leaf(const stairs *s, span rows, span cols) {
    dlai_block_update_staircase(leaf_of(s, rows, cols), s->alpha, block_rows(s->left, rows.start, rows.end),
                                block_cols(s->right, cols.start, cols.end), cut(s->sum, rows, cols));
}

void dlai_update_region(call *c, region r, dla_scalar alpha, block left, block right, view target) {
    descend_all(&(stairs){c, target, r, EDGE_AS_STORED, alpha, left, right, view_local(target),
                          update_rectangle, update_leaf});
}

static void multiply_rectangle(const stairs *s, span rows, span cols) {
    dlai_gemm_polling(s->c, s->alpha, cut(s->left, rows, cols), block_rows(s->right, cols.start, cols.end), 1,
                      block_rows(s->sum, rows.start, rows.end));
}

static void multiply_leaf(const stairs *s, span rows, span cols) {
    dlai_block_multiply_staircase(leaf_of(s, rows, cols), s->edge, s->alpha, cut(s->left, rows, cols),
                                  block_rows(s->right, cols.start, cols.end),
                                  block_rows(s->sum, rows.start, rows.end));
}

void dlai_multiply_region(call *c, region r, edge_rule edge, dla_scalar alpha, view a, block right,
                          block sum) {
    descend_all(
        &(stairs){c, a, r, edge, alpha, view_local(a), right, sum, multiply_rectangle, multiply_leaf});
}
