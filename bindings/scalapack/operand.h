/* A ScaLAPACK submatrix as a dla_matrix. */
#pragma once

#include "context.h"
#include "routines.h"
#include <stdbool.h>

enum { ROWS, COLS };
enum { REPLICATED = -1 };

/* How the rows or the columns of an array are dealt out, and the `count` from `start` on that are meant. */
typedef struct axis {
    int length, first_block, block, source, procs, me;
    int start, count;
} axis;

typedef struct operand {
    void *data;
    int context, ld;
    axis axes[2];
    bool has_known_kind, written;
    dla_grid *grid;
    dla_type type;
    dla_matrix *matrix;
    dla_matrix *displaced; /* the caller's entries, while `matrix` is a copy of them in the same layout */
    bool pieced;           /* `matrix` is a copy, because dla has no layout like the caller's */
} operand;

/* How many of the first `end` indices this process holds. */
int held_before(axis x, int end);

/* Reads a descriptor of 9 entries, or the PBLAS's of 11. */
operand operand_describe(submatrix given, int rows, int cols, bool written);

/* Whether the PBLAS would accept it on this process. */
bool operand_is_legal(const operand *a);

/* The rest is collective. */
void operand_open(operand *a, dla_grid *grid, dla_type type);

/* Moves an open operand out of the way of others that overlap it. */
void operand_displace(operand *a);

/* Leaves what was written in the caller's array. */
void operand_close(operand *a);

dla_matrix *view_of(dla_matrix *a, int64_t row, int64_t col, int64_t rows, int64_t cols);
