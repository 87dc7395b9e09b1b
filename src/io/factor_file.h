/* The file of factors, whole or partly done; docs/files.md gives the format. These work inside any call, on a
 * handle whose matrix may be any view. Failures are agreed. */
#pragma once

#include "dist/handles/factors.h"
#include "io/stored_array.h"

#define FACTOR_MAGIC "\211DLAF\r\n\n"

/* Version 2 adds LQ and packed storage, and is written only for those. */
enum { FACTOR_VERSION = 2 };

/* As in the file, where the words are little-endian. */
typedef struct factor_header {
    char magic[8];
    int64_t version, method, type, triangle, rows, cols;
    int64_t columns_done, rank, zero_pivot;
    double tolerance; /* -1 for the default */
    uint64_t fingerprint;
    int64_t packed;
    uint64_t lists_checksum, entries_checksum, header_checksum;
} factor_header;

_Static_assert(sizeof(factor_header) == 128, "the header has no padding");

/* The bytes of the pivots and the scalars, which lie between the header and the entries. */
static inline int64_t factor_lists_bytes(const factor_header *h) {
    return round_up(4 * h->cols, 16) + min64(h->rows, h->cols) * type_size((dla_type)h->type);
}

typedef struct factor_stamp {
    int64_t columns_done; /* min(rows, cols) when the factorization is complete */
    uint64_t fingerprint; /* of the original matrix, or 0 */
} factor_stamp;

/* A digest of the entries, never 0, that does not depend on the layout. `part` is the triangle that counts,
 * or 0 for all. Collective. */
uint64_t dlai_fingerprint(call *c, view a, dla_triangle part);

typedef struct saving {
    const dla_factors *factors;
    factor_stamp stamp;
    const char *path;
    stored_array entries;
    char *lists;
} saving;

saving dlai_factor_file_plan(call *c, const dla_factors *f, const char *path);

/* Replaces the file by the factors and the stamp as they are now. Collective. */
void dlai_factor_file_save(saving *s);

typedef struct factor_input {
    file file;
    factor_header header; /* checked, and the same on every rank */
    dla_triangle only;    /* set this after opening to load one triangle alone */
} factor_input;

/* Collective. Whatever the outcome, dlai_file_close() must follow. */
bool dlai_factor_file_open(call *c, factor_input *input, const char *path);

/* Fills a handle that has the header's method, type and size. With `verify_first`, the entries are read
 * twice, so that a damaged file leaves the handle and its matrix as they were. Collective; it allocates. */
bool dlai_factor_file_load(call *c, factor_input *input, dla_factors *f, bool verify_first);
