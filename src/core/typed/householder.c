/* The BLAS and LAPACK calls, and the loops, of Householder reflectors. */
#include "core/householder.h"
#include "core/typed/precision.h"

#include <cblas.h>
#include <lapacke.h>

static void geqrt3(block a, block t) {
    LAPACKE(geqrt3)
    (LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, column_of(t, 0), (int)t.ld);
}

static void trmm(dla_side side, triangle shape, dla_op op, double alpha, block t, block b) {
    element typed_alpha = to_element(alpha);
    const enum CBLAS_TRANSPOSE ops[] = {CblasNoTrans, CblasTrans, IS_COMPLEX ? CblasConjTrans : CblasTrans};
    CBLAS(trmm)
    (CblasColMajor, side == DLA_LEFT ? CblasLeft : CblasRight, shape.lower ? CblasLower : CblasUpper, ops[op],
     shape.unit ? CblasUnit : CblasNonUnit, (int)b.rows, (int)b.cols, CBLAS_SCALAR(typed_alpha),
     column_of(t, 0), (int)t.ld, column_of(b, 0), (int)b.ld);
}

static void gram(block v, block g) {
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

static double nrm2(block column) {
    const real *parts = (const real *)column_of(column, 0);
#if IS_SINGLE
    return IS_COMPLEX ? cblas_scnrm2((int)column.rows, parts, 1) : cblas_snrm2((int)column.rows, parts, 1);
#else
    return IS_COMPLEX ? cblas_dznrm2((int)column.rows, parts, 1) : cblas_dnrm2((int)column.rows, parts, 1);
#endif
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

const householder_kernels TYPED(dlai_householder) = {geqrt3, trmm, gram, gram_to_t, nrm2, swap, finish_row};
