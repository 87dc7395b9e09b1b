#include "ops/access/backlog.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_SLAB_TILES = 64, LARGEST_SLAB_BYTES = 16 << 20, SLOT_GROUP = 32, NEARBY = 16 };

typedef struct tile_slot {
    int64_t key;
    update_tile *tile;
} tile_slot;

backlog dlai_backlog_prepare(call *c, view a) {
    return (backlog){.mine = view_local(a),
                     .me = c->comm.rank,
                     .ranks = c->comm.size,
                     .entry_bytes = type_size(a.type),
                     .record_bytes = (int64_t)sizeof(update_tile) + TILE_ENTRIES * type_size(a.type),
                     .tiles_down = ceil_div(axis_largest_count(a.rows), TILE_ROWS),
                     .tiles_across = ceil_div(axis_largest_count(a.cols), TILE_COLS),
                     .lists = dlai_call_zeros(c, c->comm.size, sizeof(tile_list)),
                     .batch = dlai_call_zeros(c, 1, sizeof(batch))};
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

/* Tiles that lie below each other have neighbouring slots, and a probe steps over such a group. */
static inline uint64_t home_of(int bits, int64_t key) {
    return ((uint64_t)key / SLOT_GROUP * 0x9e3779b97f4a7c15U >> (64 - bits)) ^ (uint64_t)key % SLOT_GROUP;
}

static inline tile_slot *find_slot(tile_slot *slots, int bits, int64_t key) {
    uint64_t at = home_of(bits, key);
    while (slots[at].tile && slots[at].key != key)
        at = (at + SLOT_GROUP + 1) & (((uint64_t)1 << bits) - 1);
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

__attribute__((noinline)) static update_tile *add_tile(backlog *b, int owner, int64_t row, int64_t col) {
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

static inline int64_t key_of(const backlog *b, int owner, int64_t down, int64_t across) {
    return (owner * b->tiles_across + across) * b->tiles_down + down;
}

/* There must be a spare tile. */
static inline update_tile *tile_for(backlog *b, int owner, int64_t down, int64_t across, dla_combination how,
                                    uint32_t mask) {
    int64_t key = key_of(b, owner, down, across);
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
    bool may_hold; /* there are spare tiles enough for a batch */
} update;

__attribute__((noinline)) static bool visit_tiles(const update *u, const piece *p, bool reserving) {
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
            dlai_block_combine(b->mine.type, u->how, rows, cols, p->data + (i + j * p->ld) * b->entry_bytes,
                               p->ld, (char *)(tile + 1) + (top + left * TILE_ROWS) * b->entry_bytes,
                               TILE_ROWS);
        }
    }
    return true;
}

static bool reserve_piece(void *context, const piece *p) {
    const update *u = context;
    return p->owner == u->b->me || visit_tiles(u, p, true);
}

static inline void *values_for_sum(backlog *b, int owner, int64_t down, int64_t across, uint32_t mask) {
    if (!mask)
        return NULL;
    update_tile *tile = tile_for(b, owner, down, across, DLA_COMBINE_SUM, mask);
    mark(b, tile, DLA_COMBINE_SUM, mask);
    return tile + 1;
}

/* What assembly does: a sum that is no larger than a tile, and so meets at most four. */
static inline void add_small_piece(backlog *b, const piece *p) {
    int64_t top = p->row & (TILE_ROWS - 1);
    int64_t left = p->col & (TILE_COLS - 1);
    int64_t down = (p->row - top) / TILE_ROWS;
    int64_t across = (p->col - left) / TILE_COLS;
    uint32_t rows = ((1U << p->rows) - 1) << top;
    uint64_t cols = (uint64_t)mask_of(0, 0, 1, p->cols) << TILE_ROWS * left;
    uint64_t upper = (rows & 0xff) * cols;
    uint64_t lower = (rows >> TILE_ROWS) * cols;
    void *tiles[4];
    tiles[0] = values_for_sum(b, p->owner, down, across, (uint32_t)upper);
    tiles[1] = values_for_sum(b, p->owner, down + 1, across, (uint32_t)lower);
    tiles[2] = values_for_sum(b, p->owner, down, across + 1, (uint32_t)(upper >> TILE_ENTRIES));
    tiles[3] = values_for_sum(b, p->owner, down + 1, across + 1, (uint32_t)(lower >> TILE_ENTRIES));
    dlai_block_add_to_tiles(b->mine.type, p->rows, p->cols, p->data, p->ld, top, left, tiles);
}

static inline void merge_piece(const update *u, const piece *p) {
    const backlog *b = u->b;
    if (p->owner == b->me)
        dlai_block_combine(b->mine.type, u->how, p->rows, p->cols, p->data, p->ld,
                           own_entry(b, p->row, p->col), b->mine.ld);
    else if (u->how == DLA_COMBINE_SUM && p->rows <= TILE_ROWS && p->cols <= TILE_COLS)
        add_small_piece(u->b, p);
    else
        visit_tiles(u, p, false);
}

/* Asks the cache for what a piece will touch: first its slots in the table, and later their tiles. */
static inline void prefetch_remote(const backlog *b, const piece *p, bool tiles) {
    for (int64_t across = p->col / TILE_COLS; across * TILE_COLS < p->col + p->cols; across++) {
        for (int64_t down = p->row / TILE_ROWS; down * TILE_ROWS < p->row + p->rows; down++) {
            int64_t key = key_of(b, p->owner, down, across);
            if (!tiles) {
                __builtin_prefetch(&b->slots[home_of(b->slot_bits, key)], 1);
                continue;
            }
            const char *tile = (const char *)find_slot(b->slots, b->slot_bits, key)->tile;
            for (int64_t at = 0; tile && at < b->record_bytes; at += 64)
                __builtin_prefetch(tile + at, 1);
        }
    }
}

static inline void prefetch_own(const backlog *b, const piece *p) {
    for (int64_t j = 0; j < p->cols; j++) {
        __builtin_prefetch(own_entry(b, p->row, p->col + j), 1);
        __builtin_prefetch(own_entry(b, p->row + p->rows - 1, p->col + j), 1);
    }
}

__attribute__((flatten, noinline)) void dlai_backlog_settle(backlog *b) {
    batch *held = b->batch;
    for (int i = 0; i < held->count; i++)
        if (held->pieces[i].owner != b->me)
            prefetch_remote(b, &held->pieces[i], true);
    for (int i = 0; i < held->count; i++)
        merge_piece(&(update){b, held->hows[i], false}, &held->pieces[i]);
    held->count = 0;
    held->most_tiles = 0;
}

__attribute__((noinline)) static void hold_back(const update *u, const piece *p) {
    backlog *b = u->b;
    batch *held = b->batch;
    if (p->owner == b->me) {
        prefetch_own(b, p);
    } else {
        prefetch_remote(b, p, false);
        held->most_tiles += p->rows * p->cols;
    }
    char *copy = (char *)held->values[held->count];
    dlai_block_combine(b->mine.type, DLA_COMBINE_REPLACE, p->rows, p->cols, p->data, p->ld, copy, p->rows);
    held->pieces[held->count] = (piece){p->owner, p->row, p->col, p->rows, p->cols, copy, p->rows};
    held->hows[held->count] = u->how;
    if (++held->count == BATCH_PIECES)
        dlai_backlog_settle(b);
}

static inline bool take_piece(void *context, const piece *p) {
    const update *u = context;
    batch *held = u->b->batch;
    bool jumps = imaxabs(p->row - held->last_row) + imaxabs(p->col - held->last_col) > NEARBY;
    held->last_row = p->row;
    held->last_col = p->col;
    if ((jumps || held->count > 0) && u->may_hold && p->rows * p->cols <= BATCHED_ENTRIES) {
        hold_back(u, p);
        return true;
    }
    if (held->count > 0)
        dlai_backlog_settle(u->b);
    merge_piece(u, p);
    return true;
}

/* Where the spare tiles may not suffice, a first pass makes the tiles, which do no harm while empty. */
__attribute__((noinline)) static bool take_pieces(update *u, const view *a, const patch *whole) {
    if (!u->may_hold)
        dlai_backlog_settle(u->b);
    return (u->may_hold || visit_pieces(a, whole, reserve_piece, u)) && visit_pieces(a, whole, take_piece, u);
}

__attribute__((flatten)) bool dlai_backlog_update(backlog *b, const view *a, dla_combination how,
                                                  const patch *whole) {
    int64_t entries = whole->rows.count * whole->cols.count;
    bool may_hold = b->batch->most_tiles + entries <= b->spare_count || b->ranks == 1;
    piece only;
    if (may_hold && entries > 0 && is_one_piece(a, whole, b->latest, &only))
        return take_piece(&(update){b, how, true}, &only);
    return take_pieces(&(update){b, how, may_hold}, a, whole);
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
