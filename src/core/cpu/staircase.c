#include "core/cpu/precision.h"

#include <string.h>

void CPU(add_staircase)(staircase s, dla_scalar alpha, block from, dla_scalar beta, block to) {
    if (to.transposed) {
        dlai_block_add_staircase(staircase_transpose(s), alpha, block_transpose(from), beta,
                                 block_transpose(to));
        return;
    }
    /* Short columns are not worth a call each. */
    bool plain_sum =
        alpha == 1 && beta == 1 && !from.transposed && !from.conjugated && to.rows <= SMALL_STAIRCASE;
    for (int64_t j = 0; j < to.cols; j++) {
        span rows = staircase_rows(&s, j);
        if (plain_sum)
            for (int64_t i = rows.start; i < rows.end; i++)
                column_of(to, j)[i] += column_of(from, j)[i];
        else
            dlai_block_add(alpha, block_part(from, rows.start, j, span_length(rows), 1), beta,
                           block_part(to, rows.start, j, span_length(rows), 1));
    }
}

/* Of the same shape, and stored the same way round. */
static block like(block model, element *room) {
    block stored = block_packed(model.type, room, block_stored(model).rows, block_stored(model).cols);
    return model.transposed ? block_transpose(stored) : stored;
}

void CPU(update_staircase)(staircase s, dla_scalar alpha, block a, block b, block c) {
    element room[SMALL_STAIRCASE * SMALL_STAIRCASE];
    block whole = like(c, room);
    dlai_block_gemm(alpha, a, b, 0, whole);
    dlai_block_add_staircase(s, 1, whole, 1, c);
}

void CPU(multiply_staircase)(staircase s, edge_rule edge, dla_scalar alpha, block a, block b, block c) {
    element room[SMALL_STAIRCASE * SMALL_STAIRCASE];
    block padded = like(a, room);
    dlai_block_fill(padded, 0);
    dlai_block_add_staircase(s, 1, a, 1, padded);
    for (int64_t j = 0; j < a.cols && edge != EDGE_AS_STORED; j++) {
        int64_t row = axis_global(s.cols, j) + s.r.shift;
        if (row >= 0 && row < s.rows.length && axis_owns(s.rows, row)) {
            element *entry = entry_at(padded, axis_local(s.rows, row), j);
            *entry = edge == EDGE_ONES ? 1 : (real)creal(*entry);
        }
    }
    dlai_block_gemm(alpha, padded, b, 1, c);
}

static inline uint64_t with_entries(uint64_t digest, const element *column, span rows) {
    for (int64_t i = rows.start * PARTS; i < rows.end * PARTS; i++) {
        uint64_t bits = 0;
        memcpy(&bits, (const real *)column + i, sizeof(real));
        digest = (digest ^ digest >> 32 ^ bits) * 0x9e3779b97f4a7c15U;
    }
    return digest;
}

/* All of a short column. Of a long one, the entries around the diagonal and two at random. */
uint64_t CPU(sample)(staircase s, block a) {
    enum { SHORT_COLUMN = 16 };
    uint64_t total = 0;
    for (int64_t j = 0; j < a.cols && a.rows > 0; j++) {
        span rows = staircase_rows(&s, j);
        uint64_t count = (uint64_t)span_length(rows), random = mix_bits((uint64_t)j), digest = random;
        if (count > SHORT_COLUMN) {
            for (int shift = 0; shift < 64; shift += 32) {
                int64_t row = rows.start + (int64_t)((uint32_t)(random >> shift) * count >> 32);
                digest = with_entries(digest, column_of(a, j), (span){row, row + 1});
            }
            int64_t diagonal = axis_local(s.rows, min64(axis_global(s.cols, j), s.rows.length));
            rows = (span){max64(rows.start, diagonal - 1), min64(rows.end, diagonal + 2)};
        }
        total += mix_bits(with_entries(digest, column_of(a, j), rows));
    }
    return total;
}
