/* Solving and multiplying with a triangular block. */
#include "core/kernels.h"

enum { LEAF = 32, FLOAT_LEAF = 256 };

static void conjugate_in_place(block b) {
    block conjugated = b;
    conjugated.conjugated = true;
    dlai_block_copy(conjugated, b);
}

static triangle as_stored(triangle shape, block t) {
    return (triangle){shape.lower != t.transposed, shape.unit};
}

bool dlai_diagonal_is_safe(block t) {
    for (int64_t i = 0; i < t.rows; i++)
        if (!dlai_has_safe_reciprocal(t.type, dlai_block_get(t, i, i)))
            return false;
    return true;
}

static void call_blas(triangle shape, block t, block b) {
    dlai_kernels(b.type)->blas->trsm(b.transposed ? DLA_RIGHT : DLA_LEFT, as_stored(shape, t),
                                     b.transposed ? block_transpose(t) : t, block_stored(b));
}

/* The BLAS is faster on the right, where its vectors run across the right-hand sides. Turning them pays for
 * elements of 8 bytes; for the others it takes longer than the solve. */
static void solve_leaf(triangle shape, block t, block b) {
    dla_scalar room[2048];
    if (b.transposed || b.cols < LEAF / 2 || t.conjugated || type_size(b.type) != 8) {
        call_blas(shape, t, b);
        return;
    }
    int64_t width = (int64_t)sizeof room / LEAF / type_size(b.type);
    for (int64_t start = 0; start < b.cols; start += width) {
        block part = block_cols(b, start, min64(start + width, b.cols));
        block turned = block_transpose(block_packed(b.type, room, part.cols, part.rows));
        dlai_block_copy(part, turned);
        call_blas(shape, t, turned);
        dlai_block_copy(turned, part);
    }
}

/* Halving puts most of the work in gemm, which is the faster kernel, and isolates unsafe diagonal entries. */
static void solve_by_halves(triangle shape, block t, block b) {
    const kernels *kernel = dlai_kernels(b.type);
    int64_t n = t.rows;
    if (n <= (b.type == DLA_F32 ? FLOAT_LEAF : LEAF) && (shape.unit || dlai_diagonal_is_safe(t))) {
        solve_leaf(shape, t, b);
        return;
    }
    if (n == 1) {
        kernel->entries->divide(block_stored(b), dlai_block_get(t, 0, 0));
        return;
    }
    int64_t half = n > LEAF ? round_up(n / 2, LEAF / 2) : n / 2;
    int64_t first = shape.lower ? 0 : n - half;
    int64_t second = shape.lower ? half : 0;
    block solved = block_rows(b, first, first + half);
    block rest = block_rows(b, second, second + n - half);
    solve_by_halves(shape, block_part(t, first, first, half, half), solved);
    dlai_block_gemm(-1, block_part(t, second, first, n - half, half), solved, 1, rest);
    solve_by_halves(shape, block_part(t, second, second, n - half, n - half), rest);
}

void dlai_block_trsm(triangle shape, block t, block b) {
    if (block_is_empty(b))
        return;
    if (dlai_blas_takes(t, b)) {
        solve_by_halves(shape, t, b);
        return;
    }
    t.conjugated = false;
    conjugate_in_place(b);
    solve_by_halves(shape, t, b);
    conjugate_in_place(b);
}

void dlai_block_trmm(triangle shape, dla_scalar alpha, block t, block b) {
    if (alpha == 0 || block_is_empty(b)) {
        dlai_block_fill(b, 0);
    } else if (dlai_blas_takes(t, b)) {
        dlai_kernels(b.type)->blas->trmm(b.transposed ? DLA_RIGHT : DLA_LEFT, as_stored(shape, t), alpha,
                                         b.transposed ? block_transpose(t) : t, block_stored(b));
    } else {
        t.conjugated = false;
        conjugate_in_place(b);
        dlai_block_trmm(shape, conj(alpha), t, b);
        conjugate_in_place(b);
    }
}
