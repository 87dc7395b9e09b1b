/* The one redistribution engine: it copies, transposes, converts, scatters, gathers and adds up. */
#pragma once

#include "dist/handles/view.h"
#include "dist/move/tiles.h"

typedef enum endpoint_kind { ENDPOINT_ON_GRID, ENDPOINT_ARRAY, ENDPOINT_LISTED } endpoint_kind;

/* One end of a transfer. */
typedef struct endpoint {
    endpoint_kind kind;
    view mine;
    int root;                /* of an array; may be DLA_ALL_RANKS */
    const holding *holdings; /* if listed: every rank's */
} endpoint;

static inline endpoint endpoint_on_grid(view v) {
    return (endpoint){.kind = ENDPOINT_ON_GRID, .mine = v};
}

/* An ordinary array on the root, or on every rank. */
static inline endpoint endpoint_of_array(const call *c, block whole, int root) {
    int me = root == DLA_ALL_RANKS || root == c->comm.rank ? 0 : -1;
    view v = {whole.type,
              NULL,
              {whole.rows, 1, 0, 1, me, OVER_NOTHING},
              {whole.cols, 1, 0, 1, me, OVER_NOTHING},
              whole.data,
              whole.ld,
              whole.transposed,
              .conjugated = whole.conjugated};
    return (endpoint){.kind = ENDPOINT_ARRAY, .mine = v, .root = root};
}

/* The same for the program's own, after checking it and sharing the root. */
endpoint dlai_checked_array(call *c, block whole, int root);

/* Reserves the buffers for transfers between these types that the first pass does not reach. */
void dlai_transfer_prepare(call *c, dla_type from, dla_type to);

/* to = alpha from + beta to, once for each process that holds the source entry, in a fixed order: with
 * beta = 1 that adds up partial sums. A step, collective over the call. */
void dlai_transfer(call *c, dla_scalar alpha, endpoint from, dla_scalar beta, endpoint to);

static inline void view_add(call *c, dla_scalar alpha, view from, dla_scalar beta, view to) {
    dlai_transfer(c, alpha, endpoint_on_grid(from), beta, endpoint_on_grid(to));
}

static inline void view_copy(call *c, view from, view to) {
    view_add(c, 1, from, 0, to);
}
