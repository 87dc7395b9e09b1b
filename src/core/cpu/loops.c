/* Loops that move elements. */
#include "core/cpu/precision.h"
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

void CPU(move)(const move *m) {
    if (m->to.transposed) {
        dlai_block_move(&(move){m->cols, m->rows, block_transpose(m->from), block_transpose(m->to),
                                m->from_stage, m->to_stage, m->alpha, m->beta});
        return;
    }
    scaling s = {to_element(m->alpha), to_element(m->beta), IS_COMPLEX && m->from.conjugated, false};
    s.plain = s.alpha == 1 && s.beta == 0 && !s.conjugated;
    for (const index_run *cols = m->cols.runs; cols < m->cols.runs + m->cols.count; cols++) {
        if (m->from.transposed)
            move_transposing(m, &s, cols);
        else
            move_straight(m, &s, cols);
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

static int64_t step_along_row(block b) {
    return b.transposed ? 1 : b.ld;
}

void CPU(move_rows)(int64_t count, block from, const int32_t *from_rows, block to, const int32_t *to_rows) {
    if (count == 0 || to.cols == 0)
        return;
    if (from.transposed || to.transposed) {
        for (int64_t i = 0; i < count; i++) {
            const element *source = entry_at(from, from_rows ? from_rows[i] : i, 0);
            element *target = entry_at(to, to_rows ? to_rows[i] : i, 0);
            if (from.transposed && to.transposed)
                memcpy(target, source, (size_t)to.cols * sizeof *target);
            else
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

void CPU(permute_rows)(block a, const int32_t *from_rows, const int32_t *to_rows, block spare) {
    element *moving = column_of(spare, 0);
    int64_t count = spare.rows;
    for (int64_t j = 0; j < a.cols && count > 0; j++) {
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

void CPU(scale_rows)(block factors, bool divide, block b) {
    block stored = block_stored(b);
    for (int64_t j = 0; j < stored.cols && stored.rows > 0; j++) {
        if (b.transposed)
            scale_entries(stored.rows, block_rows(factors, j, j + 1), 0, divide, column_of(b, j));
        else
            scale_entries(stored.rows, factors, step_down(factors), divide, column_of(b, j));
    }
}

void CPU(add)(dla_scalar alpha, block from, dla_scalar beta, block to) {
    index_run rows = {.length = to.rows}, cols = {.length = to.cols};
    if (!block_is_empty(to))
        dlai_block_move(
            &(move){{&rows, 1, to.rows}, {&cols, 1, to.cols}, from, to, AT_SOURCE, AT_TARGET, alpha, beta});
}

void CPU(gather_rows)(block whole, const int32_t *rows, int64_t first, block part) {
    for (int64_t j = 0, step = step_down(whole); j < part.cols && part.rows > 0; j++) {
        const element *from = entry_at(whole, 0, j);
        element *to = column_of(part, j);
        for (int64_t i = 0; i < part.rows; i++)
            to[i] = from[(rows[i] - first) * step];
    }
}

void CPU(scatter_rows)(block part, const int32_t *rows, int64_t first, bool adding, block whole) {
    for (int64_t j = 0, step = step_down(whole); j < part.cols && part.rows > 0; j++) {
        const element *from = column_of(part, j);
        element *to = entry_at(whole, 0, j);
        for (int64_t i = 0; i < part.rows && adding; i++)
            to[(rows[i] - first) * step] += from[i];
        for (int64_t i = 0; i < part.rows && !adding; i++)
            to[(rows[i] - first) * step] = from[i];
    }
}

/* Where a stored column of the triangle would start in the packed one, if it had all rows. */
static inline int64_t packed_column(bool transposed, int64_t n, int64_t col) {
    return transposed ? col * (col + 1) / 2 : col * (2 * n - col - 1) / 2;
}

void CPU(pack_lower)(block l, block packed) {
    for (int64_t j = 0; j < l.cols; j++) {
        span rows = l.transposed ? (span){0, j + 1} : (span){j, l.rows};
        memcpy(column_of(packed, 0) + packed_column(l.transposed, l.rows, j) + rows.start,
               column_of(l, j) + rows.start, (size_t)span_length(rows) * sizeof(element));
    }
}

void CPU(gather_hermitian)(block packed, const int32_t *order, int64_t first, block part) {
    for (int64_t j = 0; j < part.cols; j++) {
        span rows = part.transposed ? (span){0, j + 1} : (span){j, part.rows};
        for (int64_t i = rows.start, col = order[j]; i < rows.end; i++) {
            bool is_stored = part.transposed ? order[i] <= col : order[i] >= col;
            int64_t place = is_stored ? packed_column(part.transposed, first + part.rows, col) + order[i]
                                      : packed_column(part.transposed, first + part.rows, order[i]) + col;
            column_of(part, j)[i] =
                is_stored ? column_of(packed, 0)[place] : conjugate(column_of(packed, 0)[place]);
        }
    }
}
