#include "core/cpu/precision.h"

static inline double weight(const double *weights, int64_t i) {
    return weights ? weights[i] : 1;
}

/* A finite entry has a finite size. */
static inline double size_of(element x) {
    double size = magnitude(x);
    return IS_COMPLEX && isinf(size) && scalar_is_finite(x) ? DBL_MAX : size;
}

static inline double larger(double x, double y) {
    return x > y ? x : y;
}

/* Several lanes, because each step of one would wait for the last. A sum keeps the NaN that a maximum drops.
 */
static double column_maximum(int64_t count, const element *column, double scale, const double *rows) {
    enum { LANES = 4 };
    double largest[LANES] = {0};
    double total[LANES] = {0};
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        for (int lane = 0; lane < LANES; lane++) {
            double size = size_of(column[i + lane]) * scale * weight(rows, i + lane);
            largest[lane] = larger(largest[lane], size);
            total[lane] += size;
        }
    }
    for (; i < count; i++) {
        double size = size_of(column[i]) * scale * weight(rows, i);
        largest[0] = larger(largest[0], size);
        total[0] += size;
    }
    bool has_nan = isnan(total[0] + total[1] + total[2] + total[3]);
    return has_nan ? INFINITY : larger(larger(largest[0], largest[1]), larger(largest[2], largest[3]));
}

static void maxima(block a, weighting w, double *by_row, double *by_col) {
    for (int64_t j = 0; j < a.cols; j++) {
        const element *column = column_of(a, j);
        double scale = weight(w.cols, j);
        if (by_row)
            for (int64_t i = 0; i < a.rows; i++) {
                double size = size_of(column[i]) * scale * weight(w.rows, i);
                by_row[i] = larger(isnan(size) ? INFINITY : size, by_row[i]);
            }
        if (by_col)
            by_col[j] = larger(by_col[j], column_maximum(a.rows, column, scale, w.rows));
    }
}

static void row_sums(block a, weighting w, double *weighted, double *by_rows_alone) {
    for (int64_t j = 0; j < a.cols; j++) {
        const element *column = column_of(a, j);
        double scale = weight(w.cols, j);
        for (int64_t i = 0; i < a.rows; i++) {
            double size = size_of(column[i]);
            weighted[i] += size * scale * weight(w.rows, i);
            by_rows_alone[i] += size * weight(w.rows, i);
        }
    }
}

static inline void add_over_nonzeros(block a, weighting w, bool logs, double *by_row, double *by_col) {
    for (int64_t j = 0; j < a.cols; j++) {
        const element *column = column_of(a, j);
        double total = 0;
        for (int64_t i = 0; i < a.rows; i++) {
            double term = column[i] == 0 ? 0 : (logs ? log2(size_of(column[i])) : 0) + w.rows[i] + w.cols[j];
            by_row[i] += term;
            total += term;
        }
        by_col[j] += total;
    }
}

void CPU(tally)(tally kind, block a, weighting w, double *first, double *second) {
    if (kind == TALLY_MAXIMA)
        maxima(a, w, first, second);
    else if (kind == TALLY_ROW_SUMS)
        row_sums(a, w, first, second);
    else if (kind == TALLY_PATTERN)
        add_over_nonzeros(a, w, false, first, second);
    else
        add_over_nonzeros(a, w, true, first, second);
}

void CPU(weigh)(block from, weighting w, bool adding, block to) {
    bool from_single = type_is_single(from.type);
    for (int64_t j = 0; j < to.cols; j++) {
        const void *source = block_at(from, 0, j);
        real *target = (real *)column_of(to, j);
        double factor = weight(w.cols, j);
        for (int64_t i = 0; i < to.rows * PARTS; i++) {
            double part = from_single ? ((const float *)source)[i] : ((const double *)source)[i];
            part = part * factor * weight(w.rows, i / PARTS);
            target[i] = (real)(adding ? target[i] + part : part);
        }
    }
}

void CPU(compare)(block a, block b, double gaps[2]) {
    double plain = gaps[0];
    double conjugated = gaps[1];
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t i = 0; i < a.rows; i++) {
            plain = larger(plain, scalar_size(column_of(a, j)[i] - column_of(b, j)[i]));
            conjugated = larger(conjugated, scalar_size(column_of(a, j)[i] - conjugate(column_of(b, j)[i])));
        }
    }
    gaps[0] = plain;
    gaps[1] = conjugated;
}
