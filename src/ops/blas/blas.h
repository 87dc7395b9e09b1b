/* The BLAS on views. These are steps, collective over the call, and check nothing. Triangles are as seen. */
#pragma once

#include "ops/shared/algebra.h"

/* C = alpha A B + beta C. The second reads and writes only one triangle of C. */
void dlai_gemm(call *c, dla_scalar alpha, view a, view b, dla_scalar beta, view sum);
void dlai_gemmt(call *c, bool lower, dla_scalar alpha, view a, view b, dla_scalar beta, view sum);

/* For a symmetric or Hermitian A. */
void dlai_symm(call *c, const product *p, structure of_a);

/* One triangle of C = alpha A A' + beta C or, if `twice`, of C = alpha A B' + alpha' B A' + beta C, where '
 * transposes, and conjugates too if C is Hermitian. A and B have C's rows. */
void dlai_rank_update(call *c, const product *p, structure of_c, bool twice);

/* The lower triangle of X^H A X, for a Hermitian A in its lower triangle, which the result may replace. */
void dlai_congruence(call *c, view a, view x, view result);

/* X diag(weights) X^H, for a column of X's type or its real one. Real weights make it exactly Hermitian.
 * While preparing, false covers both. */
void dlai_density(call *c, view x, block weights, bool are_real, view result);

/* B = T^-1 B, and B = alpha T B. On the right, transpose both. */
void dlai_trsm(call *c, triangle shape, view t, view b);
void dlai_trmm(call *c, triangle shape, dla_scalar alpha, view t, view b);

/* The same for a triangle in halves, which takes the place of the product's A or, in the update, of its C. */
void dlai_multiply_halves(call *c, const product *p, structure_kind kind, halves h);
void dlai_rank_update_halves(call *c, const product *p, structure_kind kind, halves sum, bool twice);
void dlai_trsm_halves(call *c, bool unit, halves t, view b);
void dlai_trmm_halves(call *c, bool unit, dla_scalar alpha, halves t, view b);

/* Where a part of a triangle in halves begins. */
typedef struct spot {
    halves h;
    int64_t row, col;
} spot;

/* Copies a region of a height x width part, which lies within both triangles. */
void dlai_copy_halves(call *c, region r, int64_t height, int64_t width, spot from, spot to);

static inline void copy_triangle(call *c, halves from, halves to) {
    int64_t n = max64(to.part[0].rows.length, to.part[0].cols.length);
    dlai_copy_halves(c, region_triangle(to.lower), n, n, (spot){.h = from}, (spot){.h = to});
}

/* to = alpha from + beta to within a region, for any layouts. */
void dlai_add(call *c, region r, dla_scalar alpha, view from, dla_scalar beta, view to);

/* Writes out a symmetric or Hermitian matrix in full. */
void dlai_mirror(call *c, structure of_a, view a);

/* Row order[i] becomes row i or, if `inverse`, the other way round. For columns, transpose `a`. Every rank
 * has the whole order. */
void dlai_permute_rows(call *c, const int32_t *order, bool inverse, view a);

/* The same bits on every rank. A triangular matrix need not be square. */
double dlai_norm(call *c, dla_norm_kind kind, structure of_a, view a);
