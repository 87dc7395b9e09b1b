/* A backlog as records of one size, and what their receivers do with them. */
#include "ops/access/backlog.h"

#include <string.h>

/* A record with room for a tile's worth of values after it. */
typedef struct question {
    int32_t row, col, rows, cols;
    char *data;
    int64_t ld;
} question;

_Static_assert(sizeof(question) <= sizeof(update_tile), "both kinds of record have one size");

void dlai_backlog_pack_updates(const backlog *b, record_source room, void *context) {
    for (int step = 1; step < b->ranks; step++) {
        int owner = (b->me + step) % b->ranks;
        for (const update_tile *tile = b->lists[owner].first; tile; tile = tile->next)
            memcpy(room(context, owner), tile, (size_t)b->record_bytes);
    }
}

typedef struct packer {
    record_source room;
    void *context;
} packer;

static bool pack_question(void *context, const piece *p) {
    const packer *out = context;
    *(question *)out->room(out->context, p->owner) =
        (question){(int32_t)p->row, (int32_t)p->col, (int32_t)p->rows, (int32_t)p->cols, p->data, p->ld};
    return true;
}

int64_t dlai_backlog_get_records(const piece *p) {
    int64_t height = min64(p->rows, TILE_ENTRIES);
    return ceil_div(p->rows, height) * ceil_div(p->cols, TILE_ENTRIES / height);
}

void dlai_backlog_pack_gets(const backlog *b, record_source room, void *context) {
    for (int64_t i = 0; i < b->get_count; i++) {
        const piece *p = &b->gets[i];
        if (p->owner == b->me)
            b->kernel->combine(DLA_COMBINE_REPLACE, p->rows, p->cols, own_entry(b, p->row, p->col),
                               b->mine.ld, p->data, p->ld);
        else
            visit_parts(p, b->mine.type, TILE_ENTRIES, pack_question, &(packer){room, context});
    }
}

void dlai_backlog_apply(void *context, void *record) {
    const backlog *b = context;
    const update_tile *tile = record;
    for (dla_combination how = DLA_COMBINE_REPLACE; how <= DLA_COMBINE_MIN; how++)
        if (tile->masks[how])
            b->kernel->combine_tile(how, tile->masks[how], tile + 1, own_entry(b, tile->row, tile->col),
                                    b->mine.ld);
}

void dlai_backlog_answer(void *context, void *record) {
    const backlog *b = context;
    question *q = record;
    b->kernel->combine(DLA_COMBINE_REPLACE, q->rows, q->cols, own_entry(b, q->row, q->col), b->mine.ld, q + 1,
                       q->rows);
}

void dlai_backlog_take_answer(void *context, void *record) {
    const backlog *b = context;
    const question *q = record;
    b->kernel->combine(DLA_COMBINE_REPLACE, q->rows, q->cols, q + 1, q->rows, q->data, q->ld);
}
