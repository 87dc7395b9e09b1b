/* A matrix in this process's memory. Its entries are touched only through backend.h. */
#pragma once

#include "core/common.h"

/* Column-major storage, seen as it is or through a transposition and a conjugation. `rows` and `cols` are as
 * seen. A block that is written to is never conjugated. */
typedef struct block {
    dla_type type;
    char *data;
    int64_t rows, cols, ld;
    bool transposed, conjugated;
} block;

/* The backend may read so far beyond a workspace that LAPACK reduces. */
enum { SPARE_COLS = 1 };

static inline block block_packed(dla_type type, void *data, int64_t rows, int64_t cols) {
    return (block){.type = type, .data = data, .rows = rows, .cols = cols, .ld = max64(1, rows)};
}

static inline bool block_is_empty(block b) {
    return b.rows == 0 || b.cols == 0;
}

static inline int64_t block_bytes(block b) {
    return b.rows * b.cols * type_size(b.type);
}

static inline char *block_at(block b, int64_t row, int64_t col) {
    return b.data + (b.transposed ? col + row * b.ld : row + col * b.ld) * type_size(b.type);
}

static inline block block_part(block b, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    if (rows > 0 && cols > 0)
        b.data = block_at(b, row, col);
    b.rows = rows;
    b.cols = cols;
    return b;
}

static inline block block_rows(block b, int64_t start, int64_t end) {
    return block_part(b, start, 0, end - start, b.cols);
}

static inline block block_cols(block b, int64_t start, int64_t end) {
    return block_part(b, 0, start, b.rows, end - start);
}

static inline block block_transpose(block b) {
    int64_t rows = b.rows;
    b.rows = b.cols;
    b.cols = rows;
    b.transposed = !b.transposed;
    return b;
}

static inline block block_adjoint(block b) {
    b.conjugated = !b.conjugated && type_is_complex(b.type);
    return block_transpose(b);
}

static inline block block_stored(block b) {
    return b.transposed ? block_transpose(b) : b;
}

static inline block column_at(block b, int64_t col) {
    return block_cols(b, col, col + 1);
}

static inline block block_conjugate(block b) {
    return block_transpose(block_adjoint(b));
}

/* Another shape, packed into the memory of `room`. */
static inline block block_reshape(block room, int64_t rows, int64_t cols) {
    return block_packed(room.type, room.data, rows, cols);
}

/* A packed block's entries as one column. */
static inline block block_flat(block b) {
    return block_reshape(b, b.rows * b.cols, 1);
}

/* Takes a packed block off the front of `room`, which is packed too. */
static inline block block_take(block *room, int64_t rows, int64_t cols) {
    block taken = block_reshape(*room, rows, cols);
    *room = block_rows(block_flat(*room), rows * cols, room->rows * room->cols);
    return taken;
}

/* The diagonal as a column. */
static inline block block_diagonal(block b) {
    return (block){b.type, b.data, min64(b.rows, b.cols), 1, b.ld + 1, true, b.conjugated};
}

/* The real or imaginary parts of an untransposed complex column, as a column. */
static inline block column_parts(block column, bool imaginary) {
    block parts = block_packed(real_type_of(column.type), column.data, 2, column.rows);
    return block_transpose(block_rows(parts, imaginary, imaginary + 1));
}

/* The storage as bytes, and an untransposed block's as real numbers. */
static inline block block_as_bytes(block b) {
    b = block_stored(b);
    return (block){DLA_BYTE, b.data, b.rows * type_size(b.type), b.cols, .ld = b.ld * type_size(b.type)};
}

static inline block block_as_reals(block b) {
    int64_t parts = type_is_complex(b.type) ? 2 : 1;
    return (block){real_type_of(b.type), b.data, b.rows * parts, b.cols, .ld = b.ld * parts};
}

/* Arrays of the host's, as columns. */
static inline block block_of_doubles(double *numbers, int64_t count) {
    return block_packed(DLA_F64, numbers, count, 1);
}

static inline block block_of_indices(int32_t *indices, int64_t count) {
    return block_packed(DLA_I32, indices, count, 1);
}

/* A block's memory as room for one index for each entry. */
static inline int32_t *indices_in(block room) {
    return (int32_t *)(void *)room.data;
}

static inline void *records_in(block room) {
    return room.data;
}

static inline block block_of_records(void *records, int64_t count, size_t size) {
    return block_packed(DLA_BYTE, records, (int64_t)size, count);
}

/* Which part of a square matrix, as seen, is meant. */
typedef struct triangle {
    bool lower, unit;
} triangle;

static const triangle LOWER = {.lower = true}, UPPER = {.lower = false};
static const triangle UNIT_LOWER = {.lower = true, .unit = true}, UNIT_UPPER = {.unit = true};

/* Whether the two share a byte: where their matrices live, and at their own addresses. */
bool dlai_blocks_overlap(block a, block b);
bool dlai_addresses_overlap(block a, block b);

/* Why the type cannot hold the value, in words that the type's name completes; NULL if it can. */
const char *dlai_unfit_for(dla_type type, dla_scalar value);
