/* The reduction starts in the first column, and keeps the digits of a graded matrix's small eigenvalues only
 * if it meets the large entries first. So the working copy may become J A J, where J reverses the order. */
#pragma once

#include "dist/handles/view.h"

/* These are steps. The first is for a Hermitian matrix in its lower triangle. Unless the diagonal shows a
 * trend, it follows LAPACK, which takes an upper triangle from its last column. */
bool dlai_should_reverse(call *c, view a, dla_triangle given);

/* A = J A. */
void dlai_reverse_rows(call *c, view a);
