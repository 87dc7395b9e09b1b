/* Rows cut as a band matrix's are, as one end of the redistribution engine. */
#pragma once

#include "dist/handles/band.h"
#include "dist/move/transfer.h"

typedef struct slab {
    call *c;
    const band *band;
    cut cut;
    holding *holdings;
} slab;

slab dlai_slab_plan(call *c, const band *b, cut at);

static inline int64_t slab_rows(const slab *s) {
    return span_length(band_span(s->band, s->band->part, s->cut));
}

/* `mine` begins with this process's rows, and is stored the same way round everywhere. Collective. */
void dlai_slab_load(const slab *s, endpoint from, block mine);

/* to = alpha mine + beta to. Where the parts overlap, they add up. Collective. */
void dlai_slab_store(const slab *s, dla_scalar alpha, block mine, dla_scalar beta, endpoint to);
