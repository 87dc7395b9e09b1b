/* What the kernels on a window share. */
#pragma once

#include "core/cpu/precision.h"

#define ENTRY(matrix, row, col) (column_of(matrix, col)[row])

static inline bool is_pencil(local_pencil p) {
    return p.b.rows > 0;
}

/* Double-shift QR or QZ on the rows from `first` on, until no diagonal block is larger than 2 x 2. It leaves
 * whatever is unusual, such as a stall or an infinite eigenvalue, to LAPACK. */
void CPU(double_shift)(local_pencil p, int64_t first, double negligible);

/* Moves an infinite eigenvalue of a Schur form from the first of these rows to the last, or if `upwards` the
 * other way. It stays infinite. */
void CPU(swap_infinite)(local_pencil p, int64_t first, int64_t last, bool upwards);
