/* The steps of triangular.h, a diagonal block at a time. */
#pragma once

#include "dist/handles/view.h"

void dlai_sweep_trtri(call *c, view l, bool unit);
void dlai_sweep_lauum(call *c, view l);
void dlai_sweep_upper_times_lower(call *c, view a);

/* The least that any of them takes. */
static inline double sweep_flops(view a) {
    return elimination_flops(a.rows.length, a.rows.length) / 2;
}
