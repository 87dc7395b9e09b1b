#include "core/kernels.h"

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
    if (block_is_empty(a) || block_is_empty(b))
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

void dlai_block_gemm(dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    if (block_is_empty(c))
        return;
    const blas_kernels *blas = dlai_kernels(c.type)->blas;
    if (a.cols == 0 || alpha == 0)
        dlai_block_scale(beta, c);
    else if (c.transposed)
        blas->gemm(alpha, block_transpose(b), block_transpose(a), beta, block_transpose(c));
    else
        blas->gemm(alpha, a, b, beta, c);
}

static bool diagonal_is_safe(block t) {
    for (int64_t i = 0; i < t.rows; i++)
        if (!dlai_has_safe_reciprocal(t.type, dlai_block_get(t, i, i)))
            return false;
    return true;
}

/* The BLAS multiplies by the diagonal's reciprocals, which may overflow. Halving isolates those entries. */
void dlai_block_trsm(triangle shape, block t, block b) {
    if (block_is_empty(b))
        return;
    const kernels *kernel = dlai_kernels(b.type);
    int64_t n = t.rows;
    if (shape.unit || diagonal_is_safe(t)) {
        triangle stored = {shape.lower != t.transposed, shape.unit};
        if (b.transposed)
            kernel->blas->trsm(DLA_RIGHT, stored, block_transpose(t), block_transpose(b));
        else
            kernel->blas->trsm(DLA_LEFT, stored, t, b);
        return;
    }
    if (n == 1) {
        kernel->entries->divide(block_stored(b), dlai_block_get(t, 0, 0));
        return;
    }
    int64_t sizes[2] = {n / 2, n - n / 2};
    int64_t first = shape.lower ? 0 : sizes[1];
    int64_t second = shape.lower ? sizes[0] : 0;
    block solved = block_rows(b, first, first + sizes[0]);
    block rest = block_rows(b, second, second + sizes[1]);
    dlai_block_trsm(shape, block_part(t, first, first, sizes[0], sizes[0]), solved);
    dlai_block_gemm(-1, block_part(t, second, first, sizes[1], sizes[0]), solved, 1, rest);
    dlai_block_trsm(shape, block_part(t, second, second, sizes[1], sizes[1]), rest);
}

void dlai_block_move_rows(int64_t count, block from, const int32_t *from_rows, block to,
                          const int32_t *to_rows) {
    if (count > 0 && to.cols > 0)
        dlai_kernels(to.type)->loops->move_rows(count, from, from_rows, to, to_rows);
}
