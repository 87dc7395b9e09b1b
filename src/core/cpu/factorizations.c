/* LAPACK's factorizations. */
#include "core/cpu/workspace.h"

void CPU(getrf)(block a, int32_t *pivots) {
    count_flops(a.type, elimination_flops(a.rows, a.cols));
    LAPACK(getrf, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, pivots);
}

void CPU(laswp)(block a, int64_t start, int64_t end, const int32_t *pivots) {
    if (a.cols > 0)
        LAPACK(laswp, (int)a.cols, column_of(a, 0), (int)a.ld, (int)start + 1, (int)end, pivots, 1);
}

/* LAPACK's recursion, for its complex getrf2 takes the reciprocal of a pivot near overflow as 0. */
static void getrf_by_halves(block a, int32_t *pivots) {
    int64_t steps = min64(a.rows, a.cols);
    if (steps == 1) {
        pivots[0] = (int32_t)dlai_block_iamax(a) + 1;
        dlai_block_laswp(a, 0, 1, pivots);
        dlai_block_divide_by_pivot(block_part(a, 1, 0, a.rows - 1, 1), *column_of(a, 0));
        return;
    }
    int64_t half = steps / 2;
    block left = block_cols(a, 0, half), right = block_cols(a, half, a.cols);
    getrf_by_halves(left, pivots);
    dlai_block_laswp(right, 0, half, pivots);
    dlai_block_trsm(UNIT_LOWER, block_rows(left, 0, half), block_rows(right, 0, half));
    dlai_block_gemm(-1, block_rows(left, half, a.rows), block_rows(right, 0, half), 1,
                    block_rows(right, half, a.rows));
    getrf_by_halves(block_rows(right, half, a.rows), pivots + half);
    for (int64_t i = half; i < steps; i++)
        pivots[i] += (int32_t)half;
    dlai_block_laswp(left, half, steps, pivots);
}

void CPU(getrf2)(block a, int32_t *pivots) {
    if (IS_COMPLEX) {
        getrf_by_halves(a, pivots);
        return;
    }
    count_flops(a.type, elimination_flops(a.rows, a.cols));
    LAPACK(getrf2, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, pivots);
}

void CPU(getrs)(dla_op op, block a, const int32_t *pivots, block b) {
    char letter = (char)(op == DLA_NO_TRANS ? 'N' : op == DLA_TRANS ? 'T' : 'C');
    count_products(b, a.rows);
    if (!block_is_empty(b))
        LAPACK(getrs, letter, (int)a.rows, (int)b.cols, column_of(a, 0), (int)a.ld, pivots, column_of(b, 0),
               (int)b.ld);
}

void CPU(getri)(block a, const int32_t *pivots, block work) {
    count_flops(a.type, 2 * elimination_flops(a.rows, a.rows));
    if (a.rows > 0)
        LAPACK(getri, (int)a.rows, column_of(a, 0), (int)a.ld, pivots, column_of(work, 0),
               length_of_work(work, a));
}

/* MKL's potrf takes a subnormal pivot for zero. */
static bool may_have_subnormal_pivot(block l) {
    double least = type_smallest(l.type) / unit_roundoff(l.type);
    for (int64_t i = 0; i < l.rows; i++)
        if (creal(column_of(l, i)[i]) < least)
            return true;
    return false;
}

/* LAPACK may overlook NaN. */
int64_t CPU(potrf)(block l) {
    count_flops(l.type, elimination_flops(l.rows, l.rows) / 2);
    int order = (may_have_subnormal_pivot(l) ? LAPACK_NAME(potrf2) : LAPACK_NAME(potrf))(
        LAPACK_COL_MAJOR, l.transposed ? 'U' : 'L', (int)l.rows, column_of(l, 0), (int)l.ld);
    for (int64_t i = 0; i < (order ? order - 1 : l.rows); i++)
        if (!scalar_is_finite(column_of(l, i)[i]))
            return i;
    return order - 1;
}

int64_t CPU(pstrf)(block l, int32_t *pivots, double least, block work) {
    int32_t rank = 0;
    LAPACK(pstrf, l.transposed ? 'U' : 'L', (int)l.rows, column_of(l, 0), (int)l.ld, pivots, &rank,
           (real)least, parts_of(work, 0));
    count_flops(l.type,
                (elimination_flops(l.rows, l.rows) - elimination_flops(l.rows - rank, l.rows - rank)) / 2);
    return rank;
}

void CPU(sytrf)(bool hermitian, bool lower, block a, block off_diagonal, int32_t *pivots, block work) {
    __typeof__(LAPACK_NAME(sytrf_rk)) *const routines[] = {LAPACK_NAME(sytrf_rk),
                                                           HERMITIAN(LAPACKE_, trf_rk_work)};
    count_flops(a.type, elimination_flops(a.rows, a.rows) / 2);
    if (a.rows > 0)
        routines[hermitian](LAPACK_COL_MAJOR, lower ? 'L' : 'U', (int)a.rows, column_of(a, 0), (int)a.ld,
                            column_of(off_diagonal, 0), pivots, column_of(work, 0), length_of_work(work, a));
}

/* geqrt's recursive panels pay once they have left the cache. */
void CPU(geqrf)(block a, block tau, block work) {
    int64_t steps = min64(a.rows, a.cols), width = geqrt_width(a);
    if (steps == 0)
        return;
    count_flops(a.type, 2 * elimination_flops(a.rows, a.cols));
    if (a.rows < 1000) {
        LAPACK(geqrf, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, column_of(tau, 0),
               column_of(work, 0), length_of_work(work, a));
        return;
    }
    block t = block_take(&work, width, steps);
    LAPACK(geqrt, (int)a.rows, (int)a.cols, (int)width, column_of(a, 0), (int)a.ld, column_of(t, 0),
           (int)t.ld, column_of(work, 0));
    for (int64_t j = 0; j < steps; j++)
        column_of(tau, 0)[j] = column_of(t, j)[j % width];
}

/* Most BLAS libraries sum the squares in turn, so that their error grows with the length. */
static double norm_by_halves(block x) {
    if (x.rows <= 64)
        return dlai_block_nrm2(x);
    return hypot(norm_by_halves(block_rows(x, 0, x.rows / 2)),
                 norm_by_halves(block_rows(x, x.rows / 2, x.rows)));
}

/* larfg, with the rest of the column standing as its norm. Pivoted QR tells the rank by this accuracy. */
static bool reflect_column(block x, element *tau) {
    block rest = block_rows(x, 1, x.rows);
    double norm = norm_by_halves(rest), u = unit_roundoff(x.type);
    element *head = column_of(x, 0), short_rest = (real)norm;
    double size = norm + scalar_size(*head);
    if (!(norm > type_smallest(x.type) / u && norm > size * u * u && size < type_largest(x.type) * u))
        return false;
    LAPACK_ON_VECTORS(larfg, 2, head, &short_rest, 1, tau);
    dlai_block_scal(short_rest / (real)norm, rest);
    return true;
}

/* On a block within the first cache, the recursion's calls take longer than their arithmetic. */
void CPU(geqrt3)(block a, block t) {
    if (a.cols == 1 && a.rows > 64 && reflect_column(a, column_of(t, 0)))
        return;
    count_flops(a.type, 2 * elimination_flops(a.rows, a.cols));
    (block_bytes(a) <= 32 << 10 ? LAPACK_NAME(geqrt2) : LAPACK_NAME(geqrt3))(
        LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, column_of(t, 0), (int)t.ld);
}

void CPU(geqp3)(block a, int32_t *pivots, block tau, block work) {
    for (int64_t j = 0; j < a.cols; j++)
        pivots[j] = 0; /* no column is held in its place */
    real *norms = take_reals(&work, IS_COMPLEX ? 2 * a.cols : 0);
    count_flops(a.type, 2 * elimination_flops(a.rows, a.cols));
#if IS_COMPLEX
    LAPACK(geqp3, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, pivots, column_of(tau, 0),
           column_of(work, 0), length_of_work(work, a), norms);
#else
    (void)norms;
    LAPACK(geqp3, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, pivots, column_of(tau, 0),
           column_of(work, 0), length_of_work(work, a));
#endif
}
