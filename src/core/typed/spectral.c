/* The BLAS and LAPACK calls and the plain loops of the eigensolvers and the SVD. */
#include "core/spectral.h"
#include "core/meter.h"
#include "core/typed/precision.h"
#include "core/vectorized.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

#if IS_COMPLEX
#define HETRD LAPACKE(hetrd)
#else
#define HETRD LAPACKE(sytrd)
#endif

/* Some operations on a complex column are those on its parts. */
#if IS_SINGLE
#define ON_PARTS(name) cblas_s##name
typedef int32_t real_bits;
#else
#define ON_PARTS(name) cblas_d##name
typedef int64_t real_bits;
#endif

#if IS_COMPLEX && IS_SINGLE
#define NRM2 cblas_scnrm2
#elif IS_COMPLEX
#define NRM2 cblas_dznrm2
#else
#define NRM2 CBLAS(nrm2)
#endif

static void pick(block whole, const int32_t *indices, int64_t first, block part) {
    for (int64_t j = 0; j < part.cols; j++) {
        const element *from = column_of(whole, j);
        element *to = column_of(part, j);
        for (int64_t i = 0; i < part.rows; i++)
            to[i] = from[indices[i] - first];
    }
}

static void add_at(block part, const int32_t *indices, int64_t first, block whole) {
    for (int64_t j = 0; j < part.cols; j++) {
        const element *from = column_of(part, j);
        element *to = column_of(whole, j);
        for (int64_t i = 0; i < part.rows; i++)
            to[indices[i] - first] += from[i];
    }
}

static void axpy(dla_scalar alpha, block x, block y) {
    element typed_alpha = to_element(alpha);
    CBLAS(axpy)((int)x.rows, CBLAS_SCALAR(typed_alpha), column_of(x, 0), 1, column_of(y, 0), 1);
}

static double length(block x) {
    return NRM2((int)x.rows, column_of(x, 0), 1);
}

/* The bits of magnitudes order as integers, with NaN last, and integers need no branch. */
VECTORIZED static double largest_part(block x) {
    const char *bytes = x.data;
    real_bits largest = 0;
    for (int64_t i = 0; i < x.rows * PARTS; i++) {
        real_bits bits;
        memcpy(&bits, bytes + i * (int64_t)sizeof bits, sizeof bits);
        bits &= (real_bits)(IS_SINGLE ? INT32_MAX : INT64_MAX);
        largest = bits > largest ? bits : largest;
    }
    real magnitude;
    memcpy(&magnitude, &largest, sizeof magnitude);
    return magnitude;
}

static void rotate(block x, block y, double c, double s) {
    ON_PARTS(rot)
    ((int)x.rows * PARTS, (real *)column_of(x, 0), 1, (real *)column_of(y, 0), 1, (real)c, (real)s);
}

static double reflector(block x, dla_scalar *tau) {
    element *entries = column_of(x, 0);
    element typed_tau;
    LAPACKE(larfg)((int)x.rows, entries, entries + 1, 1, &typed_tau);
    double beta = creal(entries[0]);
    entries[0] = 1;
    *tau = typed_tau;
    return beta;
}

static int size_of_work(block work) {
    return (int)min64(work.rows * work.cols, INT32_MAX);
}

static void hetrd(block a, void *d, void *e, block tau, block work) {
    count_flops(a.type, 4 * pow((double)a.rows, 3) / 3);
    HETRD(LAPACK_COL_MAJOR, 'L', (int)a.rows, column_of(a, 0), (int)a.ld, d, e, column_of(tau, 0),
          column_of(work, 0), size_of_work(work));
}

static void gebrd(block a, void *d, void *e, block left_tau, block right_tau, block work) {
    count_flops(a.type, 4 * pow((double)a.cols, 2) * ((double)a.rows - (double)a.cols / 3));
    LAPACKE(gebrd)
    (LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, d, e, column_of(left_tau, 0),
     column_of(right_tau, 0), column_of(work, 0), size_of_work(work));
}

const spectral_kernels TYPED(dlai_spectral) = {pick,   add_at,    axpy,  length, largest_part,
                                               rotate, reflector, hetrd, gebrd};
