/* The block-cyclic map of one matrix dimension onto processes. */
#pragma once

#include "core/common.h"

/* What an axis is dealt over. A view is replicated along a grid direction that neither of its axes uses. */
typedef enum direction { OVER_ROWS, OVER_COLS, OVER_NOTHING } direction;

/* Index i lies on process (i + offset) / block mod procs. */
typedef struct axis {
    int64_t length, block, offset;
    int procs;
    int me; /* -1 on a rank that holds nothing */
    direction over;
} axis;

/* The indices from `start` up to, and without, `end`. */
typedef struct span {
    int64_t start, end;
} span;

static inline int64_t span_length(span s) {
    return s.end - s.start;
}

/* Its length is zero or negative if they have nothing in common. */
static inline span span_overlap(span x, span y) {
    return (span){max64(x.start, y.start), min64(x.end, y.end)};
}

static inline direction other_direction(direction over) {
    return over == OVER_ROWS ? OVER_COLS : OVER_ROWS;
}

static inline int axis_owner(axis x, int64_t index) {
    return (int)((index + x.offset) / x.block % x.procs);
}

static inline bool axis_owns(axis x, int64_t index) {
    return axis_owner(x, index) == x.me;
}

/* The axis as another process sees it. */
static inline axis axis_on(axis x, int process) {
    x.me = process;
    return x;
}

static inline axis axis_part(axis x, int64_t start, int64_t length) {
    x.offset = (x.offset + start) % (x.block * x.procs);
    x.length = length;
    return x;
}

static inline int64_t axis_template_count(axis x, int64_t end) {
    int64_t cycle = x.block * x.procs;
    return end / cycle * x.block + min64(x.block, max64(0, end % cycle - x.me * x.block));
}

/* How many indices below `index` this process holds: the local index, if it holds that one too. */
static inline int64_t axis_local(axis x, int64_t index) {
    if (x.me < 0)
        return 0;
    if (x.procs == 1)
        return index;
    return axis_template_count(x, x.offset + index) - axis_template_count(x, x.offset);
}

static inline int64_t axis_count(axis x) {
    return axis_local(x, x.length);
}

/* The local index on whichever process holds it. */
static inline int64_t axis_local_on_owner(axis x, int64_t index) {
    return axis_local(axis_on(x, axis_owner(x, index)), index);
}

/* No process holds more than this. */
static inline int64_t axis_largest_count(axis x) {
    return min64(x.length, ceil_div(x.length, x.block * x.procs) * x.block);
}

static inline int64_t axis_global(axis x, int64_t local) {
    if (x.procs == 1)
        return local;
    int64_t place = local + axis_template_count(x, x.offset);
    return (place / x.block * x.procs + x.me) * x.block + place % x.block - x.offset;
}

/* The first index from `index` on that this process holds; at least the length if there is none. */
static inline int64_t axis_next_owned(axis x, int64_t index) {
    return x.me < 0 ? x.length : axis_global(x, axis_local(x, index));
}

/* Where the consecutive indices that share an owner with `index` end. */
static inline int64_t axis_run_end(axis x, int64_t index) {
    return x.procs == 1 ? x.length : min64(x.length, index + x.block - (index + x.offset) % x.block);
}

/* Where they start. */
static inline int64_t axis_run_start(axis x, int64_t index) {
    return x.procs == 1 ? 0 : max64(0, index - (index + x.offset) % x.block);
}

/* This process's next consecutive indices from `index` on; empty if there are none. */
static inline span axis_next_run(axis x, int64_t index) {
    int64_t start = min64(x.length, axis_next_owned(x, index));
    return (span){start, axis_run_end(x, start)};
}

/* Whether two axes of one grid and length put every index on the same processes. */
static inline bool axis_aligned(axis x, axis y) {
    if (x.procs == 1 || y.procs == 1)
        return x.procs == y.procs;
    if (x.over != y.over || axis_owner(x, 0) != axis_owner(y, 0))
        return false;
    int64_t first_end = axis_run_end(x, 0);
    return first_end == axis_run_end(y, 0) && (x.block == y.block || first_end == x.length);
}
