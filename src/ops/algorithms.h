/* The algorithms that fronts and other algorithms build on. Each prepare function checks nothing, takes its
 * workspace from the call, and returns NULL after a failure. Running a job is collective over the call. */
#pragma once

#include "dist/view.h"

/* C = alpha A B + beta C, with any transposition and conjugation of A and B in their views. */
typedef struct product {
    dla_scalar alpha, beta;
    view a, b, c;
} product;

/* B = alpha T^-1 B. A system on the right is this one transposed. */
typedef struct triangular_system {
    dla_scalar alpha;
    triangle shape;
    view t, b;
} triangular_system;

job *dlai_gemm_prepare(call *c, const product *p);
job *dlai_trsm_prepare(call *c, const triangular_system *s);

/* What they turn to when the operands are not all on one process. */
typedef struct algorithms {
    job *(*gemm)(call *c, const product *p);
    job *(*trsm)(call *c, const triangular_system *s);
} algorithms;

extern const algorithms dlai_distributed;

job *dlai_gemm_distributed(call *c, const product *p);
job *dlai_trsm_distributed(call *c, const triangular_system *s);
