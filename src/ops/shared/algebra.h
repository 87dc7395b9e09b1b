/* How operations describe their operands, and local steps on all of a view. */
#pragma once

#include "dist/handles/region.h"
#include "dist/handles/structure.h"

/* C = alpha A B + beta C, with any transposition and conjugation of A and B in their views. */
typedef struct product {
    dla_scalar alpha, beta;
    view a, b, c;
} product;

/* A Hermitian matrix's given triangle as the lower one. */
static inline view hermitian_as_lower(view a, dla_triangle part) {
    return part == DLA_UPPER ? view_adjoint(a) : a;
}

static inline void view_fill(call *c, region r, view v, dla_scalar value) {
    if (call_runs(c))
        dlai_region_fill(r, v, value);
}

static inline void view_scale(call *c, region r, dla_scalar alpha, view v) {
    if (call_runs(c))
        dlai_region_scale(r, alpha, v);
}

static inline void conjugate_if(call *c, bool wanted, view v) {
    if (wanted && call_runs(c))
        conjugate_in_place(view_local(v));
}
