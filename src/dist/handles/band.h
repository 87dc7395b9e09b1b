/* Where a band matrix's entries lie. Its rows are cut into consecutive parts, one to a process. */
#pragma once

#include "core/block/block.h"
#include "dist/handles/grid.h"

typedef struct band {
    dla_grid *grid;
    int64_t n, lower, upper;
    int parts;
    int part; /* this process's, or -1 */
    /* LAPACK's band storage of the columns that this part's rows reach, with zeros in all other rows. */
    block stored;
} band;

/* Eliminating from an end of the matrix takes a quarter of the flops, so those parts are the longer. */
enum { END_SHARES = 4 };

static inline int64_t band_shares(const band *b) {
    return b->parts + 2 * (END_SHARES - 1);
}

static inline int64_t band_part_start(const band *b, int part) {
    return part == 0 ? 0 : part == b->parts ? b->n : b->n * (part + END_SHARES - 1) / band_shares(b);
}

static inline int band_part_of_row(const band *b, int64_t row) {
    return (int)max64(0, min64(b->parts - 1, ((row + 1) * band_shares(b) - 1) / b->n - (END_SHARES - 1)));
}

/* Ranks are those of the grid's group. */
static inline int band_rank_of_part(const band *b, int part) {
    return grid_rank_at(b->grid, part / b->grid->procs[OVER_COLS], part % b->grid->procs[OVER_COLS]);
}

static inline int band_part_of_rank(const band *b, int rank) {
    int position = b->grid->positions ? b->grid->positions[rank] : rank;
    return position < b->parts ? position : -1;
}

static inline int band_owner(const band *b, int64_t row) {
    return band_rank_of_part(b, band_part_of_row(b, row));
}

/* How to cut `length` indices: as the rows, with each inner start and end moved by so much. */
typedef struct cut {
    int64_t length, start_shift, end_shift;
} cut;

static inline span band_span(const band *b, int part, cut at) {
    if (part < 0)
        return (span){0, 0};
    return (span){part == 0 ? 0 : band_part_start(b, part) + at.start_shift,
                  part == b->parts - 1 ? at.length : band_part_start(b, part + 1) + at.end_shift};
}

static inline cut band_row_cut(const band *b) {
    return (cut){b->n, 0, 0};
}

/* Neighbours' columns overlap. */
static inline cut band_col_cut(const band *b) {
    return (cut){b->n, -b->lower, b->upper};
}

static inline span band_rows(const band *b) {
    return band_span(b, b->part, band_row_cut(b));
}

static inline span band_cols(const band *b) {
    return band_span(b, b->part, band_col_cut(b));
}

static inline bool band_includes(const band *b, int64_t row, int64_t col) {
    return col - row >= -b->lower && col - row <= b->upper;
}

/* This process's entries of one of its columns, and their rows. */
static inline block band_column(const band *b, int64_t col, span *rows) {
    span mine = band_rows(b);
    *rows = (span){max64(mine.start, col - b->upper), min64(mine.end, col + b->lower + 1)};
    return block_part(b->stored, b->upper + rows->start - col, col - band_cols(b).start, span_length(*rows),
                      1);
}

/* A row of the entries (j - offset, j) for j in `cols`, which this process holds. */
static inline block band_diagonal(const band *b, int64_t offset, span cols) {
    return block_part(b->stored, b->upper - offset, cols.start - band_cols(b).start, 1, span_length(cols));
}

/* A diagonal's entries count from 0, and lie with their rows. */
static inline cut band_diagonal_cut(const band *b, int64_t offset) {
    return (cut){max64(0, b->n - max64(offset, -offset)), min64(0, offset), min64(0, offset)};
}

/* This process's entries of a diagonal, as a column. */
static inline block band_own_diagonal(const band *b, int64_t offset) {
    span held = band_span(b, b->part, band_diagonal_cut(b, offset));
    return block_transpose(
        band_diagonal(b, offset, (span){held.start + max64(0, offset), held.end + max64(0, offset)}));
}

/* Whether this process holds the entry; if so, `entry` becomes a block of it alone. */
static inline bool band_holds(const band *b, int64_t row, int64_t col, block *entry) {
    span mine = band_rows(b);
    if (row < mine.start || row >= mine.end || !band_includes(b, row, col))
        return false;
    *entry = block_part(b->stored, b->upper + row - col, col - band_cols(b).start, 1, 1);
    return true;
}
