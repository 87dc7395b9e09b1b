#include "core/ldl_kernels.h"
#include "core/typed/precision.h"

#include <cblas.h>
#include <lapacke.h>

#if IS_COMPLEX
#define HETRF_RK LAPACKE(hetrf_rk)
#else
#define HETRF_RK LAPACKE(sytrf_rk)
#endif

static void factor(bool hermitian, bool lower, block a, block off_diagonal, int32_t *pivots, block work) {
    char part = lower ? 'L' : 'U';
    int room = (int)min64(work.rows * work.cols, INT32_MAX);
    element *e = column_of(off_diagonal, 0);
    if (hermitian)
        HETRF_RK(LAPACK_COL_MAJOR, part, (int)a.rows, column_of(a, 0), (int)a.ld, e, pivots,
                 column_of(work, 0), room);
    else
        LAPACKE(sytrf_rk)
    (LAPACK_COL_MAJOR, part, (int)a.rows, column_of(a, 0), (int)a.ld, e, pivots, column_of(work, 0), room);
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
