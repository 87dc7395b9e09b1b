/* A ScaLAPACK submatrix as a dla_matrix. */
#pragma once

#include "context.h"

/* How the rows or the columns of an array are dealt out, and the `count` from `start` on that are meant. */
typedef struct axis {
    int length, first_block, block, source, procs, me;
    int start, count;
} axis;

typedef struct operand {
    void *data;
    int context, ld;
    axis axes[2];
    bool has_known_kind;
    bool triangular; /* only one triangle is used */
    dla_matrix *matrix;
} operand;

enum { DENSE = 1, DENSE_WITH_FIRST_BLOCKS = 2 };

/* How many of the first `end` indices this process holds. */
int held_before(axis x, int end);

/* Reads a descriptor of 9 entries, or the PBLAS's of 11. */
operand operand_describe(submatrix given, int rows, int cols);

/* Whether it is not empty, and dealt out as a dla_matrix can be. All of its context's processes agree. */
bool operand_has_layout(const operand *a);

bool operand_starts_a_block(const operand *a);

bool operands_are_alike(const operand *a, const operand *b);

/* The rest needs such a layout. */

/* Whether it lies within its array, and this process's leading dimension is enough. */
bool operand_is_in_bounds(const operand *a);

/* Whether every process of the context holds an entry that is used. */
bool operand_covers_grid(const operand *a);

/* Sets `matrix`, which may stay NULL on some processes or all. Collective. */
void operand_open(operand *a, dla_grid *grid, dla_type type);
