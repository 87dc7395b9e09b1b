/* Setting, copying and scaling entries. */
#pragma once

#include "core/block/block.h"

dla_scalar dlai_block_get(block b, int64_t row, int64_t col);
void dlai_block_set(block b, int64_t row, int64_t col, dla_scalar value);
void dlai_block_fill(block b, dla_scalar value);

/* (row, col) is the untransposed block's place in the matrix. */
void dlai_block_fill_random(block b, int64_t row, int64_t col, uint64_t seed);

/* An untransposed column gets (-1)^i (1 + slope i), for i from `row` on. */
void dlai_block_fill_alternating(block column, int64_t row, double slope);

/* Replaces each entry x of an untransposed column by x / |x|. As in lacn2, zero becomes -1 in a real type,
 * and 1 in a complex one. A real type records its signs, and returns whether any record has changed; a
 * complex one returns true. */
bool dlai_block_take_signs(block column, bool *positive);

/* Between untransposed blocks of any two types. */
void dlai_block_convert(block from, block to);

/* to = alpha from + beta to, for one type. `to` is not read when beta is 0. */
void dlai_block_add(dla_scalar alpha, block from, dla_scalar beta, block to);

static inline void block_copy(block from, block to) {
    dlai_block_add(1, from, 0, to);
}

static inline void conjugate_in_place(block b) {
    if (type_is_complex(b.type))
        block_copy(block_conjugate(b), b);
}

/* B = alpha B; zero gives zeros whatever B held. */
void dlai_block_scale(dla_scalar alpha, block b);

/* Drops the imaginary parts. */
void dlai_block_make_real(block b);

/* Without forming a reciprocal. */
void dlai_block_divide(block b, dla_scalar divisor);

/* Divides an untransposed column through the pivot's reciprocal, if that is safe. Zero changes nothing. */
void dlai_block_divide_by_pivot(block column, dla_scalar pivot);

/* Multiplies or divides row i by entry i of a column of the block's type or its real one. */
void dlai_block_scale_rows(block factors, bool divide, block b);

/* Entry (i, j) counts as (a(i, j) cols[j]) rows[i]. NULL stands for ones. */
typedef struct weighting {
    const double *rows, *cols;
} weighting;

/* Stores or adds the weighted entries of an untransposed block, which may be `to` or have the other
 * precision. */
void dlai_block_weigh(block from, weighting w, bool adding, block to);

/* Consecutive indices, with where they start in the source, in a packed message and in the target. */
typedef enum stage { AT_SOURCE, AT_MESSAGE, AT_TARGET } stage;

typedef struct index_run {
    int64_t start[3], length;
} index_run;

typedef struct run_list {
    index_run *runs;
    int64_t count, total;
} run_list;

/* to = alpha from + beta to, on the entries that two lists of runs select. */
typedef struct move {
    run_list rows, cols;
    block from, to; /* may be transposed; `from` may be conjugated */
    stage from_stage, to_stage;
    dla_scalar alpha, beta;
} move;

void dlai_block_move(const move *m);

/* Row to_rows[i] of `to` becomes row from_rows[i] of `from`, for i < count. A NULL list is 0, 1, 2, ... */
void dlai_block_move_rows(int64_t count, block from, const int32_t *from_rows, block to,
                          const int32_t *to_rows);

/* The same within an untransposed block, for as many rows as the column `spare` has. */
void dlai_block_permute_rows(block a, const int32_t *from_rows, const int32_t *to_rows, block spare);

/* Row i of the untransposed `part` is row rows[i] - first of `whole`. */
void dlai_block_gather_rows(block whole, const int32_t *rows, int64_t first, block part);
void dlai_block_scatter_rows(block part, const int32_t *rows, int64_t first, bool adding, block whole);

/* A lower triangle as seen, into a column of n (n + 1) / 2 entries. */
void dlai_block_pack_lower(block l, block packed);

/* Entry (i, j) of the lower triangle of `part` becomes (order[i], order[j]) of the Hermitian matrix that was
 * packed so. `part` is the end of that triangle's diagonal, from row `first` on. */
void dlai_block_gather_hermitian(block packed, const int32_t *order, int64_t first, block part);

/* Of an untransposed block. */
void dlai_block_reverse_rows(block b);
