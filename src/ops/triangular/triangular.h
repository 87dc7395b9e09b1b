/* What inverses are made of. These are steps that work in place, and L is the lower triangle as seen. */
#pragma once

#include "dist/handles/structure.h"

/* L = L^-1. */
void dlai_trtri(call *c, view l, bool unit);

/* L = the lower triangle of L^H L. */
void dlai_lauum(call *c, view l);

/* The same two for either triangle in halves. An upper one stands for its transpose. */
void dlai_trtri_halves(call *c, halves t, bool unit);
void dlai_lauum_halves(call *c, halves t);

/* A = U L, for its upper triangle U and an L with a unit diagonal. */
void dlai_upper_times_lower(call *c, view a);
