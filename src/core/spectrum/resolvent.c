#include "core/spectrum/resolvent.h"

#include "core/block/blas.h"
#include "core/block/entries.h"
#include "core/block/scans.h"
#include "core/meter.h"
#include <cblas.h>
#include <lapacke.h>

static dla_scalar *work_column(const resolvent *r, int64_t col) {
    return (dla_scalar *)(void *)block_at(r->work, 0, col);
}

static block work_vector(const resolvent *r, int64_t col) {
    return block_part(r->work, 0, col, r->lower.cols, 1);
}

static dla_scalar entry(const resolvent *r, int64_t below, int64_t col) {
    return *(const dla_scalar *)(void *)block_at(r->lower, below, col);
}

/* These solve with A - shift and its adjoint, on the first vector, unless a pivot is zero. */
static bool solve_tridiagonal(const resolvent *r, dla_scalar shift) {
    int n = (int)r->lower.cols;
    dla_scalar *lower = work_column(r, 1), *diagonal = work_column(r, 2), *upper = work_column(r, 3);
    for (int j = 0; j < n; j++) {
        diagonal[j] = entry(r, 0, j) - shift;
        lower[j] = entry(r, 1, j);
        upper[j] = conj(lower[j]);
    }
    if (LAPACKE_zgttrf_work(n, lower, diagonal, upper, work_column(r, 4), r->pivots) != 0)
        return false;
    for (const char *op = "NC"; *op; op++)
        LAPACKE_zgttrs_work(LAPACK_COL_MAJOR, *op, n, 1, lower, diagonal, upper, work_column(r, 4), r->pivots,
                            work_column(r, 0), n);
    return true;
}

static bool solve_band(const resolvent *r, dla_scalar shift) {
    int n = (int)r->lower.cols, width = (int)r->lower.rows - 1, ld = 3 * width + 1;
    dla_scalar *factors = work_column(r, 1);
    for (int64_t j = 0; j < n; j++) {
        dla_scalar *diagonal = factors + j * ld + 2 * (int64_t)width;
        diagonal[0] = entry(r, 0, j) - shift;
        for (int64_t i = 1; i <= width; i++) {
            diagonal[i] = entry(r, i, j);
            diagonal[-i] = i <= j ? conj(entry(r, i, j - i)) : 0;
        }
    }
    if (LAPACKE_zgbtrf_work(LAPACK_COL_MAJOR, n, n, width, width, factors, ld, r->pivots) != 0)
        return false;
    for (const char *op = "NC"; *op; op++)
        LAPACKE_zgbtrs_work(LAPACK_COL_MAJOR, *op, n, width, width, 1, factors, ld, r->pivots,
                            work_column(r, 0), n);
    return true;
}

/* A real column takes the real parts. */
static void store(block from, block x) {
    if (x.type == from.type)
        block_copy(from, x);
    else
        cblas_dcopy((int)x.rows, (const double *)(void *)from.data, 2, (double *)(void *)x.data, 1);
}

void dlai_resolvent_filter(const resolvent *r, double value, double blur, block x) {
    enum { MOST_ATTEMPTS = 128 };
    count_flops(DLA_C128, 4 * (double)(x.rows * r->lower.rows * (r->lower.rows + 2)));
    block y = work_vector(r, 0);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        dlai_block_convert(x, y);
        if ((r->lower.rows == 2 ? solve_tridiagonal
                                : solve_band)(r, make_scalar(value, ldexp(blur, 4 * attempt))) &&
            dlai_block_largest_part(y) < 0x1p960)
            break;
    }
    store(y, x);
    dlai_block_scal(1 / dlai_block_nrm2(x), x);
}

void dlai_resolvent_residual(const resolvent *r, double value, block x) {
    dlai_block_convert(x, work_vector(r, 0));
    dlai_block_convert(x, work_vector(r, 1));
    cblas_zhbmv(CblasColMajor, CblasLower, (int)x.rows, (int)r->lower.rows - 1, &(dla_scalar){1},
                r->lower.data, (int)r->lower.ld, work_column(r, 0), 1, &(dla_scalar){-value},
                work_column(r, 1), 1);
    store(work_vector(r, 1), x);
}
