/* The BLAS and LAPACK calls, and the loops, of Householder reflectors. */
#include "core/cpu/precision.h"

double CPU(larfg)(block x, dla_scalar *tau) {
    element *entries = column_of(x, 0);
    element typed_tau;
    LAPACK_ON_VECTORS(larfg, (int)x.rows, entries, entries + 1, 1, &typed_tau);
    double beta = creal(entries[0]);
    entries[0] = 1;
    *tau = typed_tau;
    return beta;
}

void CPU(gram_to_t)(block tau, block g) {
    for (int64_t j = 0; j < g.cols; j++) {
        element scalar = to_element(dlai_block_get(tau, j, 0));
        element *column = column_of(g, j);
        for (int64_t i = 0; i < j; i++)
            column[i] *= -scalar;
        CBLAS(trmv, CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, (int)j, column_of(g, 0), (int)g.ld,
              column, 1);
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

/* The Gram matrix's rounding errors grow by the square of the two-norm of D S^-1, where D holds the norms of
 * A's columns. The product of that matrix's one-norm and infinity-norm is a bound on it. */
static double error_growth(block s, block inverse, real *column_sums) {
    double one_norm = 0;
    double infinity_norm = 0;
    for (int64_t i = 0; i < s.rows; i++)
        column_sums[i] = 0;
    for (int64_t i = 0; i < s.rows; i++) {
        double norm = dlai_block_nrm2(block_part(s, 0, i, i + 1, 1));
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

double CPU(gram_factor)(block s, block inverse, block spare_row) {
    int n = (int)s.cols;
    if (!squares_are_safe(s) || LAPACK(potrf, 'U', n, column_of(s, 0), (int)s.ld) != 0)
        return INFINITY;
    block_copy(s, inverse);
    LAPACK(trtri, 'U', 'N', n, column_of(inverse, 0), (int)inverse.ld);
    return error_growth(s, inverse, parts_of(spare_row, 0));
}

/* The test is that of Drmač and Bujanović, ACM TOMS 35(2), 2008. */
void CPU(downdate_norms)(block row, block owed, double *norms, const double *exact) {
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
