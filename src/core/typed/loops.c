/* Loops that move elements. */
#include "core/kernels.h"
#include "core/typed/precision.h"
#include <string.h>

typedef struct scaling {
    element alpha, beta;
    bool conjugated, plain;
} scaling;

/* Multiplying by one is skipped, because it would turn a complex infinity into NaN. */
static inline void combine(const scaling *s, int64_t count, const element *from, int64_t stride,
                           element *to) {
    if (s->plain) {
        if (stride == 1 && count > 8)
            memmove(to, from, (size_t)count * sizeof *to);
        else
            for (int64_t i = 0; i < count; i++)
                to[i] = from[i * stride];
        return;
    }
    const scaling local = *s; /* cannot alias `to`, so the tests below leave the loop */
    for (int64_t i = 0; i < count; i++) {
        element value = local.conjugated ? conjugate(from[i * stride]) : from[i * stride];
        value = local.alpha == 1 ? value : local.alpha * value;
        to[i] = local.beta == 0 ? value : local.beta == 1 ? value + to[i] : value + local.beta * to[i];
    }
}

static void move_straight(const move *m, const scaling *s, const index_run *cols) {
    for (int64_t j = 0; j < cols->length; j++) {
        const element *from = column_of(m->from, cols->start[m->from_stage] + j);
        element *to = column_of(m->to, cols->start[m->to_stage] + j);
        for (const index_run *rows = m->rows.runs; rows < m->rows.runs + m->rows.count; rows++)
            combine(s, rows->length, from + rows->start[m->from_stage], 1, to + rows->start[m->to_stage]);
    }
}

enum { BAND = 32, LINE = 64 / sizeof(element), PAIR = 16 / sizeof(element) };

/* A square of one vector register's width, which the compiler turns with shuffles. */
static inline void turn_square(const element *restrict from, int64_t from_ld, element *restrict to,
                               int64_t to_ld) {
    element square[PAIR][PAIR], turned[PAIR][PAIR];
    for (int i = 0; i < PAIR; i++)
        memcpy(square[i], from + i * from_ld, sizeof square[i]);
    for (int j = 0; j < PAIR; j++)
        for (int i = 0; i < PAIR; i++)
            turned[j][i] = square[i][j];
    for (int j = 0; j < PAIR; j++)
        memcpy(to + j * to_ld, turned[j], sizeof turned[j]);
}

/* `from` has `rows` short columns, which become the rows of `to`. The next band's lines are fetched
 * meanwhile, because they lie too far apart for the hardware to predict. */
static void turn_band(const scaling *s, int64_t rows, int64_t cols, const element *from, int64_t from_ld,
                      element *to, int64_t to_ld) {
    int64_t j = 0;
    for (; s->plain && rows == BAND && j + LINE <= cols; j += LINE) {
        for (int64_t i = 0; i < BAND; i++)
            __builtin_prefetch(from + j + (i + BAND) * from_ld, 0, 2);
        for (int64_t k = j; k < j + LINE; k += PAIR) {
            for (int64_t i = 0; i < BAND; i += LINE)
                for (int p = 0; p < PAIR; p++)
                    __builtin_prefetch(to + (k + p) * to_ld + BAND + i, 1, 2);
            for (int64_t i = 0; i < BAND; i += PAIR)
                turn_square(from + k + i * from_ld, from_ld, to + i + k * to_ld, to_ld);
        }
    }
    for (; j < cols; j++)
        combine(s, rows, from + j, from_ld, to + j * to_ld);
}

/* Goes in bands, whose source lines stay in the first-level cache while the columns use them up. */
static void move_transposing(const move *m, const scaling *s, const index_run *cols) {
    for (const index_run *rows = m->rows.runs; rows < m->rows.runs + m->rows.count; rows++) {
        for (int64_t i = 0; i < rows->length; i += BAND) {
            const element *from =
                column_of(m->from, rows->start[m->from_stage] + i) + cols->start[m->from_stage];
            element *to = column_of(m->to, cols->start[m->to_stage]) + rows->start[m->to_stage] + i;
            turn_band(s, min64(BAND, rows->length - i), cols->length, from, m->from.ld, to, m->to.ld);
        }
    }
}

static void move_runs(const move *requested) {
    move m = *requested;
    if (m.to.transposed) {
        m.rows = requested->cols;
        m.cols = requested->rows;
        m.from = block_transpose(m.from);
        m.to = block_transpose(m.to);
    }
    scaling s = {to_element(m.alpha), to_element(m.beta), IS_COMPLEX && m.from.conjugated, false};
    s.plain = s.alpha == 1 && s.beta == 0 && !s.conjugated;
    for (const index_run *cols = m.cols.runs; cols < m.cols.runs + m.cols.count; cols++) {
        if (m.from.transposed)
            move_transposing(&m, &s, cols);
        else
            move_straight(&m, &s, cols);
    }
}

/* The row kernels fetch the next column's scattered entries early; the hardware cannot predict them. */
static inline void gather(int64_t count, const element *from, int64_t next, const int32_t *rows,
                          element *to) {
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(from + next + rows[i]);
        to[i] = from[rows[i]];
    }
}

static element *row_of(block b, int64_t row) {
    return (element *)(void *)block_at(b, row, 0);
}

static int64_t step_along_row(block b) {
    return b.transposed ? 1 : b.ld;
}

static void move_rows(int64_t count, block from, const int32_t *from_rows, block to, const int32_t *to_rows) {
    if (from.transposed || to.transposed) {
        for (int64_t i = 0; i < count; i++) {
            const element *source = row_of(from, from_rows ? from_rows[i] : i);
            element *target = row_of(to, to_rows ? to_rows[i] : i);
            for (int64_t j = 0; j < to.cols; j++)
                target[j * step_along_row(to)] = source[j * step_along_row(from)];
        }
        return;
    }
    for (int64_t j = 0; j < to.cols; j++) {
        const element *source = column_of(from, j);
        element *target = column_of(to, j);
        int64_t ahead = j + 1 < to.cols;
        if (!to_rows) {
            gather(count, source, ahead * from.ld, from_rows, target);
            continue;
        }
        for (int64_t i = 0; i < count; i++) {
            __builtin_prefetch(target + ahead * to.ld + to_rows[i], 1);
            target[to_rows[i]] = source[from_rows ? from_rows[i] : i];
        }
    }
}

static void permute_rows(int64_t count, block a, const int32_t *from_rows, const int32_t *to_rows,
                         void *scratch) {
    element *moving = scratch;
    for (int64_t j = 0; j < a.cols; j++) {
        element *column = column_of(a, j);
        gather(count, column, j + 1 < a.cols ? a.ld : 0, from_rows, moving);
        for (int64_t i = 0; i < count; i++)
            column[to_rows[i]] = moving[i];
    }
}

/* Factors are `step` apart. Real ones scale each part alone, which keeps an infinite part from spreading. */
static inline void scale_by_reals(int64_t count, const real *factors, int64_t step, bool divide, element *x) {
    for (int64_t i = 0; i < count; i++)
        x[i] = divide ? x[i] / factors[i * step] : x[i] * factors[i * step];
}

static void scale_entries(int64_t count, block factors, int64_t step, bool divide, element *x) {
    if (!type_is_complex(factors.type)) {
        if (step == 0)
            scale_by_reals(count, (const real *)column_of(factors, 0), 0, divide, x);
        else
            scale_by_reals(count, (const real *)column_of(factors, 0), step, divide, x);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        element factor = column_of(factors, 0)[i * step];
        factor = factors.conjugated ? conjugate(factor) : factor;
        x[i] = divide ? quotient(x[i], factor) : x[i] * factor;
    }
}

static void scale_rows(block factors, bool divide, block a) {
    block stored = block_stored(a);
    for (int64_t j = 0; j < stored.cols; j++) {
        if (a.transposed)
            scale_entries(stored.rows, block_rows(factors, j, j + 1), 0, divide, column_of(a, j));
        else
            scale_entries(stored.rows, factors, factors.transposed ? factors.ld : 1, divide, column_of(a, j));
    }
}

const loop_kernels TYPED(dlai_loops) = {move_runs, move_rows, permute_rows, scale_rows};
