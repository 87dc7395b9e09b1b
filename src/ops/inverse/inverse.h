/* The steps that inverses are made of. All work in place, and L is the lower triangle as seen. */
#pragma once

#include "dist/handles/view.h"

/* L = L^-1. */
job *dlai_trtri_prepare(call *c, view l, bool unit);

/* L = the lower triangle of L^H L. */
job *dlai_lauum_prepare(call *c, view l);

/* A = U L, for its upper triangle U and an L with a unit diagonal. */
job *dlai_upper_times_lower_prepare(call *c, view a);

/* What they turn to on more than one process. The serial library's table is empty. */
typedef struct inverse_algorithms {
    job *(*trtri)(call *c, view l, bool unit);
    job *(*lauum)(call *c, view l);
    job *(*upper_times_lower)(call *c, view a);
} inverse_algorithms;

extern const inverse_algorithms dlai_inverse_distributed;
