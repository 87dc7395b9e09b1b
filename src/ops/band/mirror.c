#include "ops/band/mirror.h"

#include "ops/band/band.h"

/* Rows whose diagonals are walked together, so that they stay in the cache. */
enum { STRIP = 128 };

static void meet_arrival(void *context, void *record) {
    const mirror *m = context;
    const moving_entry *e = record;
    block image;
    block entry = block_packed(m->to->stored.type, &(dla_scalar){0}, 1, 1);
    dlai_block_set(entry, 0, 0, e->value);
    if (band_holds(m->to, e->row, e->col, &image))
        m->meet(m->context, entry, image);
}

mirror *dlai_mirror_walk_prepare(call *c, const band *to, pair_handler meet, void *context) {
    mirror *m = dlai_call_scratch(c, 1, sizeof *m);
    if (m)
        *m = (mirror){dlai_router_prepare(c, sizeof(moving_entry), meet_arrival, NULL, m), to, meet, context};
    return m;
}

/* The entries (j - offset, j) for j in `cols`. Only those beside a part's ends have to travel. */
static void walk_diagonal(mirror *m, const band *from, int64_t offset, span cols) {
    span held = band_rows(m->to);
    span near = {max64(cols.start, held.start), min64(cols.end, held.end)};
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

typedef struct completion {
    job job;
    mirror *mirror;
    const band *from;
    bool lower;
} completion;

static void store_conjugates(void *context, block entries, block images) {
    (void)context;
    entries.conjugated = true;
    block_copy(entries, images);
}

/* The two may be cut differently, so the given triangle too arrives as a mirror image. */
static void complete(job *self) {
    const completion *plan = (completion *)self;
    const band *whole = plan->mirror->to;
    dlai_mirror_walk(plan->mirror, plan->from, plan->lower);
    dlai_mirror_walk(plan->mirror, whole, !plan->lower);
    block main = band_diagonal(whole, 0, band_rows(whole));
    for (int64_t j = 0; j < main.cols && type_is_complex(main.type); j++)
        dlai_block_set(main, 0, j, creal(dlai_block_get(main, 0, j)));
}

job *dlai_band_completion_prepare(call *c, const band *from, bool lower, dla_matrix *whole) {
    int64_t width = lower ? from->lower : from->upper;
    dlai_band_allocate(c, whole, from->grid, from->stored.type, from->n, width, width);
    mirror *m = dlai_mirror_walk_prepare(c, matrix_band(whole), store_conjugates, NULL);
    completion *plan = dlai_call_scratch(c, 1, sizeof *plan);
    if (plan)
        *plan = (completion){{complete}, m, from, lower};
    return (job *)plan;
}
