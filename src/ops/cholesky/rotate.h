/* Rotating the columns of a Cholesky factor against those of an update. */
#pragma once

#include "dist/handles/view.h"

/* Steps, for the leading columns L of a lower triangle as seen, and an X with the same rows.
 *
 * The first takes [L X] to [L' X'], where X' is zero beside L's diagonal; those rows of X are left undefined.
 * The second applies rotations that every rank has, from L's last column to its first. */
void dlai_absorb(call *c, view l, view x);
void dlai_rotate_backwards(call *c, rotations g, view l, view x);
