#include "dist/move/election.h"

#include "dist/move/messages.h"

/* A message is a candidate and the two columns. */
enum { HEAD = 32 };

static candidate *candidate_in(block message) {
    return (candidate *)(void *)message.data;
}

static block column_in(block message, block model, int which) {
    return block_packed(model.type, message.data + HEAD + which * block_bytes(model), model.rows, 1);
}

election dlai_election_plan(call *c, dla_type type, int64_t length) {
    int64_t bytes = HEAD + 2 * length * type_size(type);
    block mine = block_packed(DLA_BYTE, dlai_call_zeros(c, 1, bytes), bytes, 1);
    block model = block_packed(type, NULL, length, 1);
    return (election){column_in(mine, model, 0), column_in(mine, model, 1), mine,
                      block_scratch(c, DLA_BYTE, bytes, 1)};
}

static void trade(const election *e, comm peers, int partner, bool give, bool take) {
    swap_blocks(peers, CHANNEL_PIVOTS, partner, block_cols(e->mine, 0, give), partner,
                block_cols(e->offered, 0, take));
    if (!take)
        return;
    candidate *best = candidate_in(e->mine), offered = *candidate_in(e->offered);
    if (offered.has_note)
        block_copy(column_in(e->offered, e->note, 1), e->note);
    offered.has_note = best->has_note = offered.has_note || best->has_note;
    if (candidate_beats(offered, *best)) {
        *best = offered;
        block_copy(column_in(e->offered, e->entries, 0), e->entries);
    }
}

/* Recursive doubling. Processes beyond the largest power of two go through a partner below it. */
candidate dlai_elect(const election *e, comm peers, candidate mine) {
    int me = mine.rank = peers.rank, doubling = 1;
    *candidate_in(e->mine) = mine;
    while (doubling <= peers.size / 2)
        doubling *= 2;
    bool is_extra = me >= doubling, has_partner = is_extra || me < peers.size - doubling;
    if (has_partner)
        trade(e, peers, me ^ doubling, is_extra, !is_extra);
    for (int distance = 1; distance < doubling && !is_extra; distance *= 2)
        trade(e, peers, me ^ distance, true, true);
    if (has_partner)
        trade(e, peers, me ^ doubling, !is_extra, is_extra);
    return *candidate_in(e->mine);
}
