/* The two steps that inverses are made of. Both work in place on the lower triangle as seen. */
#pragma once

#include "dist/view.h"

/* L = L^-1. */
job *dlai_trtri_prepare(call *c, view l, bool unit);

/* L = the lower triangle of L^H L. */
job *dlai_lauum_prepare(call *c, view l);

/* The same on local blocks. */
void dlai_block_trtri(block l, bool unit);
void dlai_block_lauum(block l);

/* What they turn to on more than one process. The serial library's table is empty. */
typedef struct inverse_algorithms {
    job *(*trtri)(call *c, view l, bool unit);
    job *(*lauum)(call *c, view l);
} inverse_algorithms;

extern const inverse_algorithms dlai_inverse_distributed;
