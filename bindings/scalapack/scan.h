/* Looking through an open operand's entries, several times as fast as dla_norm() does. All are collective
 * over its context. */
#pragma once

#include "operand.h"

/* Whether no real or imaginary part in the first `rows` rows is NaN or larger than `bound`. */
bool is_bounded(const operand *a, int rows, double bound);

/* Whether only a growth that leaves no digit can make its factors overflow. dla returns no pivots with those.
 */
bool has_room_to_grow(const operand *a);

/* dla's products with triangles spread NaN to other entries than ScaLAPACK's do. */
bool is_finite(const operand *a);
bool is_finite_triangle(const operand *a, dla_triangle part, dla_diagonal diagonal);
