/* Brings the entries of one triangle of a band matrix together with their mirror images. */
#pragma once

#include "dist/handles/band.h"
#include "dist/move/router.h"

/* Both are one row, with a column for each pair. */
typedef void (*pair_handler)(void *context, block entries, block images);

typedef struct mirror {
    router router;
    const band *to; /* where the images are */
    pair_handler meet;
    void *context;
    block arrival;
} mirror;

/* It must stay in place. */
void dlai_mirror_plan(call *c, mirror *m, const band *to, pair_handler meet, void *context);

/* Pairs the main diagonal of `from`, and as many on that side as `to` has on the other. Collective. */
void dlai_mirror_walk(mirror *m, const band *from, bool lower);
