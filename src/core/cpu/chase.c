/* From a band to tridiagonal form, by chasing each column's bulge down the band. */
#include "core/cpu/lanes.h"
#include <string.h>

/* A square or oblong part of the band. */
typedef struct patch {
    element *data;
    int64_t rows, cols, ld;
} patch;

/* y = factor P x. */
INLINED void multiply_patch(patch p, element factor, const element *x, element *restrict y) {
    element sum[WIDEST_BAND] = {0};
    for (int64_t j = 0; j < p.cols; j++)
        for (int64_t i = 0; i < p.rows; i++)
            sum[i] += times(p.data[i + j * p.ld], x[j]);
    for (int64_t i = 0; i < p.rows; i++)
        y[i] = times(factor, sum[i]);
}

/* P -= u x^H + v y^H. */
INLINED void update_patch(patch p, const element *restrict u, const element *x, const element *restrict v,
                          const element *y) {
    for (int64_t j = 0; j < p.cols; j++) {
        element *restrict column = p.data + j * p.ld;
        element of_u = conjugate(x[j]);
        element of_v = conjugate(y[j]);
#pragma GCC unroll 8
        for (int64_t i = 0; i < p.rows; i++)
            column[i] -= times(u[i], of_u) + times(v[i], of_v);
    }
}

INLINED element dot(int64_t count, const element *x, const element *y) {
    lanes straight = {0};
    lanes cross = {0};
    int64_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE) {
        straight += LANES_AT(x + i) * LANES_AT(y + i);
        cross -= LANES_AT(x + i) * (lanes)TRADED(LANES_AT(y + i));
    }
    cross *= (lanes)SIGNS;
    element sum = to_element(make_scalar(total(&straight), IS_COMPLEX ? total(&cross) : 0));
    for (; i < count; i++)
        sum += times(conjugate(x[i]), y[i]);
    return sum;
}

typedef struct reflector {
    element v[WIDEST_BAND], tau;
} reflector;

/* From the entries in h->v. Returns what the first of them becomes. */
static real make_reflector(dla_type type, int64_t count, reflector *h) {
    dla_scalar tau;
    double beta = dlai_block_larfg(block_packed(type, h->v, count, 1), &tau);
    h->tau = to_element(tau);
    return (real)beta;
}

/* The last row has just entered the diagonal block, so its mirror image is out of date. */
INLINED void reflect_both_sides(patch p, const reflector *h) {
    for (int64_t j = 0; j + 1 < p.rows; j++)
        p.data[j + (p.rows - 1) * p.ld] = conjugate(p.data[p.rows - 1 + j * p.ld]);
    element w[WIDEST_BAND];
    multiply_patch(p, h->tau, h->v, w);
    element shift = times(h->tau, dot(p.rows, w, h->v)) / 2;
    for (int64_t i = 0; i < p.rows; i++)
        w[i] -= times(shift, h->v[i]);
    update_patch(p, h->v, w, w, h->v);
}

/* Reflecting from the right raises a bulge. The next reflector, from the left, removes its first column. */
INLINED void push_bulge(dla_type type, patch p, const reflector *h, reflector *next) {
    element x[WIDEST_BAND];
    multiply_patch(p, h->tau, h->v, x);
    for (int64_t i = 0; i < p.rows; i++)
        next->v[i] = p.data[i] - x[i];
    real beta = make_reflector(type, p.rows, next);
    element y[WIDEST_BAND];
    element overlap = dot(p.rows, x, next->v);
    for (int64_t j = 0; j < p.cols; j++)
        y[j] = times(next->tau, dot(p.rows, p.data + j * p.ld, next->v) - times(overlap, h->v[j]));
    update_patch(p, x, h->v, next->v, y);
    for (int64_t i = 0; i < p.rows; i++)
        p.data[i] = i == 0 ? beta : 0;
}

INLINED void chase_step(block band, int64_t first, int64_t order, int64_t below, const reflector *h,
                        reflector *next) {
    element *corner = column_of(band, first) + first;
    reflect_both_sides((patch){corner, order, order, band.ld}, h);
    if (below > 0)
        push_bulge(band.type, (patch){corner + order, below, order, band.ld}, h, next);
}

VECTORIZED static void chase(block band, int64_t width, double *d, double *e) {
    int64_t n = band.rows;
    count_flops(band.type, 6 * (double)n * (double)n * (double)width);
    for (int64_t j = 0; j < n; j++) {
        reflector turns[2];
        int64_t count = min64(width, n - j - 1);
        memcpy(turns[0].v, column_of(band, j) + j + 1, (size_t)count * sizeof(element));
        d[j] = creal(column_of(band, j)[j]);
        e[j] = count > 0 ? make_reflector(band.type, count, &turns[0]) : 0;
        for (int64_t first = j + 1, turn = 0; first < n; first += width, turn = !turn) {
            int64_t below = min64(width, n - first - width);
            if (below == WIDEST_BAND) /* sizes that the compiler knows */
                chase_step(band, first, WIDEST_BAND, WIDEST_BAND, &turns[turn], &turns[!turn]);
            else
                chase_step(band, first, min64(width, n - first), below, &turns[turn], &turns[!turn]);
        }
    }
}

void CPU(chase_bulges)(block matrix, int64_t width, double *d, double *e) {
    chase(matrix, width, d, e);
}
