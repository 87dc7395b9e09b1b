/* Products and vector operations. Sizes fit an int, because no dimension exceeds MAX_DIMENSION. */
#include "core/cpu/openblas.h"

/* C is untransposed, and the BLAS takes both operands. For one column, gemm would pack A, which costs as much
 * as the product. */
static void call_gemm(element alpha, block a, block b, element beta, block c) {
    count_products(c, a.cols);
    if (c.cols == 1 && op_of(b) != CblasConjTrans)
        safe_gemv(alpha, a, b, beta, c);
    else
        safe_gemm(alpha, a, b, beta, c);
}

static void gemm_by_copied_tiles(dla_scalar alpha, block a, block b, block c) {
    enum { TILE = 48 };
    element room[TILE * TILE];
    for (int64_t j = 0; j < a.cols; j += TILE) {
        for (int64_t i = 0; i < a.rows; i += TILE) {
            block tile = block_packed(a.type, room, min64(TILE, a.rows - i), min64(TILE, a.cols - j));
            block_copy(block_part(a, i, j, tile.rows, tile.cols), tile);
            dlai_block_gemm(alpha, tile, block_rows(b, j, j + tile.cols), 1, block_rows(c, i, i + tile.rows));
        }
    }
}

/* A thin product is bound by reading A, which goes faster down few columns at a time. */
enum { THIN = 32, TALL = 256, STRIP = 64 };

static bool is_thin(block a, block c) {
    return !a.transposed && a.cols > STRIP && c.rows > TALL && c.cols > 1 && c.cols <= THIN;
}

void CPU(gemm)(dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    if (block_is_empty(c))
        return;
    if (a.cols == 0 || alpha == 0) {
        dlai_block_scale(beta, c);
    } else if (!blas_takes(a, c)) {
        dlai_block_scale(beta, c);
        gemm_by_copied_tiles(alpha, a, b, c);
    } else if (is_thin(a, c)) {
        for (int64_t start = 0, end; start < a.cols; start = end) {
            end = min64(a.cols, start + STRIP);
            dlai_block_gemm(alpha, block_cols(a, start, end), block_rows(b, start, end), start ? 1 : beta, c);
        }
    } else if (c.transposed || !blas_takes(b, c)) {
        dlai_block_gemm(alpha, block_transpose(b), block_transpose(a), beta, block_transpose(c));
    } else {
        call_gemm(to_element(alpha), a, b, to_element(beta), c);
    }
}

void CPU(symm)(bool hermitian, bool lower, dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    if (block_is_empty(c))
        return;
    element scalars[] = {to_element(alpha), to_element(beta)};
    __typeof__(CBLAS_NAME(symm)) *const routines[] = {CBLAS_NAME(symm), HERMITIAN(cblas_, mm)};
    block stored = block_stored(c);
    count_products(c, a.rows);
    routines[hermitian](CblasColMajor, c.transposed ? CblasRight : CblasLeft,
                        triangle_of(lower != a.transposed), (int)stored.rows, (int)stored.cols,
                        CBLAS_SCALAR(scalars[0]), column_of(a, 0), (int)a.ld, column_of(b, 0), (int)b.ld,
                        CBLAS_SCALAR(scalars[1]), column_of(c, 0), (int)c.ld);
}

void CPU(rank_update)(bool hermitian, bool lower, dla_scalar alpha, block a, const block *b, dla_scalar beta,
                      block c) {
    element typed_alpha = to_element(alpha), typed_beta = to_element(beta);
    enum CBLAS_UPLO part = triangle_of(lower);
    int n = (int)c.rows, k = (int)a.cols, lda = (int)a.ld, ldc = (int)c.ld;
    __typeof__(HERMITIAN(cblas_, rk)) *herk = HERMITIAN(cblas_, rk);
    __typeof__(HERMITIAN(cblas_, r2k)) *her2k = HERMITIAN(cblas_, r2k);
    if (block_is_empty(c))
        return;
    count_products(c, b ? k : k / 2);
    for (int j = 0; IS_COMPLEX && hermitian && j < n; j++) /* MKL reads the imaginary parts */
        column_of(c, j)[j] = (real)creal(column_of(c, j)[j]);
    if (hermitian && b)
        her2k(CblasColMajor, part, op_of(a), n, k, CBLAS_SCALAR(typed_alpha), column_of(a, 0), lda,
              column_of(*b, 0), (int)b->ld, (real)creal(beta), column_of(c, 0), ldc);
    else if (hermitian)
        herk(CblasColMajor, part, op_of(a), n, k, (real)creal(alpha), column_of(a, 0), lda, (real)creal(beta),
             column_of(c, 0), ldc);
    else if (b)
        CBLAS(syr2k, CblasColMajor, part, op_of(a), n, k, CBLAS_SCALAR(typed_alpha), column_of(a, 0), lda,
              column_of(*b, 0), (int)b->ld, CBLAS_SCALAR(typed_beta), column_of(c, 0), ldc);
    else
        CBLAS(syrk, CblasColMajor, part, op_of(a), n, k, CBLAS_SCALAR(typed_alpha), column_of(a, 0), lda,
              CBLAS_SCALAR(typed_beta), column_of(c, 0), ldc);
}

dla_scalar CPU(dot)(block a, block b) {
    dla_scalar total = 0;
    count_flops(a.type, 2 * (double)(a.rows * a.cols));
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i += SAFE_SPAN)
            total += safe_dot(a, b, j, i, min64(i + SAFE_SPAN, a.rows));
    return total;
}

void CPU(axpy)(dla_scalar alpha, block x, block y) {
    element typed_alpha = to_element(alpha);
    CBLAS(axpy, (int)x.rows, CBLAS_SCALAR(typed_alpha), column_of(x, 0), 1, column_of(y, 0), 1);
}

void CPU(scal)(dla_scalar alpha, block x) {
    element typed_alpha = to_element(alpha);
    CBLAS(scal, (int)x.rows, CBLAS_SCALAR(typed_alpha), column_of(x, 0), 1);
}

void CPU(swap)(block x, block y) {
    CBLAS(swap, (int)x.rows, column_of(x, 0), 1, column_of(y, 0), 1);
}

double CPU(nrm2)(block x) {
    const real *parts = (const real *)column_of(x, 0);
    int step = (int)step_down(x);
#if IS_SINGLE
    return IS_COMPLEX ? cblas_scnrm2((int)x.rows, parts, step) : cblas_snrm2((int)x.rows, parts, step);
#else
    return IS_COMPLEX ? cblas_dznrm2((int)x.rows, parts, step) : cblas_dnrm2((int)x.rows, parts, step);
#endif
}

int64_t CPU(iamax)(block x) {
    return safe_iamax(x);
}

/* On a complex column it is that of its parts. */
void CPU(rot)(block x, block y, double c, double s) {
#if IS_SINGLE
    cblas_srot((int)x.rows * PARTS, parts_of(x, 0), 1, parts_of(y, 0), 1, (float)c, (float)s);
#else
    cblas_drot((int)x.rows * PARTS, parts_of(x, 0), 1, parts_of(y, 0), 1, c, s);
#endif
}
