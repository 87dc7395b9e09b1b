/* The choice of a pivot among processes, in one exchange that also carries entries. */
#pragma once

#include "core/block/block.h"
#include "dist/handles/call.h"

typedef struct candidate {
    double size;
    int64_t index; /* negative for none */
    int32_t rank;  /* of the process that offered it; set by the election */
    int32_t has_note;
} candidate;

static const candidate NO_CANDIDATE = {.index = -1};

/* NaN is the largest size, and of equals the lowest index wins. */
static inline bool candidate_beats(candidate x, candidate y) {
    if (x.index < 0 || y.index < 0)
        return x.index >= 0;
    return scalars_same(x.size, y.size) ? x.index < y.index : x.size > y.size || isnan(x.size);
}

/* Each process fills in the first column, and at most one the second. Afterwards all have the winner's and
 * that one's. */
typedef struct election {
    block entries, note;
    block mine, offered; /* whole messages */
} election;

election dlai_election_plan(call *c, dla_type type, int64_t length);

/* Collective over the peers. */
candidate dlai_elect(const election *e, comm peers, candidate mine);
