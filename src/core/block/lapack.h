/* LAPACK, by its own names. Pivots count from 1. A block that is called L is a lower triangle as seen, and
 * the others are untransposed. */
#pragma once

#include <dla/eigen.h>

#include "core/block/block.h"

typedef enum lapack_routine {
    LAPACK_GETRI,
    LAPACK_PSTRF,
    LAPACK_SYTRF,
    LAPACK_GEQRF,
    LAPACK_GEQP3,
    LAPACK_HETRD,
    LAPACK_GEBRD,
    LAPACK_HEEVD,
    LAPACK_HEEVD_VECTORS,
    LAPACK_GESDD,
    LAPACK_GESDD_VECTORS,
    LAPACK_GEES,
    LAPACK_GGES3
} lapack_routine;

/* How many entries of A's type the routine's `work` needs. */
int64_t dlai_block_workspace(lapack_routine routine, block a);

/* getrf2 is the slower on many threads, but it copes with pivots at the range's ends. */
void dlai_block_getrf(block a, int32_t *pivots);
void dlai_block_getrf2(block a, int32_t *pivots);
void dlai_block_getrs(dla_op op, block a, const int32_t *pivots, block b);
void dlai_block_getri(block a, const int32_t *pivots, block work);

/* Swaps rows i and pivots[i] - 1, for i from `start` up to `end`. */
void dlai_block_laswp(block a, int64_t start, int64_t end, const int32_t *pivots);

/* Returns the first pivot that is not positive, or -1. */
int64_t dlai_block_potrf(block l);

/* Stops at a pivot of at most `least`, and returns the rank. What lies beyond that is undefined. */
int64_t dlai_block_pstrf(block l, int32_t *pivots, double least, block work);

/* hetrf_rk or sytrf_rk. */
void dlai_block_sytrf(bool hermitian, bool lower, block a, block off_diagonal, int32_t *pivots, block work);

/* L = L^-1, L = the lower triangle of L^H L, and A = U L for A's upper triangle and its unit lower one. */
void dlai_block_trtri(block l, bool unit);
void dlai_block_lauum(block l);
void dlai_block_upper_times_lower(block a);

/* The first is geqrt where that is faster, whose reflectors and tau are the same. */
void dlai_block_geqrf(block a, block tau, block work);
void dlai_block_geqp3(block a, int32_t *pivots, block tau, block work);

/* A = (I - V T V^H) R, for A with at least as many rows as columns. V and R overwrite A. */
void dlai_block_geqrt3(block a, block t);

/* Overwrites a column with its reflector's vector, the leading one included. Returns beta. */
double dlai_block_larfg(block x, dla_scalar *tau);

/* Of the lower triangle, and of a matrix that is no wider than tall. d is followed by e. gebrd's tau has two
 * columns. */
void dlai_block_hetrd(block a, double *d, block tau, block work);
void dlai_block_gebrd(block a, double *d, block tau, block work);

/* The lower triangle of A becomes that of L^-1 A L^-H, or of L^H A L. L is untransposed. */
void dlai_block_hegst(dla_eigh_form form, block a, block l);

/* These return whether LAPACK converged. U and V^H are empty if they are not wanted. */
bool dlai_block_heevd(bool lower, bool vectors, block a, double *values, block work);
bool dlai_block_gesdd(block a, double *values, block u, block vh, block work);
