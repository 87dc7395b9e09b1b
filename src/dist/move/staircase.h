/* Local products with this process's part of a triangle, which is a staircase in its storage. */
#pragma once

#include "dist/handles/view.h"

/* Adds alpha left right to a region of `target`, and touches no other entries. `left` has this process's rows
 * of the target and `right` its columns, as for dlai_gemm_polling(). */
void dlai_update_region(call *c, region r, dla_scalar alpha, block left, block right, view target);

/* The same on and below the diagonal. */
static inline void update_lower(call *c, dla_scalar alpha, block left, block right, view target) {
    dlai_update_region(c, region_triangle(true), alpha, left, right, target);
}

/* Adds alpha A right to `sum`, where A is this process's part of `a`, with zeros outside the region. */
void dlai_multiply_region(call *c, region r, edge_rule edge, dla_scalar alpha, view a, block right,
                          block sum);
