/* The steps of triangular.h, a diagonal block at a time. */
#pragma once

#include "dist/handles/view.h"

void dlai_sweep_trtri(call *c, view l, bool unit);
void dlai_sweep_lauum(call *c, view l);
void dlai_sweep_upper_times_lower(call *c, view a);
