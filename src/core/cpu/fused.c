/* Products with a matrix and with its adjoint in one pass, which the BLAS lacks. */
#include "core/cpu/lanes.h"

enum { GROUP = IS_COMPLEX ? 4 : 8, AHEAD = 512 / sizeof(element) };

/* dots += dotted^H x and y += added factors, on `rows` of `count` columns of each. */
typedef struct sweep {
    const element *dotted, *added, *x, *factors;
    element *y, *dots;
    int64_t ld;
} sweep;

INLINED void sweep_slowly(sweep s, int64_t col, int64_t start, int64_t end) {
    element dot = 0;
    for (int64_t i = start; i < end; i++) {
        dot += times(conjugate(s.dotted[i + col * s.ld]), s.x[i]);
        s.y[i] += times(s.added[i + col * s.ld], s.factors[col]);
    }
    s.dots[col] += dot;
}

INLINED void sweep_columns(sweep s, int count, int64_t start, int64_t end) {
    const lanes signs = SIGNS;
    lanes dots[GROUP][2] = {0};
    real factors[GROUP][2];
    for (int j = 0; j < count; j++) {
        factors[j][0] = (real)creal(s.factors[j]);
        factors[j][1] = (real)cimag(s.factors[j]);
    }
    for (; start + STRIDE <= end; start += STRIDE) {
        lanes x = LANES_AT(s.x + start);
        lanes y = LANES_AT(s.y + start);
        lanes cross = {0};
#pragma GCC unroll 8
        for (int j = 0; j < count; j++) {
            __builtin_prefetch(s.dotted + start + j * s.ld + AHEAD);
            lanes dotted = LANES_AT(s.dotted + start + j * s.ld);
            lanes added = LANES_AT(s.added + start + j * s.ld);
            dots[j][0] += dotted * x;
            y += added * factors[j][0];
            if (IS_COMPLEX) {
                dots[j][1] -= dotted * (lanes)TRADED(x);
                cross += added * factors[j][1];
            }
        }
        if (IS_COMPLEX)
            y += signs * (lanes)TRADED(cross);
        LANES_AT(s.y + start) = y;
    }
#pragma GCC unroll 8
    for (int j = 0; j < count; j++) {
        lanes imaginary = signs * dots[j][1];
        s.dots[j] += to_element(make_scalar(total(&dots[j][0]), IS_COMPLEX ? total(&imaginary) : 0));
        sweep_slowly(s, j, start, end);
    }
}

INLINED sweep sweep_from(sweep s, int64_t col) {
    return (sweep){
        s.dotted + col * s.ld, s.added + col * s.ld, s.x, s.factors + col, s.y, s.dots + col, s.ld};
}

static int64_t group_start(int64_t turn, int64_t groups, bool backwards) {
    return GROUP * (backwards ? groups - 1 - turn : turn);
}

VECTORIZED static void CLONED(multiply_hermitian)(const hermitian_pass *p) {
    if (block_is_empty(p->a))
        return;
    const element *a = column_of(p->a, 0);
    sweep all = {a,
                 a,
                 column_of(p->x_rows, 0),
                 column_of(p->x_cols, 0),
                 column_of(p->y_rows, 0),
                 column_of(p->y_cols, 0),
                 p->a.ld};
    int64_t groups = ceil_div(p->a.cols, GROUP);
    int64_t entries = 0;
    for (int64_t turn = 0; turn < groups; turn++) {
        int64_t first = group_start(turn, groups, p->backwards);
        int64_t count = min64(GROUP, p->a.cols - first);
        int64_t common = p->diagonal[first + count - 1] + 1 - p->first_row;
        for (int64_t j = first; j < first + count; j++) {
            int64_t on = p->diagonal[j] - p->first_row, below = on + 1;
            entries += p->a.rows - below;
            all.y[on] += (real)creal(a[on + j * all.ld]) * all.factors[j];
            sweep_slowly(all, j, below, count == GROUP ? common : p->a.rows);
        }
        if (count == GROUP)
            sweep_columns(sweep_from(all, first), GROUP, common, p->a.rows);
    }
    count_flops(p->a.type, 4 * (double)entries);
}

INLINED void finish_entries(const two_sided_pass *p, int64_t first, int64_t count, const element *dots) {
    element *y = column_of(p->y, 0) + first;
    element *r = column_of(p->r, 0) + first;
    for (int64_t j = 0; j < count; j++) {
        y[j] += times(to_element(p->tau), dots[j]);
        r[j] -= y[j];
    }
}

/* Each sweep dots the columns that come from memory, and adds the previous ones from the cache. */
INLINED void sweep_two_sided(const two_sided_pass *p, int count, int64_t offset, int64_t groups) {
    static const element nothing[GROUP];
    sweep s = {.added = column_of(p->a, offset),
               .x = column_of(p->u, 0),
               .factors = nothing,
               .y = column_of(p->sum, 0),
               .ld = p->a.ld};
    for (int64_t turn = 0; turn <= groups && groups > 0; turn++) {
        int64_t first = offset + group_start(min64(turn, groups - 1), groups, p->backwards) / GROUP * count;
        element dots[GROUP] = {0};
        s.dotted = column_of(p->a, first);
        s.dots = dots;
        sweep_columns(s, count, 0, p->a.rows);
        if (turn < groups)
            finish_entries(p, first, count, dots);
        s.added = s.dotted;
        s.factors = column_of(p->r, 0) + first;
    }
}

VECTORIZED static void CLONED(two_sided)(const two_sided_pass *p) {
    enum { COUNT = 4 };
    count_flops(p->a.type, 4 * (double)p->a.rows * (double)p->a.cols);
    sweep_two_sided(p, COUNT, 0, p->a.cols / COUNT);
    sweep_two_sided(p, 1, p->a.cols / COUNT * COUNT, p->a.cols % COUNT);
}

void CPU(hermitian_pass)(const hermitian_pass *p) {
    CLONED(multiply_hermitian)(p);
}

void CPU(two_sided_pass)(const two_sided_pass *p) {
    CLONED(two_sided)(p);
}
