/* Brings a matrix to rank 0 in column-major order, a bounded piece at a time. */
#pragma once

#include "dist/move/excerpt.h"

typedef struct strips {
    view a;
    excerpt unpacked; /* zeroed unless the matrix is packed */
    block room;
    int64_t row, col; /* where the current piece lies */
    block piece;      /* its entries are on rank 0 alone */
} strips;

/* For a dense or packed matrix, or its transpose. */
strips dlai_strips_prepare(call *c, dla_op op, const dla_matrix *matrix);

/* Fetches the first or next piece. After the last it returns false, and starts over. Collective. */
bool dlai_strips_next(call *c, strips *s);
