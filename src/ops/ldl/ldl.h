/* What the parts of LDL share. */
#pragma once

#include "ops/elimination/elimination.h"
#include "ops/shared/method.h"

static inline bool factors_are_lower(const dla_factors *f) {
    return f->options.triangle == DLA_LOWER;
}

static inline bool ldl_conjugates(const dla_factors *f) {
    return f->kind == DLA_LDLH && type_is_complex(f->matrix.view.type);
}

/* A diagonal block of D, of order 1 or 2. */
typedef struct pivot_block {
    int order;
    dla_scalar entries[2][2];
} pivot_block;

/* The block's inverse is entries / divisor. The divisor is 1 unless that would overflow or underflow. A zero
 * block gets a zero inverse. */
typedef struct pivot_inverse {
    dla_scalar entries[2][2];
    double divisor;
} pivot_inverse;

pivot_block dlai_pivot_pair(dla_scalar first, dla_scalar below, dla_scalar second, bool hermitian);
pivot_inverse dlai_pivot_invert(dla_type type, pivot_block d);

/* The block that starts at `index`, given the whole diagonal. */
pivot_block dlai_pivot_at(const dla_factors *f, block diagonal, int64_t index);

/* Bounded Bunch-Kaufman pivoting, and the plain kind, which swaps at most once for a pair. Their context is
 * the factors. */
pivot_rule dlai_rook_rule, dlai_bunch_kaufman_rule;

void dlai_ldl_solve(call *c, const dla_factors *f, dla_op op, view x);
determinant dlai_ldl_determinant(call *c, const dla_factors *f);
