/* The BLAS, on blocks as they are seen. */
#pragma once

#include "core/block/block.h"

/* C = alpha A B + beta C. A conjugated operand is fastest when it is transposed relative to C. */
void dlai_block_gemm(dla_scalar alpha, block a, block b, dla_scalar beta, block c);

/* B = T^-1 B, and B = alpha T B. */
void dlai_block_trsm(triangle shape, block t, block b);
void dlai_block_trmm(triangle shape, dla_scalar alpha, block t, block b);

/* B = B T^-1, and B = alpha B T. */
static inline void block_trsm_right(triangle shape, block t, block b) {
    dlai_block_trsm((triangle){!shape.lower, shape.unit}, block_transpose(t), block_transpose(b));
}

static inline void block_trmm_right(triangle shape, dla_scalar alpha, block t, block b) {
    dlai_block_trmm((triangle){!shape.lower, shape.unit}, alpha, block_transpose(t), block_transpose(b));
}

/* C = alpha A B + beta C, for one triangle of a symmetric or Hermitian A. All three are transposed or none
 * is, and none is conjugated. */
void dlai_block_symm(bool hermitian, bool lower, dla_scalar alpha, block a, block b, dla_scalar beta,
                     block c);

/* syrk or herk, or with a B, syr2k or her2k, on an untransposed C. A and B are both transposed, or neither
 * is. */
void dlai_block_rank_update(bool hermitian, bool lower, dla_scalar alpha, block a, const block *b,
                            dla_scalar beta, block c);

/* The sum of the products of matching entries. Only A may be conjugated. */
dla_scalar dlai_block_dot(block a, block b);

/* These take untransposed columns. */
void dlai_block_axpy(dla_scalar alpha, block x, block y);
void dlai_block_scal(dla_scalar alpha, block x);
void dlai_block_swap(block x, block y);

int64_t dlai_block_iamax(block x);

/* Of any column. */
double dlai_block_nrm2(block x);

/* (x, y) becomes (c x + s y, c y - s x). */
void dlai_block_rot(block x, block y, double c, double s);
