/* What Householder reductions need beyond LAPACK. Blocks are untransposed. */
#pragma once

#include "core/block/block.h"

/* Turns the upper triangle of V^H V into the T of the reflectors with these scalars, which may be conjugated.
 */
void dlai_block_gram_to_t(block tau, block g);

/* Turns the upper triangle of A^H A into S, upper triangular with S^H S = A^H A, and sets its inverse.
 * Returns a bound, which may be infinite, on the factor by which rounding errors grow in the orthonormal A
 * S^-1. */
double dlai_block_gram_factor(block s, block inverse, block spare_row);

/* Subtracts a column's adjoint from a row, and takes the results out of the norms of the row's columns.
 * `exact` has the norms as last computed; one that has lost half of its digits since becomes infinite. */
void dlai_block_downdate_norms(block row, block owed, double *norms, const double *exact);

/* One process's share of y = A x, for a Hermitian A in the lower triangle. The vectors are columns that match
 * the local rows or the local columns. */
typedef struct hermitian_pass {
    block a;
    const int32_t *diagonal; /* the row in which each column meets it */
    int64_t first_row;       /* those count from this many rows above `a` */
    block x_rows, x_cols;
    block y_rows, y_cols; /* added to; together they are the share */
    bool backwards;
} hermitian_pass;

/* y += tau A^H u, then r -= y, then sum += A r. */
typedef struct two_sided_pass {
    block a, u, y, r, sum;
    dla_scalar tau;
    bool backwards;
} two_sided_pass;

/* Each reads the matrix from memory once. Alternating `backwards` starts a pass on what is still in cache. */
void dlai_block_hermitian_pass(const hermitian_pass *p);
void dlai_block_two_sided_pass(const two_sided_pass *p);
