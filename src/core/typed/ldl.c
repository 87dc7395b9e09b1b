#include "core/ldl_kernels.h"
#include "core/meter.h"
#include "core/typed/precision.h"
#include <cblas.h>
#include <lapacke.h>

static void factor(bool hermitian, bool lower, block a, block off_diagonal, int32_t *pivots, block work) {
    __typeof__(LAPACKE(sytrf_rk)) *routine = LAPACKE(sytrf_rk);
#if IS_COMPLEX
    if (hermitian)
        routine = LAPACKE(hetrf_rk);
#else
    (void)hermitian;
#endif
    count_flops(a.type, elimination_flops(a.rows, a.rows) / 2);
    routine(LAPACK_COL_MAJOR, lower ? 'L' : 'U', (int)a.rows, column_of(a, 0), (int)a.ld,
            column_of(off_diagonal, 0), pivots, column_of(work, 0),
            (int)min64(work.rows * work.cols, INT32_MAX));
}

static void pick(block column, const int32_t *rows, block packed) {
    int64_t stride = column.transposed ? column.ld : 1;
    for (int64_t i = 0; i < packed.rows; i++)
        column_of(packed, 0)[i] = column_of(column, 0)[rows[i] * stride];
}

static void put(block packed, const int32_t *rows, block column) {
    int64_t stride = column.transposed ? column.ld : 1;
    for (int64_t i = 0; i < packed.rows; i++)
        column_of(column, 0)[rows[i] * stride] = column_of(packed, 0)[i];
}

static void accumulate(block from, block to) {
    element one = 1;
    CBLAS(axpy)((int)to.rows, CBLAS_SCALAR(one), column_of(from, 0), 1, column_of(to, 0), 1);
}

static void subtract_squares(block column, double *sums) {
    for (int64_t i = 0; i < column.rows; i++) {
        dla_scalar entry = column_of(column, 0)[i];
        sums[i] -= creal(entry) * creal(entry) + (IS_COMPLEX ? cimag(entry) * cimag(entry) : 0);
    }
}

const ldl_kernels TYPED(dlai_ldl) = {factor, pick, put, accumulate, subtract_squares};
