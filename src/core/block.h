/* A matrix in this process's memory, and what can be done with it. Algorithms reach the kernels only here. */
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

dla_scalar dlai_block_get(block b, int64_t row, int64_t col);
void dlai_block_set(block b, int64_t row, int64_t col, dla_scalar value);

/* Whether the two share a byte. */
bool dlai_blocks_overlap(block a, block b);

/* The largest magnitude of a real or imaginary part, and infinite for NaN. */
double dlai_block_largest_part(block b);

void dlai_block_fill(block b, dla_scalar value);

/* B = alpha B; zero gives zeros whatever B held. */
void dlai_block_scale(dla_scalar alpha, block b);

/* Divides an untransposed column by a pivot, through its reciprocal if that is safe. Zero changes nothing. */
void dlai_block_divide(block column, dla_scalar pivot);

/* to = alpha from + beta to, for one type. `to` is not read when beta is 0. */
void dlai_block_add(dla_scalar alpha, block from, dla_scalar beta, block to);
void dlai_block_copy(block from, block to);

/* C = alpha A B + beta C. A conjugated operand is fastest when it is transposed relative to C. */
void dlai_block_gemm(dla_scalar alpha, block a, block b, dla_scalar beta, block c);

/* Whether the BLAS can apply an operand's conjugation. */
bool dlai_blas_takes(block operand, block result);

/* Which part of a square matrix, as seen, is meant. */
typedef struct triangle {
    bool lower, unit;
} triangle;

/* Whether the BLAS and LAPACK, which multiply by the diagonal's reciprocals, can take the triangle. */
bool dlai_diagonal_is_safe(block t);

/* B = T^-1 B, and B = alpha T B. */
void dlai_block_trsm(triangle shape, block t, block b);
void dlai_block_trmm(triangle shape, dla_scalar alpha, block t, block b);

/* Multiplies or divides row i by entry i of a column of the block's type or its real one. */
void dlai_block_scale_rows(block factors, bool divide, block b);

/* Row to_rows[i] of `to` becomes row from_rows[i] of `from`, for i < count. A NULL list is 0, 1, 2, ... */
void dlai_block_move_rows(int64_t count, block from, const int32_t *from_rows, block to,
                          const int32_t *to_rows);
