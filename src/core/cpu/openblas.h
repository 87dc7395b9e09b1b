/* The routines that OpenBLAS 0.3.21 gets wrong, in forms that it gets right. They serve every BLAS, since a
 * system may exchange that after the build.
 *
 * Its complex gemv also reads one column beyond a matrix whose row LAPACK passes as the vector. That is what
 * SPARE_COLS in core/block/block.h is for. */
#pragma once

#include "core/cpu/precision.h"
#include <string.h>

/* Some kernels, such as those for small products, keep offsets in an int. */
enum { SAFE_SPAN = 1 << 26 };

/* It multiplies by a beta of 0, and its complex kernels read one entry past x, which is left to axpy. */
static inline void safe_gemv(element alpha, block a, block x, element beta, block y) {
    if (beta == 0)
        memset(y.data, 0, (size_t)block_bytes(y));
    block stored = block_stored(a);
    bool last_apart = IS_COMPLEX && !a.transposed;
    stored.cols -= last_apart;
    if (stored.cols == 0 && beta != 0 && beta != 1)
        CBLAS(scal, (int)y.rows, CBLAS_SCALAR(beta), column_of(y, 0), 1);
    CBLAS(gemv, CblasColMajor, op_of(a), (int)stored.rows, (int)stored.cols, CBLAS_SCALAR(alpha),
          column_of(a, 0), (int)a.ld, column_of(x, 0), x.transposed ? (int)x.ld : 1, CBLAS_SCALAR(beta),
          column_of(y, 0), 1);
    if (last_apart) {
        element factor = alpha * *entry_at(x, stored.cols, 0);
        CBLAS(axpy, (int)y.rows, CBLAS_SCALAR(factor), column_of(a, stored.cols), 1, column_of(y, 0), 1);
    }
}

static inline void safe_gemm(element alpha, block a, block b, element beta, block c) {
    bool small = (double)(c.rows * c.cols) * (double)a.cols < SAFE_SPAN;
    int64_t width = small && c.ld > SAFE_SPAN ? 1 : c.cols;
    for (int64_t j = 0; j < c.cols; j += width)
        CBLAS(gemm, CblasColMajor, op_of(a), op_of(b), (int)c.rows, (int)width, (int)a.cols,
              CBLAS_SCALAR(alpha), column_of(a, 0), (int)a.ld, entry_at(b, 0, j), (int)b.ld,
              CBLAS_SCALAR(beta), column_of(c, j), (int)c.ld);
}

/* Of up to SAFE_SPAN entries in column j. With a stride, the complex kernels read one step past the end. */
static inline element safe_dot(block a, block b, int64_t j, int64_t start, int64_t end) {
#if IS_COMPLEX
    element sum = 0;
    if (step_down(a) == 1 && step_down(b) == 1)
        (a.conjugated ? CBLAS_NAME(dotc_sub) : CBLAS_NAME(dotu_sub))(
            (int)(end - start), entry_at(a, start, j), 1, entry_at(b, start, j), 1, &sum);
    else
        for (int64_t i = start; i < end; i++)
            sum += (a.conjugated ? conjugate(*entry_at(a, i, j)) : *entry_at(a, i, j)) * *entry_at(b, i, j);
    return sum;
#else
    return CBLAS(dot, (int)(end - start), entry_at(a, start, j), (int)step_down(a), entry_at(b, start, j),
                 (int)step_down(b));
#endif
}

/* Some kernels run past the end when they meet NaN. */
static inline int64_t safe_iamax(block x) {
    return min64((int64_t)JOIN(cblas_i, PRECISION, amax)((int)x.rows, column_of(x, 0), 1), x.rows - 1);
}

/* It reads a column beyond a complex upper triangle, so the last one is done here. */
static inline void safe_lauum(bool lower, block a) {
    bool last_apart = IS_COMPLEX && !lower;
    int64_t n = a.rows - last_apart;
    LAPACK(lauum, lower ? 'L' : 'U', (int)n, column_of(a, 0), (int)a.ld);
#if IS_COMPLEX
    if (last_apart) {
        element *last = column_of(a, n), corner = conjugate(last[n]);
        CBLAS(her, CblasColMajor, CblasUpper, (int)n, 1, last, 1, column_of(a, 0), (int)a.ld);
        CBLAS(scal, (int)a.rows, &corner, last, 1);
    }
#endif
}
