#include "core/cpu/workspace.h"

/* Room for panels of 64 columns and their T, which is as wide as LAPACK goes. */
static int64_t panels(int64_t rows) {
    return 64 * (rows + 65);
}

/* The least that LAPACK documents, and panels. The reals and integers that a routine takes count as entries.
 */
static int64_t entries_for(lapack_routine routine, block a) {
    int64_t m = a.rows, n = a.cols, k = min64(m, n);
    bool vectors = routine == LAPACK_HEEVD_VECTORS || routine == LAPACK_GESDD_VECTORS;
    switch (routine) {
    case LAPACK_PSTRF:
        return 2 * n;
    case LAPACK_GEQRF:
        return geqrt_width(a) * (k + n) + n;
    case LAPACK_GEBRD:
        return 2 * n + panels(m + n);
    case LAPACK_HEEVD:
    case LAPACK_HEEVD_VECTORS:
        return 8 * n + (vectors ? 2 * n * n / PARTS : 0) + panels(n) +
               ceil_div(heevd_reals(n, vectors), PARTS) + heevd_integers(n);
    case LAPACK_GESDD:
    case LAPACK_GESDD_VECTORS:
        return 16 * k + (vectors ? (IS_COMPLEX ? 1 : 4) * k * k : 0) + panels(m + n) +
               ceil_div(gesdd_reals(a, vectors), PARTS);
    case LAPACK_GEES:
        return 16 * n + 256 * (n + 256);
    case LAPACK_GGES3: /* its deflation holds several windows, of up to 384 rows, at each of two levels */
        return 32 * n + 512 * (n + 16 + 4 * min64(n, 400));
    default:
        return 4 * n + panels(n);
    }
}

int64_t CPU(workspace)(lapack_routine routine, block a) {
    bool fits = min64(a.rows, a.cols) < 1 << 28; /* the sums above */
    return fits ? entries_for(routine, a) + spare_work(a) : INT64_MAX;
}
