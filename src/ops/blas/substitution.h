/* The order in which a triangular solve takes its diagonal blocks: downwards if it is lower, else upwards. */
#pragma once

#include "dist/handles/view.h"

/* T X = B, where X overwrites B. */
typedef struct triangular_system {
    triangle shape;
    view t, b;
} triangular_system;

/* The unknowns that come after a block. */
static inline span span_after(const triangular_system *s, span done) {
    return s->shape.lower ? (span){done.end, s->t.rows.length} : (span){0, done.start};
}

/* The first block of `rest` that has one owner on both axes, and at most `width` unknowns. */
static inline span span_first(const triangular_system *s, span rest, axis x, axis y, int64_t width) {
    if (rest.start == rest.end)
        return rest;
    if (s->shape.lower)
        rest.end = min64(rest.start + width, min64(axis_run_end(x, rest.start), axis_run_end(y, rest.start)));
    else
        rest.start =
            max64(rest.end - width, max64(axis_run_start(x, rest.end - 1), axis_run_start(y, rest.end - 1)));
    return rest;
}

/* A step, for few right-hand sides: the triangle stays in place. */
void dlai_trsm_few(call *c, const triangular_system *s);
