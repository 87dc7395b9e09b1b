#include "core/cholesky_kernels.h"
#include "core/typed/precision.h"

#include <lapacke.h>

static int64_t potrf(bool lower, block a) {
    return LAPACKE(potrf)(LAPACK_COL_MAJOR, lower ? 'L' : 'U', (int)a.rows, column_of(a, 0), (int)a.ld);
}

static void lauum(bool lower, block a) {
    LAPACKE(lauum)(LAPACK_COL_MAJOR, lower ? 'L' : 'U', (int)a.rows, column_of(a, 0), (int)a.ld);
}

const cholesky_kernels TYPED(dlai_cholesky_kernels) = {potrf, lauum};
