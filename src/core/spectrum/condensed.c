#include "core/spectrum/condensed.h"

#include "core/block/entries.h"
#include "core/vectorized.h"
#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <string.h>

/* Enough independent divisions to hide their latency. */
enum { BATCH = 64, FEW = 8 };

/* Sturm's count: the negative pivots of T - limit. Squares of e could underflow; an infinite pivot does no
 * harm. */
VECTORIZED static void count_batch(condensed t, int64_t width, const double *restrict limits,
                                   int64_t *restrict counts) {
    double pivots[BATCH];
    for (int64_t l = 0; l < width; l++) {
        pivots[l] = 1;
        counts[l] = 0;
    }
    for (int64_t i = 0; i < t.n; i++) {
        double diagonal = t.d[i];
        double coupling = i > 0 ? t.e[i - 1] : 0;
        for (int64_t l = 0; l < width; l++) {
            double pivot = (diagonal - limits[l]) - coupling * (coupling / pivots[l]);
            counts[l] += pivot < DBL_MIN;
            pivots[l] = fabs(pivot) < DBL_MIN ? -DBL_MIN : pivot;
        }
    }
}

int64_t dlai_count_eigenvalues(condensed t, double limit) {
    int64_t count;
    count_batch(t, 1, &limit, &count);
    return count;
}

/* Numbers the doubles in ascending order, so that halving finds the exponent as fast as the digits. */
static const uint64_t PLACE_OF_ZERO = UINT64_C(3) << 61; /* covers magnitudes up to 2^513 */

static double double_at(uint64_t place) {
    bool negative = place < PLACE_OF_ZERO;
    double magnitude;
    memcpy(&magnitude, &(uint64_t){negative ? PLACE_OF_ZERO - place : place - PLACE_OF_ZERO},
           sizeof magnitude);
    return negative ? -magnitude : magnitude;
}

/* An eigenvalue lies above `low` and at most at `high`. Lanes with one bracket probe it together. */
typedef struct bracket {
    int64_t index;
    uint64_t low, high, probe;
    int64_t first_lane, end_lane;
} bracket;

/* Returns whether any bracket can still be narrowed. */
static bool place_probes(bracket *b, int64_t width) {
    bool open = false;
    for (int64_t start = 0, end = 0; start < width; start = end) {
        while (end < width && b[end].low == b[start].low && b[end].high == b[start].high)
            end++;
        uint64_t size = b[start].high - b[start].low;
        uint64_t parts = (uint64_t)(end - start + 1);
        for (int64_t l = start; l < end; l++) {
            b[l].probe = b[l].low + (size < parts ? size / 2 : size / parts * (uint64_t)(l - start + 1));
            b[l].first_lane = start;
            b[l].end_lane = end;
        }
        open = open || size > 1;
    }
    return open;
}

static void bisect_batch(condensed t, int64_t first, int64_t count, double *values) {
    int64_t width = round_up(count, FEW);
    bracket b[BATCH];
    for (int64_t l = 0; l < width; l++)
        b[l] = (bracket){first + min64(l, count - 1), 0, .high = 2 * PLACE_OF_ZERO};
    while (place_probes(b, width)) {
        double limits[BATCH];
        int64_t counts[BATCH];
        for (int64_t l = 0; l < width; l++)
            limits[l] = double_at(b[l].probe);
        count_batch(t, width, limits, counts);
        for (int64_t l = 0; l < width; l++)
            for (int64_t p = b[l].first_lane; p < b[l].end_lane; p++)
                if (b[p].probe > b[l].low && b[p].probe < b[l].high)
                    *(counts[p] > b[l].index ? &b[l].high : &b[l].low) = b[p].probe;
    }
    for (int64_t l = 0; l < count; l++)
        values[l] = fabs(double_at(b[l].high)) > 4 * DBL_MIN ? double_at(b[l].high) : 0;
}

void dlai_bisect(condensed t, int64_t first, int64_t count, double *values) {
    for (int64_t done = 0; done < count; done += BATCH)
        bisect_batch(t, first + done, min64(BATCH, count - done), values + done);
}

static double *numbers_of(block b) {
    return (double *)(void *)b.data;
}

/* LAPACK's iteration drops an entry beside a zero diagonal only once its square underflows. Unless the norm
 * is about 1, it may stall before that. */
bool dlai_tridiagonal_vectors(condensed t, block q, condensed_work work) {
    double largest = DBL_MIN;
    for (int64_t i = 0; i < t.n; i++)
        largest = fmax(largest, fmax(fabs(t.d[i]), i > 0 ? fabs(t.e[i - 1]) : 0));
    int exponent = ilogb(largest);
    for (int64_t i = 0; i < t.n; i++) {
        t.d[i] = ldexp(t.d[i], -exponent);
        if (i > 0)
            t.e[i - 1] = ldexp(t.e[i - 1], -exponent);
    }
    int info = LAPACKE_dstedc_work(LAPACK_COL_MAJOR, 'I', (int)t.n, t.d, t.e, numbers_of(q), (int)q.ld,
                                   work.numbers, (int)condensed_work_numbers(t.n), work.integers,
                                   (int)condensed_work_integers(t.n));
    for (int64_t i = 0; i < t.n; i++)
        t.d[i] = ldexp(t.d[i], exponent);
    return info == 0;
}

/* Rotating neighbouring columns turns n x (n + 1) upper bidiagonal into square lower bidiagonal. */
static void rotate_to_square(condensed b, double *cosines, double *sines) {
    for (int64_t i = 0; i < b.n; i++) {
        LAPACKE_dlartgp_work(b.d[i], b.e[i], &cosines[i], &sines[i], &b.d[i]);
        if (i + 1 < b.n) {
            b.e[i] = sines[i] * b.d[i + 1];
            b.d[i + 1] *= cosines[i];
        }
    }
}

bool dlai_bidiagonal_vectors(condensed b, block u, block v, condensed_work work) {
    bool wide = v.rows > b.n;
    double *cosines = work.numbers;
    double *sines = cosines + b.n;
    double *vt = numbers_of(v);
    if (wide) {
        rotate_to_square(b, cosines, sines);
        dlai_block_fill(v, 0);
        dlai_block_set(v, b.n, b.n, 1);
    }
    int info = LAPACKE_dbdsdc_work(LAPACK_COL_MAJOR, wide ? 'L' : 'U', 'I', (int)b.n, b.d, b.e, numbers_of(u),
                                   (int)u.ld, vt, (int)v.ld, NULL, NULL, sines + b.n, work.integers);
    for (int64_t i = b.n - 1; i >= 0 && wide; i--)
        cblas_drot((int)v.rows, vt + i * v.ld, 1, vt + (i + 1) * v.ld, 1, cosines[i], -sines[i]);
    return info == 0;
}
