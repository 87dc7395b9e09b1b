#include "core/block.h"

#include "core/kernels.h"
#include "core/spectral.h"

dla_scalar dlai_block_get(block b, int64_t row, int64_t col) {
    dla_scalar value = dlai_kernels(b.type)->entries->load(block_at(b, row, col));
    return b.conjugated ? conj(value) : value;
}

void dlai_block_set(block b, int64_t row, int64_t col, dla_scalar value) {
    dlai_kernels(b.type)->entries->store(block_at(b, row, col), value);
}

/* Whether any column of b meets the bytes [start, end), counted from b's first. */
static bool columns_meet(block b, int64_t start, int64_t end) {
    int64_t stride = b.ld * type_size(b.type);
    int64_t height = b.rows * type_size(b.type);
    int64_t first_to_end_after_start = start < height ? 0 : (start - height) / stride + 1;
    return first_to_end_after_start < b.cols && first_to_end_after_start * stride < end;
}

bool dlai_blocks_overlap(block a, block b) {
    if (block_is_empty(a) || block_is_empty(b) || !a.data || !b.data) /* a band matrix's view has no data */
        return false;
    a = block_stored(a);
    b = block_stored(b);
    int64_t start = (intptr_t)a.data - (intptr_t)b.data;
    int64_t stride = a.ld * type_size(a.type);
    int64_t height = a.rows * type_size(a.type);
    if (!columns_meet(b, start, start + (a.cols - 1) * stride + height))
        return false;
    for (int64_t col = 0; col < a.cols; col++)
        if (columns_meet(b, start + col * stride, start + col * stride + height))
            return true;
    return false;
}

double dlai_block_largest_part(block b) {
    b = block_stored(b);
    if (b.ld == b.rows)
        b = block_packed(b.type, b.data, b.rows * b.cols, 1);
    double largest = 0;
    for (int64_t j = 0; j < b.cols; j++) {
        double part = spectral_kernels_of(b.type)->largest_part(block_cols(b, j, j + 1));
        largest = isnan(part) ? INFINITY : fmax(largest, part);
    }
    return largest;
}

void dlai_block_fill(block b, dla_scalar value) {
    if (!block_is_empty(b))
        dlai_kernels(b.type)->entries->fill(block_stored(b), value);
}

void dlai_block_scale(dla_scalar alpha, block b) {
    if (alpha == 0)
        dlai_block_fill(b, 0);
    else if (alpha != 1)
        dlai_block_add(alpha, b, 0, b);
}

void dlai_block_divide(block column, dla_scalar pivot) {
    if (pivot == 0 || block_is_empty(column))
        return;
    if (dlai_has_safe_reciprocal(column.type, pivot))
        dlai_kernels(column.type)->blas->scal(1 / pivot, column);
    else
        dlai_kernels(column.type)->entries->divide(column, pivot);
}

void dlai_block_add(dla_scalar alpha, block from, dla_scalar beta, block to) {
    if (block_is_empty(to))
        return;
    index_run rows = {.length = to.rows};
    index_run cols = {.length = to.cols};
    move whole = {{&rows, 1, to.rows}, {&cols, 1, to.cols}, from, to, AT_SOURCE, AT_TARGET, alpha, beta};
    dlai_kernels(to.type)->loops->move(&whole);
}

void dlai_block_copy(block from, block to) {
    dlai_block_add(1, from, 0, to);
}

/* The BLAS conjugates only what it also transposes. */
bool dlai_blas_takes(block operand, block result) {
    return !operand.conjugated || !type_is_complex(operand.type) || operand.transposed != result.transposed;
}

static void gemm_by_copied_tiles(dla_scalar alpha, block a, block b, block c) {
    enum { TILE = 48 };
    dla_scalar room[TILE * TILE];
    for (int64_t j = 0; j < a.cols; j += TILE) {
        for (int64_t i = 0; i < a.rows; i += TILE) {
            block tile = block_packed(a.type, room, min64(TILE, a.rows - i), min64(TILE, a.cols - j));
            dlai_block_copy(block_part(a, i, j, tile.rows, tile.cols), tile);
            dlai_block_gemm(alpha, tile, block_rows(b, j, j + tile.cols), 1, block_rows(c, i, i + tile.rows));
        }
    }
}

void dlai_block_gemm(dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    if (block_is_empty(c))
        return;
    if (a.cols == 0 || alpha == 0) {
        dlai_block_scale(beta, c);
    } else if (!dlai_blas_takes(a, c)) {
        dlai_block_scale(beta, c);
        gemm_by_copied_tiles(alpha, a, b, c);
    } else if (c.transposed || !dlai_blas_takes(b, c)) {
        dlai_block_gemm(alpha, block_transpose(b), block_transpose(a), beta, block_transpose(c));
    } else {
        dlai_kernels(c.type)->blas->gemm(alpha, a, b, beta, c);
    }
}

void dlai_block_scale_rows(block factors, bool divide, block b) {
    if (!block_is_empty(b))
        dlai_kernels(b.type)->loops->scale_rows(factors, divide, b);
}

void dlai_block_move_rows(int64_t count, block from, const int32_t *from_rows, block to,
                          const int32_t *to_rows) {
    if (count > 0 && to.cols > 0)
        dlai_kernels(to.type)->loops->move_rows(count, from, from_rows, to, to_rows);
}
