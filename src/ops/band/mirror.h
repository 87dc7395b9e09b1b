/* Brings the entries of one triangle of a band matrix together with their mirror images. */
#pragma once

#include "dist/handles/matrix.h"
#include "dist/move/router.h"

/* Both are one row, with a column for each pair. */
typedef void (*pair_handler)(void *context, block entries, block images);

typedef struct mirror {
    router router;
    const band *to; /* where the images are */
    pair_handler meet;
    void *context;
} mirror;

mirror *dlai_mirror_walk_prepare(call *c, const band *to, pair_handler meet, void *context);

/* Pairs the main diagonal of `from`, and as many on that side as `to` has on the other. Collective. */
void dlai_mirror_walk(mirror *m, const band *from, bool lower);

/* Fills a zeroed handle with the Hermitian matrix that one triangle stands for, once the job has run. */
job *dlai_band_completion_prepare(call *c, const band *from, bool lower, dla_matrix *whole);
