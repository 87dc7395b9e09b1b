/* Solving and multiplying with triangles, and inverting them. */
#include "core/cpu/openblas.h"

enum { LEAF = 32, FLOAT_LEAF = 256 };

/* trsm and trmm take the same arguments. A transposed B turns the operation round. */
static void call_blas(__typeof__(CBLAS_NAME(trsm)) *routine, triangle shape, element alpha, block t,
                      block b) {
    enum CBLAS_UPLO part = triangle_of(shape.lower != t.transposed);
    enum CBLAS_DIAG diagonal = shape.unit ? CblasUnit : CblasNonUnit;
    block stored = block_stored(b);
    count_products(b, t.rows / 2);
    if (routine == CBLAS_NAME(trsm) && !b.transposed && b.cols == 1)
        CBLAS(trsv, CblasColMajor, part, op_of(t), diagonal, (int)b.rows, column_of(t, 0), (int)t.ld,
              column_of(b, 0), 1);
    else
        routine(CblasColMajor, b.transposed ? CblasRight : CblasLeft, part,
                op_of(b.transposed ? block_transpose(t) : t), diagonal, (int)stored.rows, (int)stored.cols,
                CBLAS_SCALAR(alpha), column_of(t, 0), (int)t.ld, column_of(b, 0), (int)b.ld);
}

/* The BLAS is faster on the right, where its vectors run across the right-hand sides. Turning them pays for
 * elements of 8 bytes; for the others it takes longer than the solve. */
static void solve_leaf(triangle shape, block t, block b) {
    dla_scalar room[2048];
    if (b.transposed || b.cols < LEAF / 2 || t.conjugated || type_size(b.type) != 8) {
        call_blas(CBLAS_NAME(trsm), shape, 1, t, b);
        return;
    }
    int64_t width = (int64_t)sizeof room / LEAF / type_size(b.type);
    for (int64_t start = 0; start < b.cols; start += width) {
        block part = block_cols(b, start, min64(start + width, b.cols));
        block turned = block_transpose(block_packed(b.type, room, part.cols, part.rows));
        block_copy(part, turned);
        call_blas(CBLAS_NAME(trsm), shape, 1, t, turned);
        block_copy(turned, part);
    }
}

/* Halving puts most of the work in gemm, which is the faster kernel, and isolates unsafe diagonal entries. */
static void solve_by_halves(triangle shape, block t, block b) {

    int64_t n = t.rows;
    if (n <= (b.type == DLA_F32 ? FLOAT_LEAF : LEAF) && (shape.unit || diagonal_is_safe(t))) {
        solve_leaf(shape, t, b);
        return;
    }
    if (n == 1) {
        dlai_block_divide(b, dlai_block_get(t, 0, 0));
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

void CPU(trsm)(triangle shape, block t, block b) {
    if (block_is_empty(b))
        return;
    if (blas_takes(t, b)) {
        solve_by_halves(shape, t, b);
        return;
    }
    t.conjugated = false;
    conjugate_in_place(b);
    solve_by_halves(shape, t, b);
    conjugate_in_place(b);
}

void CPU(trmm)(triangle shape, dla_scalar alpha, block t, block b) {
    if (alpha == 0 || block_is_empty(b)) {
        dlai_block_fill(b, 0);
    } else if (blas_takes(t, b)) {
        call_blas(CBLAS_NAME(trmm), shape, to_element(alpha), t, b);
    } else {
        t.conjugated = false;
        conjugate_in_place(b);
        dlai_block_trmm(shape, conj(alpha), t, b);
        conjugate_in_place(b);
    }
}

/* Halving isolates unsafe diagonal entries: X21 = -X22 L21 L11^-1, or its mirror image if U is stored. */
void CPU(trtri)(block l, bool unit) {
    if (block_is_empty(l))
        return;
    if (unit || diagonal_is_safe(l)) {
        count_flops(l.type, elimination_flops(l.rows, l.rows) / 2);
        LAPACK(trtri, l.transposed ? 'U' : 'L', unit ? 'U' : 'N', (int)l.rows, column_of(l, 0), (int)l.ld);
        return;
    }
    if (l.rows == 1) {
        dla_scalar entry = dlai_block_get(l, 0, 0);
        dlai_block_set(l, 0, 0, 1);
        dlai_block_divide_by_pivot(block_stored(l), entry);
        return;
    }
    int64_t half = l.rows / 2;
    block l11 = block_part(l, 0, 0, half, half);
    block l21 = block_part(l, half, 0, l.rows - half, half);
    block l22 = block_part(l, half, half, l21.rows, l21.rows);
    block solving = l.transposed ? l22 : block_transpose(l11),
          inverted = l.transposed ? block_transpose(l11) : l22;
    block beside = l.transposed ? l21 : block_transpose(l21);
    dlai_block_trtri(l.transposed ? l11 : l22, false);
    dlai_block_trmm((triangle){.lower = !l.transposed}, -1, inverted, block_transpose(beside));
    dlai_block_trsm((triangle){.lower = l.transposed}, solving, beside);
    dlai_block_trtri(l.transposed ? l22 : l11, false);
}

void CPU(upper_times_lower)(block a) {
    if (a.rows < 2 || a.cols < 2)
        return;
    int64_t half = a.rows / 2;
    int64_t rest = a.rows - half;
    block first = block_part(a, 0, 0, half, half);
    block above = block_part(a, 0, half, half, rest);
    block below = block_part(a, half, 0, rest, half);
    block last = block_part(a, half, half, rest, rest);
    dlai_block_upper_times_lower(first);
    dlai_block_gemm(1, above, below, 1, first);
    dlai_block_trmm((triangle){.unit = true}, 1, block_transpose(last), block_transpose(above));
    dlai_block_trmm((triangle){.unit = false}, 1, last, below);
    dlai_block_upper_times_lower(last);
}

void CPU(lauum)(block l) {
    if (block_is_empty(l))
        return;
    count_flops(l.type, elimination_flops(l.rows, l.rows) / 2);
    safe_lauum(!l.transposed, block_stored(l));
}
