/* The only calls to BLAS and LAPACK. Sizes fit an int, because no dimension exceeds MAX_DIMENSION. */
#include "core/kernels.h"
#include "core/meter.h"
#include "core/typed/precision.h"
#include <cblas.h>
#include <lapacke.h>
#include <string.h>

static enum CBLAS_TRANSPOSE op_of(block b) {
    return !b.transposed ? CblasNoTrans : b.conjugated && IS_COMPLEX ? CblasConjTrans : CblasTrans;
}

/* That many multiply-adds for each entry. */
static void count_products(block result, int64_t each) {
    count_flops(result.type, 2 * (double)(result.rows * result.cols) * (double)each);
}

/* gemm would pack the matrix, which costs as much as the product. */
static void gemv(element alpha, block a, block x, element beta, block y) {
    if (beta == 0) /* some versions multiply by it */
        memset(y.data, 0, (size_t)block_bytes(y));
    block stored = block_stored(a);
    /* OpenBLAS 0.3.21's complex kernels read one entry past x, so its last one is left to axpy. */
    bool last_apart = IS_COMPLEX && !a.transposed;
    stored.cols -= last_apart;
    if (stored.cols == 0 && beta != 0 && beta != 1)
        CBLAS(scal)((int)y.rows, CBLAS_SCALAR(beta), column_of(y, 0), 1);
    CBLAS(gemv)
    (CblasColMajor, op_of(a), (int)stored.rows, (int)stored.cols, CBLAS_SCALAR(alpha), column_of(a, 0),
     (int)a.ld, column_of(x, 0), x.transposed ? (int)x.ld : 1, CBLAS_SCALAR(beta), column_of(y, 0), 1);
    if (last_apart) {
        element factor = alpha * *(const element *)(void *)block_at(x, stored.cols, 0);
        CBLAS(axpy)((int)y.rows, CBLAS_SCALAR(factor), column_of(a, stored.cols), 1, column_of(y, 0), 1);
    }
}

static void gemm(dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    element typed_alpha = to_element(alpha);
    element typed_beta = to_element(beta);
    count_products(c, a.cols);
    if (c.cols == 1 && op_of(b) != CblasConjTrans) {
        gemv(typed_alpha, a, b, typed_beta, c);
        return;
    }
    bool small = (double)(c.rows * c.cols) * (double)a.cols < SAFE_SPAN;
    int64_t width = small && c.ld > SAFE_SPAN ? 1 : c.cols;
    for (int64_t j = 0; j < c.cols; j += width)
        CBLAS(gemm)
    (CblasColMajor, op_of(a), op_of(b), (int)c.rows, (int)width, (int)a.cols, CBLAS_SCALAR(typed_alpha),
     column_of(a, 0), (int)a.ld, (const element *)(void *)block_at(b, 0, j), (int)b.ld,
     CBLAS_SCALAR(typed_beta), column_of(c, j), (int)c.ld);
}

static enum CBLAS_SIDE side_of(dla_side side) {
    return side == DLA_LEFT ? CblasLeft : CblasRight;
}

static enum CBLAS_UPLO triangle_of(bool lower) {
    return lower ? CblasLower : CblasUpper;
}

static enum CBLAS_DIAG diagonal_of(triangle shape) {
    return shape.unit ? CblasUnit : CblasNonUnit;
}

/* trsm and trmm take the same arguments. */
static void apply_triangle(__typeof__(CBLAS(trsm)) *routine, dla_side side, triangle stored, element alpha,
                           block t, block b) {
    routine(CblasColMajor, side_of(side), triangle_of(stored.lower), op_of(t), diagonal_of(stored),
            (int)b.rows, (int)b.cols, CBLAS_SCALAR(alpha), column_of(t, 0), (int)t.ld, column_of(b, 0),
            (int)b.ld);
}

static void trsm(dla_side side, triangle stored, block t, block b) {
    count_products(b, t.rows / 2);
    if (side == DLA_LEFT && b.cols == 1)
        CBLAS(trsv)
    (CblasColMajor, triangle_of(stored.lower), op_of(t), diagonal_of(stored), (int)b.rows, column_of(t, 0),
     (int)t.ld, column_of(b, 0), 1);
    else apply_triangle(CBLAS(trsm), side, stored, 1, t, b);
}

static void trmm(dla_side side, triangle stored, dla_scalar alpha, block t, block b) {
    count_products(b, t.rows / 2);
    apply_triangle(CBLAS(trmm), side, stored, to_element(alpha), t, b);
}

#if IS_COMPLEX
#define HERMITIAN(name) JOIN(cblas_, PRECISION, he##name)
#else
#define HERMITIAN(name) JOIN(cblas_, PRECISION, sy##name)
#endif

static void symm(dla_side side, bool hermitian, bool lower, dla_scalar alpha, block a, block b,
                 dla_scalar beta, block c) {
    element scalars[] = {to_element(alpha), to_element(beta)};
    __typeof__(CBLAS(symm)) *const routines[] = {CBLAS(symm), HERMITIAN(mm)};
    count_products(c, a.rows);
    routines[hermitian](CblasColMajor, side_of(side), triangle_of(lower), (int)c.rows, (int)c.cols,
                        CBLAS_SCALAR(scalars[0]), column_of(a, 0), (int)a.ld, column_of(b, 0), (int)b.ld,
                        CBLAS_SCALAR(scalars[1]), column_of(c, 0), (int)c.ld);
}

static void rank_update(bool hermitian, bool lower, dla_scalar alpha, block a, const block *b,
                        dla_scalar beta, block c) {
    element typed_alpha = to_element(alpha);
    element typed_beta = to_element(beta);
    int n = (int)c.rows;
    int k = (int)a.cols;
    count_products(c, b ? k : k / 2);
    if (hermitian && b)
        HERMITIAN(r2k)
    (CblasColMajor, triangle_of(lower), op_of(a), n, k, CBLAS_SCALAR(typed_alpha), column_of(a, 0), (int)a.ld,
     column_of(*b, 0), (int)b->ld, (real)creal(beta), column_of(c, 0), (int)c.ld);
    else if (hermitian)
        HERMITIAN(rk)(CblasColMajor, triangle_of(lower), op_of(a), n, k, (real)creal(alpha), column_of(a, 0),
                      (int)a.ld, (real)creal(beta), column_of(c, 0), (int)c.ld);
    else if (b) CBLAS(syr2k)(CblasColMajor, triangle_of(lower), op_of(a), n, k, CBLAS_SCALAR(typed_alpha),
                             column_of(a, 0), (int)a.ld, column_of(*b, 0), (int)b->ld,
                             CBLAS_SCALAR(typed_beta), column_of(c, 0), (int)c.ld);
    else CBLAS(syrk)(CblasColMajor, triangle_of(lower), op_of(a), n, k, CBLAS_SCALAR(typed_alpha),
                     column_of(a, 0), (int)a.ld, CBLAS_SCALAR(typed_beta), column_of(c, 0), (int)c.ld);
}

static void getrf(block a, int32_t *pivots) {
    count_flops(a.type, elimination_flops(a.rows, a.cols));
    LAPACKE(getrf)(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, pivots);
}

static void laswp(block a, int64_t start, int64_t end, const int32_t *pivots) {
    LAPACKE(laswp)
    (LAPACK_COL_MAJOR, (int)a.cols, column_of(a, 0), (int)a.ld, (int)start + 1, (int)end, pivots, 1);
}

static int64_t iamax(block column) {
    int64_t row = (int64_t)JOIN(cblas_i, PRECISION, amax)((int)column.rows, column_of(column, 0), 1);
    return min64(row, column.rows - 1); /* some kernels run past the end when they meet NaN */
}

static void scal(dla_scalar alpha, block column) {
    element typed_alpha = to_element(alpha);
    CBLAS(scal)((int)column.rows, CBLAS_SCALAR(typed_alpha), column_of(column, 0), 1);
}

/* LAPACK's recursion, for its complex getrf2 takes the reciprocal of a pivot near overflow as 0. */
static void getrf_by_halves(block a, int32_t *pivots) {
    int64_t steps = min64(a.rows, a.cols);
    if (steps == 1) {
        pivots[0] = (int32_t)iamax(a) + 1;
        laswp(a, 0, 1, pivots);
        dlai_block_divide(block_part(a, 1, 0, a.rows - 1, 1), *column_of(a, 0));
        return;
    }
    int64_t half = steps / 2;
    block left = block_cols(a, 0, half), right = block_cols(a, half, a.cols);
    getrf_by_halves(left, pivots);
    laswp(right, 0, half, pivots);
    trsm(DLA_LEFT, (triangle){.lower = true, .unit = true}, block_rows(left, 0, half),
         block_rows(right, 0, half));
    gemm(-1, block_rows(left, half, a.rows), block_rows(right, 0, half), 1, block_rows(right, half, a.rows));
    getrf_by_halves(block_rows(right, half, a.rows), pivots + half);
    for (int64_t i = half; i < steps; i++)
        pivots[i] += (int32_t)half;
    laswp(left, half, steps, pivots);
}

static void getrf2(block a, int32_t *pivots) {
    if (IS_COMPLEX) {
        getrf_by_halves(a, pivots);
        return;
    }
    count_flops(a.type, elimination_flops(a.rows, a.cols));
    LAPACKE(getrf2)(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, pivots);
}

static double largest_magnitude(block a) {
    return LAPACKE(lange)(LAPACK_COL_MAJOR, 'M', (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, NULL);
}

const blas_kernels TYPED(dlai_blas) = {gemm,   trsm,  trmm,  symm, rank_update,      getrf,
                                       getrf2, laswp, iamax, scal, largest_magnitude};
