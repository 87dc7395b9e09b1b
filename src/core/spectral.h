/* The local kernels of the eigensolvers and the SVD, by type. Blocks are untransposed and may be empty. */
#pragma once

#include "core/block.h"

/* Where a local column of a distributed triangle meets the diagonal: its first row on or below it, and its
 * first row below it. */
typedef struct stair {
    int32_t on, below;
} stair;

/* One process's share of y = A x, for a Hermitian A in the lower triangle. The vectors are columns that match
 * the local rows or the local columns. */
typedef struct hermitian_pass {
    block a;
    const stair *stairs;
    int64_t first_row; /* the stairs count from this many rows above `a` */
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
typedef struct fused_kernels {
    void (*hermitian)(const hermitian_pass *p);
    void (*two_sided)(const two_sided_pass *p);
} fused_kernels;

enum { WIDEST_BAND = 32 };

typedef struct bulge_kernels {
    /* Tridiagonalizes a Hermitian matrix with `width` diagonals below the main one, at most WIDEST_BAND. It
     * needs the mirror image of all but the outermost, and as many zero diagonals again below, for the
     * bulges. */
    void (*chase)(block band, int64_t width, double *d, double *e);
} bulge_kernels;

typedef struct spectral_kernels {
    /* Row i of `part` is row indices[i] - first of `whole`. The first copies out, and the second adds in. */
    void (*pick)(block whole, const int32_t *indices, int64_t first, block part);
    void (*add_at)(block part, const int32_t *indices, int64_t first, block whole);
    /* These take columns. */
    void (*axpy)(dla_scalar alpha, block x, block y);
    double (*length)(block x);
    double (*largest_part)(block x); /* in magnitude; NaN if any is */
    /* (x, y) becomes (c x + s y, c y - s x). */
    void (*rotate)(block x, block y, double c, double s);
    /* Overwrites x with larfg's vector, the leading one included. Returns beta. */
    double (*reflector)(block x, dla_scalar *tau);
    /* LAPACK's hetrd on the lower triangle, and gebrd. d and e have the matrix's precision. */
    void (*hetrd)(block a, void *d, void *e, block tau, block work);
    void (*gebrd)(block a, void *d, void *e, block left_tau, block right_tau, block work);
} spectral_kernels;

extern const fused_kernels dlai_fused_s, dlai_fused_d, dlai_fused_c, dlai_fused_z;
extern const bulge_kernels dlai_bulges_s, dlai_bulges_d, dlai_bulges_c, dlai_bulges_z;
extern const spectral_kernels dlai_spectral_s, dlai_spectral_d, dlai_spectral_c, dlai_spectral_z;

static inline const fused_kernels *fused_kernels_of(dla_type type) {
    const fused_kernels *table[] = {&dlai_fused_s, &dlai_fused_d, &dlai_fused_c, &dlai_fused_z};
    return table[type - DLA_F32];
}

static inline const bulge_kernels *bulge_kernels_of(dla_type type) {
    const bulge_kernels *table[] = {&dlai_bulges_s, &dlai_bulges_d, &dlai_bulges_c, &dlai_bulges_z};
    return table[type - DLA_F32];
}

static inline const spectral_kernels *spectral_kernels_of(dla_type type) {
    const spectral_kernels *table[] = {&dlai_spectral_s, &dlai_spectral_d, &dlai_spectral_c,
                                       &dlai_spectral_z};
    return table[type - DLA_F32];
}
