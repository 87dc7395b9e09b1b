#include "ops/band/mirror.h"

#include "dist/handles/view.h"

/* Rows whose diagonals are walked together, so that they stay in the cache. */
enum { STRIP = 128 };

static void meet_arrival(void *context, void *record) {
    const mirror *m = context;
    const moving_entry *e = record;
    block image;
    dlai_block_set(m->arrival, 0, 0, e->value);
    if (band_holds(m->to, e->row, e->col, &image))
        m->meet(m->context, m->arrival, image);
}

void dlai_mirror_plan(call *c, mirror *m, const band *to, pair_handler meet, void *context) {
    *m = (mirror){dlai_router_plan(c, sizeof(moving_entry), meet_arrival, NULL, m), to, meet, context,
                  block_scratch(c, to->stored.type, 1, 1)};
}

/* The entries (j - offset, j) for j in `cols`. Only those beside a part's ends have to travel. */
static void walk_diagonal(mirror *m, const band *from, int64_t offset, span cols) {
    span held = band_rows(m->to);
    span near = span_overlap(cols, held);
    for (int64_t j = cols.start; j < cols.end; j++) {
        if (j == near.start && near.start < near.end) {
            m->meet(m->context, band_diagonal(from, offset, near),
                    band_diagonal(m->to, -offset, (span){near.start - offset, near.end - offset}));
            j = near.end - 1;
        } else {
            post_entry(&m->router, band_owner(m->to, j), j, j - offset,
                       dlai_block_get(band_diagonal(from, offset, (span){j, j + 1}), 0, 0));
        }
    }
}

void dlai_mirror_walk(mirror *m, const band *from, bool lower) {
    span rows = band_rows(from);
    int64_t width = lower ? min64(from->lower, m->to->upper) : min64(from->upper, m->to->lower);
    for (int64_t start = rows.start; start < rows.end; start += STRIP)
        for (int64_t offset = lower ? -width : 0; offset <= (lower ? 0 : width); offset++)
            walk_diagonal(
                m, from, offset,
                (span){max64(0, start + offset), min64(from->n, min64(rows.end, start + STRIP) + offset)});
    dlai_router_finish(&m->router);
}
