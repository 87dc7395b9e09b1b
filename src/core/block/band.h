/* Factorizations and products of band matrices, in untransposed blocks. */
#pragma once

#include "core/block/block.h"

/* Entry (i, j) lies i * row_step + j * col_step elements after `first`, so it can be seen backwards or
 * mirrored. */
typedef struct band_source {
    block first; /* conjugated, if all are */
    int64_t row_step, col_step;
} band_source;

typedef enum band_method {
    BAND_PIVOTED,             /* gbtrf, whose factors are 2 lower + upper + 1 high */
    BAND_DIVIDING,            /* the same, for pivots without a safe reciprocal */
    BAND_REFLECTED,           /* QR, likewise */
    BAND_DEFINITE,            /* pbtrf: lower + 1 high */
    TRIDIAGONAL_PIVOTED,      /* gttrf */
    TRIDIAGONAL_DEFINITE,     /* pttrf */
    TRIDIAGONAL_DEFINITE_PART /* the same for one of several parts, in a single pass */
} band_method;

enum { GTTRF_HEIGHT = 4, PTTRF_HEIGHT = 2 };

/* L U of a rows x cols band matrix with rows >= cols. For a definite one they are equal, and U is L^H. */
typedef struct band_elimination {
    int64_t rows, cols, lower, upper;
    block factors; /* a column for each of the rows; its height is the method's */
    void *steps;   /* room for `rows` elements: the swaps, or the reflectors' tau */
    int64_t
        balanced_from; /* in L D L^H, the pivots from here on are shared between L and U; U has the rest */
    band_method method;
} band_elimination;

/* Returns the first column whose pivot is in doubt, or -1. If the matrix has to be definite, it is not. */
int64_t dlai_block_band_factor(const band_elimination *e, band_source a);

/* BAND_REFLECTED's factorization, for entries that are in place. */
void dlai_block_band_qr(const band_elimination *e);

/* U's diagonal entry, times the determinant of that step's swap or reflector. */
dla_scalar dlai_block_band_pivot(const band_elimination *e, int64_t col);

/* X = L^-1 X, where X holds the rows from `first` on, and the earlier steps have nothing to do. */
void dlai_block_band_solve_lower(const band_elimination *e, int64_t first, block x);

/* The definite methods have only the first. */
typedef enum band_factor { BAND_U, BAND_L_ADJOINT, BAND_U_ADJOINT } band_factor;
void dlai_block_band_solve(const band_elimination *e, band_factor factor, block x);

/* y = A x or A^T x, for A in LAPACK's band storage. */
void dlai_block_gbmv(bool transposed, block stored, int64_t upper, block x, block y);
