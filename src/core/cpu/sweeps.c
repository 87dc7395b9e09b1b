/* Implicit double shifts, by Hermitian reflectors of order 3. Bulges are packed as Karlsson, Kressner and
 * Lang do (ACM TOMS 40(2), 2014), and a pencil's right reflectors are Watkins's opposite ones. */
#include "core/cpu/sweeps.h"
#include "core/cpu/lanes.h"

/* I - tau v v^H for v = (1, second, third). It has order 2 at the matrix's end. */
typedef struct reflector {
    element second, third;
    real tau;
} reflector;

INLINED double square_of(dla_scalar x) {
    return creal(x) * creal(x) + cimag(x) * cimag(x);
}

INLINED reflector reflector_with(element second, element third) {
    return (reflector){second, third, (real)(2 / (1 + square_of(second) + square_of(third)))};
}

/* Takes x to (*image, 0, 0). */
INLINED reflector reflector_for(element x0, element x1, element x2, element *image) {
    double sum = square_of(x0) + square_of(x1) + square_of(x2);
    real scale = 1;
    if (!(sum > (IS_SINGLE ? 0x1p-200 : 0x1p-900) && sum < (IS_SINGLE ? 0x1p200 : 0x1p1000))) {
        scale = (real)fmax(scalar_size(x0), fmax(scalar_size(x1), scalar_size(x2)));
        *image = 0;
        if (scale == 0)
            return reflector_with(0, 0);
        x0 /= scale;
        x1 /= scale;
        x2 /= scale;
        sum = square_of(x0) + square_of(x1) + square_of(x2);
    }
    real norm = (real)sqrt(sum), size = (real)magnitude(x0);
    element phase = !IS_COMPLEX ? (real)(creal(x0) < 0 ? -1 : 1) : size > norm * 0x1p-60f ? x0 / size : 1;
    element factor = conjugate(phase) / (size + norm);
    *image = -phase * (norm * scale);
    return reflector_with(times(x1, factor), times(x2, factor));
}

/* On the rows from `row` on. */
INLINED void reflect_rows(reflector g, bool three, block a, int64_t row, int64_t first_col) {
    element second = conjugate(g.second), third = conjugate(g.third), *x = &ENTRY(a, row, first_col);
    if (three) {
        for (int64_t j = first_col; j < a.cols; j++, x += a.ld) {
            element sum = g.tau * (x[0] + times(second, x[1]) + times(third, x[2]));
            x[0] -= sum;
            x[1] -= times(sum, g.second);
            x[2] -= times(sum, g.third);
        }
        return;
    }
    for (int64_t j = first_col; j < a.cols; j++, x += a.ld) {
        element sum = g.tau * (x[0] + times(second, x[1]));
        x[0] -= sum;
        x[1] -= times(sum, g.second);
    }
}

/* sum += factor x, for whole lanes. */
#define ADD_TIMES(sum, factor, x)                                                                            \
    ((sum) += (real)creal(factor) * (x),                                                                     \
     IS_COMPLEX ? (void)((sum) += ((real)cimag(factor) * (lanes)SIGNS) * (lanes)TRADED(x)) : (void)0)

INLINED void reflect_cols(reflector g, bool three, block a, int64_t col, int64_t start, int64_t end) {
    element second = -conjugate(g.second), third = -conjugate(g.third);
    element *x = column_of(a, col), *y = x + a.ld, *z = three ? y + a.ld : y;
    int64_t i = start;
    for (; three && i + STRIDE <= end; i += STRIDE) {
        lanes xs = LANES_AT(x + i), ys = LANES_AT(y + i), zs = LANES_AT(z + i), sum = xs;
        ADD_TIMES(sum, g.second, ys);
        ADD_TIMES(sum, g.third, zs);
        sum *= g.tau;
        ADD_TIMES(ys, second, sum);
        ADD_TIMES(zs, third, sum);
        LANES_AT(x + i) = xs - sum;
        LANES_AT(y + i) = ys;
        LANES_AT(z + i) = zs;
    }
    for (; i < end; i++) {
        element sum = g.tau * (x[i] + times(g.second, y[i]) + times(g.third, z[i]));
        x[i] -= sum;
        y[i] += times(sum, second);
        z[i] += times(sum, third);
    }
}

/* The reflector whose first column the last two rows of B's block at (j, j) take to zero, by elimination
 * with complete pivoting. Inlined where products are fused, the compiler may compute the remainder twice and
 * round it differently, which cancellation turns into a large error. */
__attribute__((noinline)) static reflector opposite_reflector(block b, int64_t j, bool three) {
    element image;
    if (!three)
        return reflector_for(ENTRY(b, j + 1, j + 1), -ENTRY(b, j + 1, j), 0, &image);
    int row = 2, col = 2;
    double largest = 0;
    for (int k = 2; k >= 0; k--) {
        for (int i = 2; i > 0; i--) {
            double size = scalar_size(ENTRY(b, j + i, j + k));
            row = size > largest ? i : row;
            col = size > largest ? k : col;
            largest = size > largest ? size : largest;
        }
    }
    if (largest == 0)
        return reflector_with(0, 0);
    int others[] = {col == 0, col == 2 ? 1 : 2};
    element ratios[2], rest[2], x[3];
    for (int k = 0; k < 2; k++) {
        ratios[k] = quotient(ENTRY(b, j + row, j + others[k]), ENTRY(b, j + row, j + col));
        rest[k] = ENTRY(b, j + 3 - row, j + others[k]) - times(ENTRY(b, j + 3 - row, j + col), ratios[k]);
    }
    real size = (real)(scalar_size(rest[0]) + scalar_size(rest[1]));
    x[others[0]] = size > 0 ? rest[1] / size : 1;
    x[others[1]] = size > 0 ? -rest[0] / size : 0;
    x[col] = -times(ratios[0], x[others[0]]) - times(ratios[1], x[others[1]]);
    return reflector_for(x[0], x[1], x[2], &image);
}

/* One bulge in the unreduced rows before `end`. Q and Z are zero above row `top`, and more than `reach` below
 * the diagonal. */
typedef struct bulge {
    local_pencil p;
    int64_t end, top, reach;
    reflector last;
} bulge;

/* The bulge's left reflector, on the rows from `row` on. */
INLINED void apply_last(const bulge *s, int64_t row) {
    bool three = row + 2 < s->end;
    reflect_rows(s->last, three, s->p.a, row, row);
    if (is_pencil(s->p))
        reflect_rows(s->last, three, s->p.b, row, row);
    else
        reflect_cols(s->last, three, s->p.a, row, 0, row + 2 + three);
    reflect_cols(s->last, three, s->p.q, row, s->top, min64(s->p.q.rows, row + 3 + s->reach));
}

/* Moves it from column j - 1 to column j. */
INLINED void advance(bulge *s, int64_t j) {
    block a = s->p.a;
    bool three = j + 2 < s->end, four = j + 3 < s->end;
    if (is_pencil(s->p)) {
        reflector g = opposite_reflector(s->p.b, j, three);
        reflect_cols(g, three, a, j, 0, j + 2 + three + four);
        reflect_cols(g, three, s->p.b, j, 0, j + 2 + three);
        reflect_cols(g, three, s->p.z, j, s->top, min64(s->p.z.rows, j + 3 + s->reach));
        ENTRY(s->p.b, j + 1, j) = ENTRY(s->p.b, j + 1 + three, j) = 0;
    } else if (four) {
        reflect_cols(s->last, true, a, j, j + 3, j + 4);
    }
    if (!three)
        return;
    element *column = &ENTRY(a, j + 1, j);
    s->last = reflector_for(column[0], column[1], four ? column[2] : 0, column);
    column[1] = column[1 + four] = 0;
    apply_last(s, j + 1);
}

/* The 2 x 2 block of A B^-1 at (j, j), by columns, as if the pencil began there. */
static void quotient_block(local_pencil p, int64_t j, dla_scalar m[4]) {
    for (int i = 0; i < 4; i++)
        m[i] = ENTRY(p.a, j + i % 2, j + i / 2);
    for (int i = 0; i < 2 && is_pencil(p); i++) {
        m[i] /= ENTRY(p.b, j, j);
        m[2 + i] = (m[2 + i] - m[i] * ENTRY(p.b, j, j + 1)) / ENTRY(p.b, j + 1, j + 1);
    }
}

/* The direction of (M - s0) (M - s1) e, for M = A B^-1 from row j on. */
static void first_column(local_pencil p, int64_t j, const dla_scalar *shifts, element x[3]) {
    dla_scalar m[4], below = ENTRY(p.a, j + 2, j + 1) / (is_pencil(p) ? ENTRY(p.b, j + 1, j + 1) : 1);
    quotient_block(p, j, m);
    double size = scalar_size(m[0] - shifts[1]) + scalar_size(m[1]);
    dla_scalar ratio = m[1] / size;
    dla_scalar y[] = {(m[0] - shifts[0]) * ((m[0] - shifts[1]) / size) + m[2] * ratio,
                      ratio * ((m[0] - shifts[0]) + (m[3] - shifts[1])), ratio * below};
    size = scalar_size(y[0]) + scalar_size(y[1]) + scalar_size(y[2]);
    for (int i = 0; i < 3; i++)
        x[i] = size > 0 && isfinite(size) ? to_element(y[i] / size) : 0;
}

/* Takes a bulge from column `from` to column `to`. With shifts, it is made in the rows after `from`. */
VECTORIZED static void CLONED(move_bulge)(bulge s, const dla_scalar *shifts, int64_t from, int64_t to) {
    block a = s.p.a;
    if (shifts) {
        element x[3];
        first_column(s.p, from + 1, shifts, x);
        s.last = reflector_for(x[0], x[1], x[2], x);
        apply_last(&s, from + 1);
    } else if (!is_pencil(s.p)) {
        s.last = reflector_with(ENTRY(a, from + 2, from), ENTRY(a, from + 3, from));
        ENTRY(a, from + 2, from) = ENTRY(a, from + 3, from) = 0;
    }
    for (int64_t j = from + 1; j <= min64(to, s.end - 2); j++)
        advance(&s, j);
    if (to < s.end - 2 && !is_pencil(s.p)) {
        ENTRY(a, to + 2, to) = s.last.second;
        ENTRY(a, to + 3, to) = s.last.third;
    }
    count_flops(a.type, (is_pencil(s.p) ? 36 : 18) * (double)(a.rows * (min64(to, s.end) - from)));
}

void CPU(chase_bulges)(local_pencil p, chain bulges) {
    for (int64_t i = bulges.count - 1; i >= 0; i--) {
        int64_t from = bulges.shifts ? -1 : bulges.from + 2 * i;
        int64_t ahead = 2 * (bulges.count - 1 - i);
        bulge moving = {p, p.a.rows, from + 1, .reach = ahead};
        CLONED(move_bulge)(moving, bulges.shifts ? bulges.shifts + ahead : NULL, from, bulges.to + 2 * i);
    }
}

/* The first row of the unreduced block that ends before `end`. */
static int64_t block_start(local_pencil p, int64_t first, int64_t end) {
    block a = p.a;
    int64_t i = end - 1;
    while (i > first && !splits_at(a.type, !is_pencil(p), ENTRY(a, i - 1, i - 1), ENTRY(a, i - 1, i),
                                   ENTRY(a, i, i - 1), ENTRY(a, i, i)))
        i--;
    if (i > first)
        ENTRY(a, i, i - 1) = 0;
    return i;
}

static void trailing_shifts(local_pencil p, int64_t end, dla_scalar shifts[2]) {
    dla_scalar m[4];
    quotient_block(p, end - 2, m);
    dla_scalar half = (m[0] - m[3]) / 2, root = csqrt(half * half + m[1] * m[2]);
    shifts[0] = m[3] + half + root;
    shifts[1] = m[3] + half - root;
}

void CPU(double_shift)(local_pencil p, int64_t first, double negligible) {
    enum { PATIENCE = 12 };
    for (int64_t end = p.a.rows, tries = 0; end > first + 2 && tries < PATIENCE; tries++) {
        int64_t start = block_start(p, first, end);
        if (end - start <= 2) {
            end = start;
            tries = 0;
            continue;
        }
        for (int64_t i = start; i < end && is_pencil(p); i++)
            if (scalar_size(ENTRY(p.b, i, i)) <= negligible)
                return;
        dla_scalar shifts[2];
        trailing_shifts(p, end, shifts);
        CLONED(move_bulge)((bulge){p, end, first, .reach = p.a.rows}, shifts, start - 1, end);
    }
}

/* Clears A(row + 1, col) against the entry above it, and mixes B's two rows from column `b_col` on. */
static void clear_below(local_pencil p, int64_t row, int64_t col, int64_t b_col) {
    element *pair = &ENTRY(p.a, row, col);
    reflector g = reflector_for(pair[0], pair[1], 0, pair);
    pair[1] = 0;
    reflect_rows(g, false, p.a, row, col + 1);
    reflect_rows(g, false, p.b, row, b_col);
    reflect_cols(g, false, p.q, row, 0, p.q.rows);
}

/* Clears B(row, col) against the entry on its right, in that many of A's rows too. */
static void clear_beside(local_pencil p, int64_t row, int64_t col, int64_t a_rows) {
    element image;
    reflector g = reflector_for(ENTRY(p.b, row, col + 1), -ENTRY(p.b, row, col), 0, &image);
    if (a_rows > 0)
        reflect_cols(g, false, p.a, col, 0, a_rows);
    reflect_cols(g, false, p.b, col, 0, row + 1);
    reflect_cols(g, false, p.z, col, 0, p.z.rows);
    ENTRY(p.b, row, col) = 0;
}

void CPU(raise_infinite)(local_pencil p, int64_t row, bool splits) {
    ENTRY(p.b, row, row) = 0;
    for (; row > 0; row--) {
        clear_beside(p, row - 1, row - 1, min64(p.a.rows, row + 2));
        if (row + 1 < p.a.rows)
            clear_below(p, row, row - 1, row + 1);
    }
    if (splits)
        clear_below(p, 0, 0, 1);
}

void CPU(clear_column)(local_pencil p) {
    for (int64_t row = p.a.rows - 2; row >= 0; row--) {
        clear_below(p, row, 0, row);
        clear_beside(p, row + 1, row, 0);
    }
}

static local_pencil exchanged(local_pencil p) {
    return (local_pencil){p.b, p.a, p.q, p.z};
}

/* B's block is singular, so its triangle can be shifted to free a row or a column. A's is then cleared there.
 */
void CPU(swap_infinite)(local_pencil p, int64_t first, int64_t last, bool upwards) {
    if (upwards) {
        for (int64_t col = last - 1; col >= first; col--)
            clear_beside(p, col, col, last + 1);
        for (int64_t row = last - 1; row >= first; row--)
            clear_below(p, row, first, row + 1);
        return;
    }
    for (int64_t row = first; row < last; row++)
        clear_below(exchanged(p), row, row + 1, first);
    for (int64_t col = first; col < last; col++)
        clear_beside(exchanged(p), last, col, col + 1);
}
