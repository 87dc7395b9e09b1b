/* The transfers that wait for a fence or a completion. Updates are merged in small tiles of their owner's
 * storage, so that their memory follows the entries that they touch. Those of the rank's own entries are
 * applied in place. All of this is local. */
#pragma once

#include "ops/access/pieces.h"

/* A record. The values follow it, and each is in at most one mask. */
typedef struct update_tile {
    int32_t row, col;
    struct update_tile *next; /* for the same owner */
    uint32_t masks[DLA_COMBINE_MIN + 1];
} update_tile;

typedef struct tile_list {
    update_tile *first, *last;
    int64_t count;
} tile_list;

enum { BATCH_PIECES = 32, BATCHED_ENTRIES = 16 };

/* Small updates that jump about are held back in a batch, so that their cache misses overlap. */
typedef struct batch {
    int count;
    int64_t most_tiles; /* that they may need */
    int64_t last_row, last_col;
    piece pieces[BATCH_PIECES];
    dla_combination hows[BATCH_PIECES];
    dla_scalar values[BATCH_PIECES][BATCHED_ENTRIES];
} batch;

typedef struct backlog {
    block mine;
    int me, ranks;
    int64_t entry_bytes, record_bytes;
    int64_t tiles_down, tiles_across; /* on the rank that has the most */
    struct tile_slot *slots;          /* a hash table of the newest tile at each place */
    int slot_bits;
    workspace slabs;
    char *spare;
    int64_t tile_count, spare_count;
    tile_list *lists; /* by owner, oldest first */
    piece *gets;
    int64_t get_count, get_capacity;
    batch *batch;
    known_run latest[2];
} backlog;

static inline char *own_entry(const backlog *b, int64_t row, int64_t col) {
    return b->mine.data + (row + col * b->mine.ld) * b->entry_bytes;
}

backlog dlai_backlog_prepare(call *c, view a);

/* Forgets the transfers and frees their memory. */
void dlai_backlog_clear(backlog *b);

/* Each takes the whole patch or, if memory runs out, none of it. */
bool dlai_backlog_update(backlog *b, const view *a, dla_combination how, const patch *whole);
bool dlai_backlog_get(backlog *b, const view *a, const patch *whole);

/* Merges the updates that are held back, as it must before any are counted or packed. */
void dlai_backlog_settle(backlog *b);

/* Gives room for one record to an owner. */
typedef void *(*record_source)(void *context, int owner);

/* These write the records for other ranks. The second also answers the gets of this rank's own entries. */
void dlai_backlog_pack_updates(const backlog *b, record_source room, void *context);
void dlai_backlog_pack_gets(const backlog *b, record_source room, void *context);

/* The number of records that ask for a piece. */
int64_t dlai_backlog_get_records(const piece *p);

/* Record handlers, whose context is a backlog: two for the owner, and one for an answer that has come back.
 */
void dlai_backlog_apply(void *context, void *record);
void dlai_backlog_answer(void *context, void *record);
void dlai_backlog_take_answer(void *context, void *record);

/* Applies update records, in their order, to answers that were given without them. `order` is room for a
 * pointer to each update. */
void dlai_backlog_update_answers(const backlog *b, const char *updates, int64_t update_count,
                                 const update_tile **order, char *answers, int64_t answer_count);
