#include "ops/access/backlog.h"

#include <string.h>

enum { FIRST_SLAB_TILES = 64, LARGEST_SLAB_BYTES = 16 << 20, SLOTS_PER_LINE = 4 };

typedef struct tile_slot {
    int64_t key;
    update_tile *tile;
} tile_slot;

/* A record with room for a tile's worth of values after it. */
typedef struct question {
    int32_t row, col, rows, cols;
    char *data;
    int64_t ld;
} question;

_Static_assert(sizeof(question) <= sizeof(update_tile), "both kinds of record have one size");

backlog dlai_backlog_prepare(call *c, view a) {
    return (backlog){.mine = view_local(a),
                     .me = c->comm.rank,
                     .ranks = c->comm.size,
                     .kernel = updates_for(a.type),
                     .entry_bytes = type_size(a.type),
                     .record_bytes = (int64_t)sizeof(update_tile) + TILE_ENTRIES * type_size(a.type),
                     .tiles_down = ceil_div(axis_largest_count(a.rows), TILE_ROWS),
                     .tiles_across = ceil_div(axis_largest_count(a.cols), TILE_COLS),
                     .lists = dlai_call_zeros(c, c->comm.size, sizeof(tile_list))};
}

void dlai_backlog_clear(backlog *b) {
    dlai_workspace_free(&b->slabs);
    dlai_free(b->slots);
    dlai_free(b->gets);
    memset(b->lists, 0, (size_t)b->ranks * sizeof *b->lists);
    b->slots = NULL;
    b->gets = NULL;
    b->slot_bits = 0;
    b->tile_count = b->spare_count = b->get_count = b->get_capacity = 0;
}

static inline char *own_entry(const backlog *b, int64_t row, int64_t col) {
    return b->mine.data + (row + col * b->mine.ld) * b->entry_bytes;
}

/* Tiles that lie below each other share a cache line of the table. */
static inline tile_slot *find_slot(tile_slot *slots, int bits, int64_t key) {
    uint64_t at = ((uint64_t)key / SLOTS_PER_LINE * 0x9e3779b97f4a7c15U >> (64 - bits)) ^
                  (uint64_t)key % SLOTS_PER_LINE;
    while (slots[at].tile && slots[at].key != key)
        at = (at + 1) & (((uint64_t)1 << bits) - 1);
    return &slots[at];
}

static bool grow_table(backlog *b, int64_t tiles) {
    int bits = b->slot_bits;
    while ((int64_t)1 << bits < 2 * tiles)
        bits++;
    if (bits == b->slot_bits)
        return true;
    tile_slot *slots = dlai_allocate((int64_t)sizeof *slots << bits, true);
    if (!slots)
        return false;
    for (int64_t i = 0; b->slots && i < (int64_t)1 << b->slot_bits; i++)
        if (b->slots[i].tile)
            *find_slot(slots, bits, b->slots[i].key) = b->slots[i];
    dlai_free(b->slots);
    b->slots = slots;
    b->slot_bits = bits;
    return true;
}

static bool add_slab(backlog *b) {
    int64_t count = min64(max64(FIRST_SLAB_TILES, b->tile_count), LARGEST_SLAB_BYTES / b->record_bytes);
    b->spare = grow_table(b, b->tile_count + count) ? dlai_allocate(count * b->record_bytes, false) : NULL;
    if (!b->spare)
        return false;
    dlai_workspace_adopt(&b->slabs, b->spare);
    b->spare_count = count;
    return true;
}

static update_tile *add_tile(backlog *b, int owner, int64_t row, int64_t col) {
    update_tile *tile = memset(b->spare, 0, (size_t)b->record_bytes);
    b->spare += b->record_bytes;
    b->spare_count--;
    b->tile_count++;
    tile->row = (int32_t)row;
    tile->col = (int32_t)col;
    tile_list *list = &b->lists[owner];
    *(list->count++ ? &list->last->next : &list->first) = tile;
    return list->last = tile;
}

/* A put merges with anything, but sums, maxima and minima of one entry do not merge with each other. */
static inline bool can_merge(const update_tile *tile, dla_combination how, uint32_t mask) {
    const uint32_t *masks = tile->masks;
    uint32_t others =
        (masks[DLA_COMBINE_SUM] | masks[DLA_COMBINE_MAX] | masks[DLA_COMBINE_MIN]) & ~masks[how];
    return how == DLA_COMBINE_REPLACE || !(others & mask);
}

/* There must be a spare tile. */
static inline update_tile *tile_for(backlog *b, int owner, int64_t down, int64_t across, dla_combination how,
                                    uint32_t mask) {
    int64_t key = (owner * b->tiles_across + across) * b->tiles_down + down;
    tile_slot *slot = find_slot(b->slots, b->slot_bits, key);
    if (!slot->tile || !can_merge(slot->tile, how, mask))
        *slot = (tile_slot){key, add_tile(b, owner, down * TILE_ROWS, across * TILE_COLS)};
    return slot->tile;
}

/* Readies the entries for the kernel. Untouched ones are zero, which suits a sum. */
static inline void mark(const backlog *b, update_tile *tile, dla_combination how, uint32_t mask) {
    if (how == DLA_COMBINE_REPLACE) {
        for (int other = DLA_COMBINE_SUM; other <= DLA_COMBINE_MIN; other++)
            tile->masks[other] &= ~mask;
    }
    uint32_t fresh = mask & ~(tile->masks[DLA_COMBINE_REPLACE] | tile->masks[how]);
    tile->masks[how] |= fresh;
    for (; how >= DLA_COMBINE_MAX && fresh; fresh &= fresh - 1)
        dlai_block_set(block_packed(b->mine.type, tile + 1, TILE_ENTRIES, 1), __builtin_ctz(fresh), 0,
                       how == DLA_COMBINE_MAX ? -INFINITY : INFINITY);
}

static inline uint32_t mask_of(int64_t row, int64_t col, int64_t rows, int64_t cols) {
    _Static_assert(TILE_ROWS == 8 && TILE_COLS == 4, "a mask has a byte for each column");
    return (((1U << rows) - 1) * (0x01010101U >> TILE_ROWS * (TILE_COLS - cols))) << (row + TILE_ROWS * col);
}

typedef struct update {
    backlog *b;
    dla_combination how;
} update;

static inline bool visit_tiles(const update *u, const piece *p, bool reserving) {
    backlog *b = u->b;
    for (int64_t j = 0, cols; j < p->cols; j += cols) {
        int64_t left = (p->col + j) & (TILE_COLS - 1);
        cols = min64(TILE_COLS - left, p->cols - j);
        for (int64_t i = 0, rows; i < p->rows; i += rows) {
            int64_t top = (p->row + i) & (TILE_ROWS - 1);
            rows = min64(TILE_ROWS - top, p->rows - i);
            if (reserving && b->spare_count == 0 && !add_slab(b))
                return false;
            uint32_t mask = mask_of(top, left, rows, cols);
            update_tile *tile =
                tile_for(b, p->owner, (p->row + i) / TILE_ROWS, (p->col + j) / TILE_COLS, u->how, mask);
            if (reserving)
                continue;
            mark(b, tile, u->how, mask);
            b->kernel->combine(u->how, rows, cols, p->data + (i + j * p->ld) * b->entry_bytes, p->ld,
                               (char *)(tile + 1) + (top + left * TILE_ROWS) * b->entry_bytes, TILE_ROWS);
        }
    }
    return true;
}

static bool reserve_piece(void *context, const piece *p) {
    const update *u = context;
    return p->owner == u->b->me || visit_tiles(u, p, true);
}

static inline bool merge_piece(void *context, const piece *p) {
    const update *u = context;
    const backlog *b = u->b;
    if (p->owner != b->me)
        return visit_tiles(u, p, false);
    b->kernel->combine(u->how, p->rows, p->cols, p->data, p->ld, own_entry(b, p->row, p->col), b->mine.ld);
    return true;
}

/* Where the spare tiles may not suffice, a first pass makes the tiles, which do no harm while empty. */
__attribute__((flatten)) bool dlai_backlog_update(backlog *b, const view *a, dla_combination how,
                                                  const patch *whole) {
    update u = {b, how};
    bool has_room = whole->rows.count * whole->cols.count <= b->spare_count || b->ranks == 1;
    return (has_room || visit_pieces(a, whole, reserve_piece, &u)) && visit_pieces(a, whole, merge_piece, &u);
}

static bool note_get(void *context, const piece *p) {
    backlog *b = context;
    if (b->get_count == b->get_capacity) {
        int64_t capacity = 2 * b->get_capacity + 16;
        piece *gets = dlai_allocate(capacity * (int64_t)sizeof *gets, false);
        if (!gets)
            return false;
        if (b->gets)
            memcpy(gets, b->gets, (size_t)b->get_count * sizeof *gets);
        dlai_free(b->gets);
        b->gets = gets;
        b->get_capacity = capacity;
    }
    b->gets[b->get_count++] = *p;
    return true;
}

bool dlai_backlog_get(backlog *b, const view *a, const patch *whole) {
    int64_t before = b->get_count;
    if (visit_pieces(a, whole, note_get, b))
        return true;
    b->get_count = before;
    return false;
}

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
