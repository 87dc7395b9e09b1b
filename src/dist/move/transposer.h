/* A symmetric update needs its panel twice: the rows that match this process's rows of the target, and those
 * that match its columns. This makes the second from the first, within each process column. */
#pragma once

#include "dist/move/broadcast.h"

typedef struct transposer {
    block result;
    char *box;
    int64_t *starts;  /* in the box, by process row */
    broadcast *parts; /* likewise */
} transposer;

/* For panels of up to `width` columns, and square parts of `target`. */
transposer dlai_transposer_plan(call *c, view target, int64_t width);

/* The panel's columns lie everywhere. The result's rows lie as `cols` does, and it is stored by rows, which
 * the BLAS packs fastest. Collective over the processes that the panel's rows are dealt over. */
view dlai_transpose_panel(call *c, transposer *x, view source, axis cols);

/* The way back: adds up the process column's `parts`, which lie and are stored as such a result, and adds
 * them to the panel. Likewise. */
void dlai_add_transposed(transposer *x, block parts, axis cols, view sum);

/* The adjoint of a panel, as the right factor of a product whose columns lie as `cols` does. Likewise. */
static inline block adjoint_along_cols(call *c, transposer *x, view source, axis cols) {
    return block_transpose(view_local(dlai_transpose_panel(c, x, view_conjugate(source), cols)));
}
