/* The BLAS and LAPACK calls, and the loops, of Householder reflectors. */
#include "core/householder.h"
#include "core/meter.h"
#include "core/typed/precision.h"
#include <cblas.h>
#include <lapacke.h>

static void geqrt3(block a, block t) {
    count_flops(a.type, 2 * elimination_flops(a.rows, a.cols));
    LAPACKE(geqrt3)
    (LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, column_of(t, 0), (int)t.ld);
}

static void gram(block v, block g) {
    count_flops(v.type, (double)v.rows * (double)(g.rows * g.rows));
#if IS_COMPLEX
    CBLAS(herk)
#else
    CBLAS(syrk)
#endif
    (CblasColMajor, CblasUpper, IS_COMPLEX ? CblasConjTrans : CblasTrans, (int)g.rows, (int)v.rows, 1,
     column_of(v, 0), (int)v.ld, 1, column_of(g, 0), (int)g.ld);
}

static void gram_to_t(block tau, block g) {
    for (int64_t j = 0; j < g.cols; j++) {
        element scalar = to_element(dlai_block_get(tau, j, 0));
        element *column = column_of(g, j);
        for (int64_t i = 0; i < j; i++)
            column[i] *= -scalar;
        CBLAS(trmv)
        (CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, (int)j, column_of(g, 0), (int)g.ld, column,
         1);
        column[j] = scalar;
    }
}

/* Whether squares of this size have neither overflowed nor lost digits to underflow. */
static bool squares_are_safe(block g) {
    for (int64_t j = 0; j < g.cols; j++) {
        double square = creal(column_of(g, j)[j]);
        if (!(square > (IS_SINGLE ? 0x1p-70 : 0x1p-900) && square < (IS_SINGLE ? 0x1p100 : 0x1p1000)))
            return false;
    }
    return true;
}

static double nrm2(block column) {
    const real *parts = (const real *)column_of(column, 0);
#if IS_SINGLE
    return IS_COMPLEX ? cblas_scnrm2((int)column.rows, parts, 1) : cblas_snrm2((int)column.rows, parts, 1);
#else
    return IS_COMPLEX ? cblas_dznrm2((int)column.rows, parts, 1) : cblas_dnrm2((int)column.rows, parts, 1);
#endif
}

/* The Gram matrix's rounding errors grow by the square of the two-norm of D S^-1, where D holds the norms of
 * A's columns. The product of that matrix's one-norm and infinity-norm is a bound on it. */
static double error_growth(block s, block inverse, real *column_sums) {
    double one_norm = 0;
    double infinity_norm = 0;
    for (int64_t i = 0; i < s.rows; i++)
        column_sums[i] = 0;
    for (int64_t i = 0; i < s.rows; i++) {
        double norm = nrm2(block_part(s, 0, i, i + 1, 1));
        double row_sum = 0;
        for (int64_t j = i; j < s.cols; j++) {
            double size = norm * scalar_size(column_of(inverse, j)[i]);
            row_sum += size;
            column_sums[j] += (real)size;
        }
        if (isnan(row_sum))
            return INFINITY;
        infinity_norm = fmax(infinity_norm, row_sum);
        one_norm = fmax(one_norm, column_sums[i]);
    }
    return one_norm * infinity_norm;
}

static double gram_factor(block a, block s, block inverse, void *scratch) {
    int n = (int)a.cols;
    dlai_block_fill(s, 0);
    gram(a, s);
    if (!squares_are_safe(s) || LAPACKE(potrf)(LAPACK_COL_MAJOR, 'U', n, column_of(s, 0), (int)s.ld) != 0)
        return INFINITY;
    dlai_block_copy(s, inverse);
    LAPACKE(trtri)(LAPACK_COL_MAJOR, 'U', 'N', n, column_of(inverse, 0), (int)inverse.ld);
    return error_growth(s, inverse, scratch);
}

static void swap(block column, block other) {
    CBLAS(swap)((int)column.rows, column_of(column, 0), 1, column_of(other, 0), 1);
}

/* The test is that of Drmač and Bujanović, ACM TOMS 35(2), 2008. */
static void finish_row(block row, block owed, double *norms, const double *exact) {
    const double root_epsilon = IS_SINGLE ? 0x1p-12 : 0x1p-26;
    for (int64_t j = 0; j < row.cols; j++) {
        *column_of(row, j) -= conjugate(column_of(owed, 0)[j]);
        if (norms[j] == 0)
            continue;
        dla_scalar share = *column_of(row, j) / norms[j];
        double kept = 1 - creal(share) * creal(share) - cimag(share) * cimag(share);
        double drift = norms[j] / exact[j];
        norms[j] = kept * drift * drift > root_epsilon ? norms[j] * sqrt(kept) : INFINITY;
    }
}

const householder_kernels TYPED(dlai_householder) = {geqrt3, gram, gram_to_t, gram_factor,
                                                     nrm2,   swap, finish_row};
