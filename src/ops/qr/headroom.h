/* Keeps reflectors clear of the range's ends, by scaling columns with powers of two. Each column has its own,
 * and the nearest to 1 that will do, so that small entries beside large ones keep their digits. */
#pragma once

#include "dist/handles/view.h"

typedef struct headroom {
    bool needed;    /* if not, all scales are 1 and the array is not set */
    double *scales; /* by column, on every rank */
} headroom;

/* For a column of that many rows, whose largest magnitude is `size`. */
double dlai_headroom_for(dla_type type, int64_t rows, double size);

/* Scales the columns as seen. `extreme` is what dlai_has_extreme_entries() says, where that is known. A step,
 * collective over the call, whose scratch lasts. */
headroom dlai_make_headroom(call *c, view v, const bool *extreme);

/* Divides the region of column j by the scale of column order[j], or of j if `order` is NULL. Local. */
void dlai_headroom_undo(const headroom *h, region r, view v, const int32_t *order);
