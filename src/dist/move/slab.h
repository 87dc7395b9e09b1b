/* Rows cut as a band matrix's are, as one end of the redistribution engine. */
#pragma once

#include "dist/handles/band.h"
#include "dist/move/transfer.h"

typedef struct slab {
    call *c;
    const band *band;
    cut cut;
    holding *holdings; /* two lists, one for each end */
} slab;

/* Scratch as a slab view, which has its rows cut as a band matrix's are, and no grid. So it serves for local
 * work, for the band's products and solves, and for dlai_slab_end(), but for nothing else that communicates.
 */
view dlai_slab_view(call *c, const band *b, dla_type type, int64_t cols);

static inline bool view_is_slab(view v) {
    return !v.grid;
}

/* This process's rows, with all columns even if there are no rows. */
static inline block slab_local(view v) {
    block mine = view_local(v);
    mine.cols = v.cols.length;
    return mine;
}

slab dlai_slab_plan(call *c, const band *b, cut at);

static inline int64_t slab_rows(const slab *s) {
    return span_length(band_span(s->band, s->band->part, s->cut));
}

/* The other end of a load or a store, for a slab view too. It lasts until the next. */
endpoint dlai_slab_end(const slab *s, view v);

/* `mine` begins with this process's rows, and is stored the same way round everywhere. Collective. */
void dlai_slab_load(const slab *s, endpoint from, block mine);

/* to = alpha mine + beta to. Where the parts overlap, they add up. Collective. */
void dlai_slab_store(const slab *s, dla_scalar alpha, block mine, dla_scalar beta, endpoint to);

/* target = alpha source + beta target, for parts that do not overlap. Collective. */
void dlai_slab_add(dla_scalar alpha, const slab *from, block source, dla_scalar beta, const slab *to,
                   block target);
