/* The reduction starts in the first column, and keeps the digits of a graded matrix's small eigenvalues only
 * if it meets the large entries first. So the working copy may become J A J, where J reverses the order. */
#pragma once

#include "dist/handles/view.h"

typedef struct orientation {
    view a;
    bool reversed;
    block diagonal;
    int32_t *order; /* J */
    job *reverse;
} orientation;

/* For a Hermitian matrix in its lower triangle, whose upper one is free. */
orientation dlai_orientation_prepare(call *c, view a);

/* Unless the diagonal shows a trend, it follows LAPACK, which takes an upper triangle from its last column.
 */
void dlai_orient(call *c, orientation *o, dla_triangle given);
