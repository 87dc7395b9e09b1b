/* The only calls to BLAS and LAPACK. Sizes fit an int, because no dimension exceeds MAX_DIMENSION. */
#include "core/typed/precision.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

static enum CBLAS_TRANSPOSE op_of(block b) {
    return !b.transposed ? CblasNoTrans : b.conjugated && IS_COMPLEX ? CblasConjTrans : CblasTrans;
}

/* gemm would pack the matrix, which costs as much as the product. */
static void gemv(element alpha, block a, block x, element beta, block y) {
    if (beta == 0) /* some versions multiply by it */
        memset(y.data, 0, (size_t)block_bytes(y));
    block stored = block_stored(a);
    CBLAS(gemv)
    (CblasColMajor, op_of(a), (int)stored.rows, (int)stored.cols, CBLAS_SCALAR(alpha), column_of(a, 0),
     (int)a.ld, column_of(x, 0), x.transposed ? (int)x.ld : 1, CBLAS_SCALAR(beta), column_of(y, 0), 1);
}

static void gemm(dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    element typed_alpha = to_element(alpha);
    element typed_beta = to_element(beta);
    if (c.cols == 1 && op_of(b) != CblasConjTrans) {
        gemv(typed_alpha, a, b, typed_beta, c);
        return;
    }
    CBLAS(gemm)
    (CblasColMajor, op_of(a), op_of(b), (int)c.rows, (int)c.cols, (int)a.cols, CBLAS_SCALAR(typed_alpha),
     column_of(a, 0), (int)a.ld, column_of(b, 0), (int)b.ld, CBLAS_SCALAR(typed_beta), column_of(c, 0),
     (int)c.ld);
}

static void trsm(dla_side side, triangle stored, block t, block b) {
    element one = 1;
    CBLAS(trsm)
    (CblasColMajor, side == DLA_LEFT ? CblasLeft : CblasRight, stored.lower ? CblasLower : CblasUpper,
     op_of(t), stored.unit ? CblasUnit : CblasNonUnit, (int)b.rows, (int)b.cols, CBLAS_SCALAR(one),
     column_of(t, 0), (int)t.ld, column_of(b, 0), (int)b.ld);
}

static void getrf(block a, int32_t *pivots) {
    LAPACKE(getrf)(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, pivots);
}

static void getrf2(block a, int32_t *pivots) {
    LAPACKE(getrf2)(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, pivots);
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

static double largest_magnitude(block a) {
    return LAPACKE(lange)(LAPACK_COL_MAJOR, 'M', (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, NULL);
}

const blas_kernels TYPED(dlai_blas) = {gemm, trsm, getrf, getrf2, laswp, iamax, scal, largest_magnitude};
