/* Chasing bulges down a band, and applying the reflectors that this makes.
 *
 * Sweep j reduces column j. Its reflector in layer k has `width` entries from row j + 1 + k width on. */
#pragma once

#include "core/axis.h"
#include "core/block/block.h"

/* One layer's reflectors of four consecutive sweeps are a quad. It is stored by rows: the upper triangle of
 * V^H V with tau on its diagonal, and then V with its zeros. A column of quads goes from layer to layer. */
enum { QUAD = 4 };

static inline int64_t quad_entries(int64_t width) {
    return QUAD * (QUAD + width + QUAD - 1);
}

/* A band in the chase has entry (i, j) at width + i + 2 width j, so that a step's two blocks are contiguous.
 * As they move down, the row that leaves the upper one makes room for a row of the lower. Column j then lies
 * within columns j and j + 1 of so many rows. */
static inline int64_t chased_rows(int64_t width) {
    return 2 * width + 1;
}

/* Some consecutive sweeps, on their way down. A Hermitian band begins as its lower triangle, and becomes H^H
 * A H. Any other is lower triangular, and becomes H^H A G. */
typedef struct sweeps {
    block band; /* with one column more than the matrix */
    int64_t width;
    bool hermitian;
    span columns;   /* that they reduce */
    int64_t *next;  /* by sweep: the first column that it has not passed; at first 0 */
    block work;     /* width + 1 rows, and SWEEP_VECTORS more columns than there are sweeps */
    double *d, *e;  /* the result's diagonal and subdiagonal */
    block quads[2]; /* of H and of G: zeroed, or empty if they are not kept */
} sweeps;

enum { SWEEP_VECTORS = 3 };

/* Goes as far as the matrix's columns before `arrived` allow. Returns how many all sweeps have passed. */
int64_t dlai_block_chase(const sweeps *s, int64_t arrived);

/* The quads of `order` sweeps in order / width layers, and the up to 2 order rows that they act on. */
typedef struct brick {
    block quads;
    int64_t width, order;
    int64_t shares; /* the columns of quads were dealt into so many equal shares, which follow each other */
    block upper, lower; /* stored by rows; the lower is empty unless the upper has `order` rows */
    block work;         /* 2 order columns of STRIP_BYTES */
} brick;

enum { STRIP_BYTES = 96 };

/* Multiplies the rows by the reflectors, the last sweep's first. */
void dlai_block_reflect_brick(const brick *b);
