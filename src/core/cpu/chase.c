/* From a band to tridiagonal or bidiagonal form, by chasing each column's bulge down the band. A step works
 * on `width` columns: their diagonal block, and the block below it. */
#include "core/cpu/lanes.h"
#include <string.h>

/* For which the compiler gets to know the sizes. */
enum { USUAL_WIDTH = 32 };

/* A square or oblong part of the band. */
typedef struct patch {
    element *data;
    int64_t rows, cols, ld;
} patch;

/* So many vectors down a column stay in the registers, with their multiples by i. */
enum { VECTORS = 4 / PARTS, STRIP = VECTORS * STRIDE };

#define TIMES_I(v) ((lanes)SIGNS * (lanes)TRADED(v))

/* y = factor P x. */
INLINED void multiply_patch(patch p, element factor, const element *x, element *restrict y) {
    int64_t i = 0;
    for (; i + 2 * (int64_t)STRIP <= p.rows; i += 2 * (int64_t)STRIP) {
        lanes straight[2 * VECTORS] = {0}, cross[2 * VECTORS] = {0};
        for (int64_t j = 0; j < p.cols; j++) {
            UNROLLED
            for (int64_t k = 0; k < 2 * (int64_t)VECTORS; k++) {
                straight[k] += LANES_AT(p.data + i + k * STRIDE + j * p.ld) * (real)creal(x[j]);
                cross[k] += LANES_AT(p.data + i + k * STRIDE + j * p.ld) * (real)cimag(x[j]);
            }
        }
        UNROLLED
        for (int64_t k = 0; k < 2 * (int64_t)VECTORS; k++) {
            if (IS_COMPLEX)
                straight[k] += TIMES_I(cross[k]);
            LANES_AT(y + i + k * STRIDE) = straight[k];
        }
    }
    memset(y + i, 0, (size_t)(p.rows - i) * sizeof *y);
    for (int64_t j = 0; j < p.cols && i < p.rows; j++)
        for (int64_t k = i; k < p.rows; k++)
            y[k] += times(p.data[k + j * p.ld], x[j]);
    for (i = 0; i < p.rows; i++)
        y[i] = times(factor, y[i]);
}

/* P -= u x^H + v y^H. */
INLINED void update_patch(patch p, const element *restrict u, const element *x, const element *restrict v,
                          const element *y) {
    int64_t i = 0;
    for (; i + STRIP <= p.rows; i += STRIP) {
        lanes us[VECTORS][2], vs[VECTORS][2];
        UNROLLED
        for (int64_t k = 0; k < VECTORS; k++) {
            us[k][0] = LANES_AT(u + i + k * STRIDE);
            vs[k][0] = LANES_AT(v + i + k * STRIDE);
            us[k][1] = TIMES_I(us[k][0]);
            vs[k][1] = TIMES_I(vs[k][0]);
        }
        for (int64_t j = 0; j < p.cols; j++) {
            element of_u = x[j], of_v = y[j], *column = p.data + i + j * p.ld;
            UNROLLED
            for (int64_t k = 0; k < VECTORS; k++) {
                lanes part = LANES_AT(column + k * STRIDE) - us[k][0] * (real)creal(of_u) -
                             vs[k][0] * (real)creal(of_v);
                if (IS_COMPLEX)
                    part = part + us[k][1] * (real)cimag(of_u) + vs[k][1] * (real)cimag(of_v);
                LANES_AT(column + k * STRIDE) = part;
            }
        }
    }
    for (int64_t j = 0; j < p.cols && i < p.rows; j++)
        for (int64_t k = i; k < p.rows; k++)
            p.data[k + j * p.ld] -= times(u[k], conjugate(x[j])) + times(v[k], conjugate(y[j]));
}

INLINED element dot(int64_t count, const element *x, const element *y) {
    lanes straight = {0};
    lanes cross = {0};
    int64_t i = 0;
    UNROLLED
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
    element tau, v[];
} reflector;

static reflector *reflector_in(block work, int64_t col) {
    return (reflector *)column_of(work, col);
}

/* From the entries in h->v. Returns what the first of them becomes. LAPACK's care for the range's ends would
 * take a fifth of a step. */
INLINED real make_reflector(dla_type type, int64_t count, reflector *h) {
    real squares = (real)creal(dot(count, h->v, h->v));
    if (!(squares > (IS_SINGLE ? 0x1p-80 : 0x1p-900) && squares < (IS_SINGLE ? 0x1p120 : 0x1p1000))) {
        dla_scalar tau;
        double beta = dlai_block_larfg(block_packed(type, h->v, count, 1), &tau);
        h->tau = to_element(tau);
        return (real)beta;
    }
    real beta = (real)-copysign(sqrt(squares), creal(h->v[0]));
    element gap = h->v[0] - beta, factor = conjugate(gap) / (real)creal(times(conjugate(gap), gap));
    h->tau = -gap / beta;
    for (int64_t i = 0; i < count; i++)
        h->v[i] = times(factor, h->v[i]);
    h->v[0] = 1;
    return beta;
}

/* P = H^H P H. */
INLINED void reflect_both_sides(block work, patch p, const reflector *h) {
    element *w = column_of(work, 0);
    multiply_patch(p, h->tau, h->v, w);
    element shift = times(h->tau, dot(p.rows, w, h->v)) / 2;
    for (int64_t i = 0; i < p.rows; i++)
        w[i] -= times(shift, h->v[i]);
    update_patch(p, h->v, w, w, h->v);
}

/* P = H^H P G. H raises a bulge, and G is made to remove its first row. */
INLINED void push_across(block work, patch p, const reflector *h, reflector *g) {
    element *x = column_of(work, 0), *y = column_of(work, 1);
    for (int64_t j = 0; j < p.cols; j++) {
        y[j] = times(h->tau, dot(p.rows, p.data + j * p.ld, h->v));
        g->v[j] = conjugate(p.data[j * p.ld]) - y[j];
    }
    real beta = make_reflector(work.type, p.cols, g);
    multiply_patch(p, g->tau, g->v, x);
    element overlap = times(g->tau, dot(p.cols, y, g->v));
    for (int64_t i = 0; i < p.rows; i++)
        x[i] -= times(overlap, h->v[i]);
    update_patch(p, x, g->v, h->v, y);
    for (int64_t j = 0; j < p.cols; j++)
        p.data[j * p.ld] = j == 0 ? beta : 0;
}

/* P = H^H P G. G raises a bulge, and H is made to remove its first column. */
INLINED void push_down(block work, patch p, const reflector *g, reflector *h) {
    element *x = column_of(work, 0), *y = column_of(work, 1);
    multiply_patch(p, g->tau, g->v, x);
    for (int64_t i = 0; i < p.rows; i++)
        h->v[i] = p.data[i] - x[i];
    real beta = make_reflector(work.type, p.rows, h);
    element overlap = dot(p.rows, x, h->v);
    for (int64_t j = 0; j < p.cols; j++)
        y[j] = times(h->tau, dot(p.rows, p.data + j * p.ld, h->v) - times(overlap, g->v[j]));
    update_patch(p, x, g->v, h->v, y);
    for (int64_t i = 0; i < p.rows; i++)
        p.data[i] = i == 0 ? beta : 0;
}

INLINED void keep(const sweeps *s, block quads, int64_t sweep, int64_t order, const reflector *h) {
    if (block_is_empty(quads))
        return;
    int64_t layer = (s->next[sweep] - s->columns.start - sweep - 1) / s->width, own = sweep % QUAD;
    element *gram = column_of(quads, sweep / QUAD) + layer * quad_entries(s->width);
    element *rows = gram + QUAD * (QUAD + own), products[QUAD] = {0};
    for (int64_t i = 0; i < order && own > 0; i++)
        UNROLLED for (int r = 0; r < QUAD; r++) products[r] += times(conjugate(rows[QUAD * i + r]), h->v[i]);
    for (int64_t i = 0; i < order; i++)
        rows[QUAD * i + own] = h->v[i];
    for (int64_t r = 0; r <= own; r++)
        gram[QUAD * r + own] = r == own ? h->tau : products[r];
}

/* A column that has just entered the diagonal block gets its entries above the diagonal, and a row that has
 * just entered the block below gets its zeros. In the first sweep all are new. */
INLINED void enter(const sweeps *s, bool first_sweep, patch p, int64_t below) {
    for (int64_t j = first_sweep ? 1 : s->width - 1; j < p.cols; j++)
        for (int64_t i = 0; i < j; i++)
            p.data[i + j * p.ld] = s->hermitian ? conjugate(p.data[j + i * p.ld]) : 0;
    for (int64_t j = 0; j + 1 < p.cols && below == s->width; j++)
        p.data[p.rows + below - 1 + j * p.ld] = 0;
}

INLINED void step(const sweeps *s, int64_t sweep, int64_t order, int64_t below) {
    int64_t ld = 2 * s->width;
    element *corner = column_of(s->band, s->next[sweep]) + s->width;
    reflector *h = reflector_in(s->work, SWEEP_VECTORS + sweep), *g = reflector_in(s->work, 2);
    enter(s, s->columns.start + sweep == 0, (patch){corner, order, order, ld}, below);
    keep(s, s->quads[0], sweep, order, h);
    if (s->hermitian) {
        reflect_both_sides(s->work, (patch){corner, order, order, ld}, h);
        memcpy(g, h, (size_t)(order + 1) * sizeof(element));
    } else {
        push_across(s->work, (patch){corner, order, order, ld}, h, g);
        keep(s, s->quads[1], sweep, order, g);
    }
    if (below > 0)
        push_down(s->work, (patch){corner + order, below, order, ld}, g, h);
    s->next[sweep] += order;
}

static void begin(const sweeps *s, int64_t sweep) {
    int64_t j = s->columns.start + sweep, count = min64(s->width, s->band.cols - j - 2);
    const element *column = column_of(s->band, j) + s->width;
    reflector *h = reflector_in(s->work, SWEEP_VECTORS + sweep);
    memcpy(h->v, column + 1, (size_t)count * sizeof(element));
    s->d[j] = creal(column[0]);
    s->e[j] = count > 0 ? make_reflector(s->band.type, count, h) : 0;
    s->next[sweep] = j + 1;
    count_flops(s->band.type, (s->hermitian ? 12 : 16) * (double)(s->width * (s->band.cols - j)));
}

VECTORIZED static int64_t CLONED(chase)(const sweeps *s, int64_t passed) {
    int64_t n = s->band.cols - 1;
    for (int64_t sweep = 0; sweep < span_length(s->columns); passed = s->next[sweep++]) {
        if (s->next[sweep] == 0 && s->columns.start + sweep < passed)
            begin(s, sweep);
        while (s->next[sweep] > 0 && s->next[sweep] < n && min64(n, s->next[sweep] + s->width) <= passed) {
            int64_t order = min64(s->width, n - s->next[sweep]);
            int64_t below = min64(s->width, n - s->next[sweep] - order);
            if (order == USUAL_WIDTH && below == USUAL_WIDTH)
                step(s, sweep, USUAL_WIDTH, USUAL_WIDTH);
            else
                step(s, sweep, order, below);
        }
    }
    return passed;
}

int64_t CPU(chase)(const sweeps *s, int64_t arrived) {
    return CLONED(chase)(s, arrived);
}
