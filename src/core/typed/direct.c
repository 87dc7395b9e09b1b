#include "core/direct_kernels.h"
#include "core/meter.h"
#include "core/typed/precision.h"
#include <cblas.h>
#include <lapacke.h>

static int64_t potrf(bool lower, block a) {
    count_flops(a.type, elimination_flops(a.rows, a.rows) / 2);
    return LAPACKE(potrf)(LAPACK_COL_MAJOR, lower ? 'L' : 'U', (int)a.rows, column_of(a, 0), (int)a.ld);
}

static void lauum(bool lower, block a) {
    count_flops(a.type, elimination_flops(a.rows, a.rows) / 2);
    /* OpenBLAS 0.3.21 reads a column beyond a complex upper triangle, so the last one is done here. */
    bool last_apart = IS_COMPLEX && !lower;
    int64_t n = a.rows - last_apart;
    LAPACKE(lauum)(LAPACK_COL_MAJOR, lower ? 'L' : 'U', (int)n, column_of(a, 0), (int)a.ld);
#if IS_COMPLEX
    if (last_apart) {
        element *last = column_of(a, n), corner = (element)conj(last[n]);
        CBLAS(her)(CblasColMajor, CblasUpper, (int)n, 1, last, 1, column_of(a, 0), (int)a.ld);
        CBLAS(scal)((int)a.rows, &corner, last, 1);
    }
#endif
}

static void trtri(triangle shape, block a) {
    count_flops(a.type, elimination_flops(a.rows, a.rows) / 2);
    LAPACKE(trtri)
    (LAPACK_COL_MAJOR, shape.lower ? 'L' : 'U', shape.unit ? 'U' : 'N', (int)a.rows, column_of(a, 0),
     (int)a.ld);
}

static void lacn2(norm_search *search) {
    real estimate = (real)search->estimate;
    block v = search->vectors;
#if IS_COMPLEX
    LAPACKE(lacn2)((int)v.rows, column_of(v, 1), column_of(v, 0), &estimate, &search->wanted, search->saved);
#else
    LAPACKE(lacn2)
    ((int)v.rows, column_of(v, 1), column_of(v, 0), search->signs, &estimate, &search->wanted, search->saved);
#endif
    search->estimate = estimate;
}

const direct_kernels TYPED(dlai_direct) = {potrf, lauum, trtri, lacn2};
