#include "dist/move/slab.h"

slab dlai_slab_plan(call *c, const band *b, cut at) {
    dlai_transfer_prepare(c, b->stored.type, b->stored.type);
    return (slab){c, b, at, dlai_call_scratch(c, 2 * (int64_t)c->comm.size, sizeof(holding))};
}

/* Consecutive indices are one block of a layout with more processes than blocks. */
static axis axis_of_span(span held, int64_t length) {
    int64_t size = span_length(held);
    if (size <= 0)
        return (axis){length, 1, 0, 1, -1, OVER_NOTHING};
    int64_t before = ceil_div(held.start, size);
    return (axis){length,      size,        before * size - held.start, (int)(length / size + 2),
                  (int)before, OVER_NOTHING};
}

static view view_of_part(const slab *s, int part, block mine, bool flipped) {
    axis rows = axis_of_span(band_span(s->band, part, s->cut), s->cut.length);
    axis cols = {mine.cols, 1, 0, 1, rows.me < 0 ? -1 : 0, OVER_NOTHING};
    view v = {
        mine.type, NULL, rows, cols, mine.data, mine.ld, mine.transposed, .conjugated = mine.conjugated};
    return flipped ? view_transpose(v) : v;
}

static endpoint listed(const slab *s, block mine, bool flipped) {
    for (int rank = 0; rank < s->c->comm.size; rank++) {
        int part = band_part_of_rank(s->band, dlai_call_rank_in(s->c, s->band->grid, rank));
        view v = view_of_part(s, part, mine, flipped);
        s->holdings[rank] = (holding){v.type, v.transposed, v.rows, v.cols};
    }
    return (endpoint){ENDPOINT_LISTED, view_of_part(s, s->band->part, mine, flipped),
                      .holdings = s->holdings};
}

view dlai_slab_view(call *c, const band *b, dla_type type, int64_t cols) {
    block mine = block_scratch(c, type, span_length(band_rows(b)), cols);
    return view_of_part(&(slab){.band = b, .cut = band_row_cut(b)}, b->part, mine, false);
}

endpoint dlai_slab_end(const slab *s, view v) {
    if (!view_is_slab(v))
        return endpoint_on_grid(v);
    return listed(&(slab){s->c, s->band, band_row_cut(s->band), s->holdings + s->c->comm.size}, slab_local(v),
                  false);
}

/* The engine cannot turn a list round, so both ends are turned here whenever the target is transposed. */
static endpoint turned(endpoint other, bool flipped) {
    other.mine = flipped ? view_transpose(other.mine) : other.mine;
    return other;
}

void dlai_slab_load(const slab *s, endpoint from, block mine) {
    dlai_transfer(s->c, 1, turned(from, mine.transposed), 0, listed(s, mine, mine.transposed));
}

void dlai_slab_store(const slab *s, dla_scalar alpha, block mine, dla_scalar beta, endpoint to) {
    if (s->band->parts > 1 && s->cut.start_shift != s->cut.end_shift) {
        dlai_block_scale(beta, view_local(to.mine));
        beta = 1;
    }
    dlai_transfer(s->c, alpha, listed(s, mine, to.mine.transposed), beta, turned(to, to.mine.transposed));
}

void dlai_slab_add(dla_scalar alpha, const slab *from, block source, dla_scalar beta, const slab *to,
                   block target) {
    dlai_transfer(to->c, alpha, listed(from, source, target.transposed), beta,
                  listed(to, target, target.transposed));
}
