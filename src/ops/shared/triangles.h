/* Local work on the entries of a view that lie on and below its diagonal, as seen. For the upper triangle
 * transpose the view, and to leave out the diagonal take view_below_diagonal(). */
#pragma once

#include "dist/handles/view.h"

static inline view view_as_lower(view v, dla_triangle part) {
    return part == DLA_UPPER ? view_transpose(v) : v;
}

static inline view view_below_diagonal(view v) {
    return view_rows(v, min64(1, v.rows.length), v.rows.length);
}

static inline view view_above_diagonal(view v) {
    return view_below_diagonal(view_transpose(v));
}

void dlai_fill_lower(view v, dla_scalar value);
void dlai_fill_diagonal(view v, dla_scalar value);

/* The views are aligned. */
void dlai_copy_lower(view from, view to);

/* Fails the call at this process's first NaN or infinity, with its position as stored. */
bool dlai_check_finite_lower(call *c, const char *name, view v);
