/* A symmetric update needs its panel twice: the rows that match this process's rows of the target, and those
 * that match its columns. This makes the second from the first, within each process column. */
#pragma once

#include "dist/broadcast.h"
#include "dist/view.h"

typedef struct crossing {
    char *result, *box;
    int64_t *starts;  /* in the box, by process row */
    broadcast *parts; /* likewise */
} crossing;

/* For panels of up to `width` columns, and square parts of `target`. */
crossing dlai_crossing_prepare(call *c, view target, int64_t width);

/* The panel's columns lie everywhere. The result's rows lie as `cols` does, and it is stored by rows, which
 * the BLAS packs fastest. Collective over the processes that the panel's rows are dealt over. */
view dlai_cross(call *c, crossing *x, view panel, axis cols);
