/* The reduction starts in the first column, and keeps the digits of a graded matrix's small eigenvalues only
 * if it meets the large entries first. So the working copy may become J A J, where J reverses the order. */
#pragma once

#include "dist/handles/view.h"

typedef struct orientation {
    bool reversed;
    bool steep; /* the entries then fall so fast that the way through a band would lose digits of small
                   eigenvalues */
} orientation;

/* Makes that of a band, in LAPACK's storage of its lower triangle, if it is due. Returns whether it was. */
bool dlai_orient_band(block lower, dla_triangle given);

/* These are steps. The first is for a Hermitian matrix in its lower triangle. Unless the diagonal shows a
 * trend, it follows LAPACK, which takes an upper triangle from its last column. */
orientation dlai_orientation(call *c, view a, dla_triangle given);

/* A = J A. */
void dlai_reverse_rows(call *c, view a);
