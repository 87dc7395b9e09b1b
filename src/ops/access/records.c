/* A backlog as records of one size, and what their receivers do with them. */
#include "ops/access/backlog.h"

#include <stdlib.h>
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
            dlai_block_combine(b->mine.type, DLA_COMBINE_REPLACE, p->rows, p->cols,
                               own_entry(b, p->row, p->col), b->mine.ld, p->data, p->ld);
        else
            visit_parts(p, b->mine.type, TILE_ENTRIES, pack_question, &(packer){room, context});
    }
}

static void apply_tile(const backlog *b, const update_tile *tile, void *entries, int64_t ld) {
    for (dla_combination how = DLA_COMBINE_REPLACE; how <= DLA_COMBINE_MIN; how++)
        if (tile->masks[how])
            dlai_block_combine_tile(b->mine.type, how, tile->masks[how], tile + 1, entries, ld);
}

void dlai_backlog_apply(void *context, void *record) {
    const backlog *b = context;
    const update_tile *tile = record;
    apply_tile(b, tile, own_entry(b, tile->row, tile->col), b->mine.ld);
}

void dlai_backlog_answer(void *context, void *record) {
    const backlog *b = context;
    question *q = record;
    dlai_block_combine(b->mine.type, DLA_COMBINE_REPLACE, q->rows, q->cols, own_entry(b, q->row, q->col),
                       b->mine.ld, q + 1, q->rows);
}

void dlai_backlog_take_answer(void *context, void *record) {
    const backlog *b = context;
    const question *q = record;
    dlai_block_combine(b->mine.type, DLA_COMBINE_REPLACE, q->rows, q->cols, q + 1, q->rows, q->data, q->ld);
}

static int64_t place_of(int64_t row, int64_t col) {
    return col << 32 | row;
}

/* By place, and there from the oldest to the newest. */
static int compare_tiles(const void *first, const void *second) {
    const update_tile *x = *(const update_tile *const *)first;
    const update_tile *y = *(const update_tile *const *)second;
    int64_t ahead = place_of(x->row, x->col) - place_of(y->row, y->col);
    return (ahead ? ahead : x - y) > 0 ? 1 : -(x != y);
}

static int64_t first_from(const update_tile **order, int64_t count, int64_t place) {
    int64_t low = 0;
    for (int64_t high = count; low < high;) {
        int64_t middle = (low + high) / 2;
        if (place_of(order[middle]->row, order[middle]->col) < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void update_answer(const backlog *b, const update_tile *tile, question *q) {
    int64_t row = max64(tile->row, q->row);
    int64_t col = max64(tile->col, q->col);
    int64_t rows = min64((int64_t)tile->row + TILE_ROWS, q->row + q->rows) - row;
    int64_t cols = min64((int64_t)tile->col + TILE_COLS, q->col + q->cols) - col;
    dla_scalar room[TILE_ENTRIES] = {0};
    char *in_tile = (char *)room + (row - tile->row + (col - tile->col) * TILE_ROWS) * b->entry_bytes;
    char *in_answer = (char *)(q + 1) + (row - q->row + (col - q->col) * q->rows) * b->entry_bytes;
    dlai_block_combine(b->mine.type, DLA_COMBINE_REPLACE, rows, cols, in_answer, q->rows, in_tile, TILE_ROWS);
    apply_tile(b, tile, room, TILE_ROWS);
    dlai_block_combine(b->mine.type, DLA_COMBINE_REPLACE, rows, cols, in_tile, TILE_ROWS, in_answer, q->rows);
}

void dlai_backlog_update_answers(const backlog *b, const char *updates, int64_t update_count,
                                 const update_tile **order, char *answers, int64_t answer_count) {
    for (int64_t i = 0; i < update_count; i++)
        order[i] = (const update_tile *)(updates + i * b->record_bytes);
    qsort(order, (size_t)update_count, sizeof(update_tile *), compare_tiles);
    for (int64_t k = 0; k < answer_count; k++) {
        question *q = (question *)(answers + k * b->record_bytes);
        for (int64_t col = q->col - q->col % TILE_COLS; col < q->col + q->cols; col += TILE_COLS) {
            int64_t end = first_from(order, update_count, place_of(q->row + q->rows, col));
            for (int64_t i = first_from(order, update_count, place_of(q->row - q->row % TILE_ROWS, col));
                 i < end; i++)
                update_answer(b, order[i], q);
        }
    }
}
