/* The local kernels for band matrices. */
#pragma once

#include "core/block.h"

/* Entry (i, j) is element i * row_step + j * col_step of `data`, so it can be seen backwards or mirrored. */
typedef struct band_source {
    const char *data;
    int64_t row_step, col_step;
    bool conjugated;
} band_source;

/* L U of a rows x cols band matrix with rows >= cols. For a definite one they are equal, and U is L^H. */
typedef struct band_elimination {
    int64_t rows, cols, lower, upper;
    block factors; /* a column for each of the rows; its height is the method's */
    void *steps;   /* room for `rows` elements: the swaps, or the reflectors' tau */
    int64_t
        balanced_from; /* in L D L^H, the pivots from here on are shared between L and U; U has the rest */
} band_elimination;

typedef struct band_method {
    /* Returns the first column whose pivot is in doubt, or -1. If the matrix has to be definite, it is not.
     */
    int64_t (*factor)(const band_elimination *e, band_source a);
    /* U's diagonal entry, times the determinant of that step's swap or reflector. */
    dla_scalar (*pivot)(const band_elimination *e, int64_t col);
    /* X = L^-1 X, where X holds the rows from `first` on, and the earlier steps have nothing to do. */
    void (*solve_lower)(const band_elimination *e, int64_t first, block x);
    void (*solve_upper)(const band_elimination *e, block x);
    /* NULL for the definite methods. */
    void (*solve_lower_adjoint)(const band_elimination *e, block x);
    void (*solve_upper_adjoint)(const band_elimination *e, block x);
} band_method;

typedef struct band_kernels {
    /* gbtrf; the same for pivots without a safe reciprocal; and QR. All are 2 lower + upper + 1 high. */
    band_method pivoted, dividing, reflected;
    band_method definite; /* pbtrf: lower + 1 high */
    /* QR's factor, for entries that are in place. */
    void (*triangularize)(const band_elimination *e);
    /* y = A x or A^T x, for A in LAPACK's band storage. */
    void (*gbmv)(bool transposed, block stored, int64_t upper, block x, block y);
    void (*reverse_rows)(block x);
} band_kernels;

enum { GTTRF_HEIGHT = 4, PTTRF_HEIGHT = 2 };

typedef struct tridiagonal_kernels {
    band_method pivoted, definite; /* gttrf and pttrf */
    band_method definite_part;     /* for one of several parts, in a single pass */
} tridiagonal_kernels;

extern const band_kernels dlai_band_kernels_s, dlai_band_kernels_d, dlai_band_kernels_c, dlai_band_kernels_z;
extern const tridiagonal_kernels dlai_tridiagonal_s, dlai_tridiagonal_d, dlai_tridiagonal_c,
    dlai_tridiagonal_z;

static inline const band_kernels *band_kernels_of(dla_type type) {
    static const band_kernels *const table[] = {&dlai_band_kernels_s, &dlai_band_kernels_d,
                                                &dlai_band_kernels_c, &dlai_band_kernels_z};
    return table[type - DLA_F32];
}

static inline const tridiagonal_kernels *tridiagonal_kernels_of(dla_type type) {
    static const tridiagonal_kernels *const table[] = {&dlai_tridiagonal_s, &dlai_tridiagonal_d,
                                                       &dlai_tridiagonal_c, &dlai_tridiagonal_z};
    return table[type - DLA_F32];
}
