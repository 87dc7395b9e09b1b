/* An array of the host's with a twin on the device. In each column, one span of bytes may be stale on the
 * host and another on the device. Where a use would split a span, more is copied than it needs. */
#pragma once

#include "core/device/session.h"

typedef enum bus_end { ON_HOST, ON_DEVICE } bus_end;

typedef struct column_state {
    span stale[2];  /* by side */
    int64_t ticket; /* of the device's latest use */
} column_state;

typedef struct rectangle {
    span rows, cols;
} rectangle;

static inline block block_within(block b, rectangle r) {
    return block_part(b, r.rows.start, r.cols.start, span_length(r.rows), span_length(r.cols));
}

static inline bool is_void(span s) {
    return s.start >= s.end;
}

typedef struct mirror {
    struct mirror *next;
    block sides[2]; /* bytes; within a single column, blocks of any shape may lie */
    column_state *columns;
    bool is_home;    /* the device's side outlasts the call */
    bool is_on_host; /* the device's side is out of use */
    /* What the host has been given since the device's latest use: to read, to write, and as a copy that the
     * columns do not record. */
    rectangle fetched[2];
    block glimpsed;
} mirror;

static inline rectangle all_of(const mirror *m) {
    return (rectangle){{0, m->sides[ON_HOST].rows}, {0, m->sides[ON_HOST].cols}};
}

/* The device's side for a block, in bytes and without an address. Tall columns are aligned. */
static inline block mirror_shape(block b) {
    block bytes = block_as_bytes(b);
    int64_t padded = round_up(bytes.rows, DEVICE_ALIGNMENT);
    bool pads = bytes.rows >= 8 * (int64_t)DEVICE_ALIGNMENT && padded / type_size(b.type) <= MAX_DIMENSION;
    return (block){DLA_BYTE, NULL, bytes.rows, bytes.cols,
                   .ld = pads ? padded : max64(type_size(b.type), bytes.rows)};
}

/* These add a mirror to the thread's, and take it out. The first makes it stale on a side unless that is
 * negative, and is refused if the memory has a mirror already. */
bool dlai_mirror_link(mirror *m, int stale_side);
void dlai_mirror_unlink(const mirror *m);
/* Brings all of it up to date on one side. */
void dlai_mirror_use(mirror *m, bus_end where, intent how);

/* Its part that surrounds a block. */
rectangle dlai_mirror_cover(const mirror *m, block b);

/* Where a block lies in a mirror that the device may use. */
typedef struct location {
    mirror *mirror; /* NULL if there is none */
    rectangle cover;
    bool is_exact; /* the block is all of that */
    block device;  /* seen as the block is */
} location;

location dlai_locate(block b);
bool dlai_is_current(const location *at, bus_end where);
/* The first is due before the computing lane is given work on the block, and the second after. */
void dlai_bring_to_device(const location *at, intent how);
void dlai_note_device_use(const location *at);
