#include "support/exact.h"

#include <stdlib.h>

typedef long double _Complex number;

static wide wide_zeros(int64_t rows, int64_t cols) {
    return (wide){rows, cols, case_memory(rows * cols, sizeof(number))};
}

static wide column(wide a, int64_t j) {
    return (wide){a.rows, 1, &AT(a, 0, j)};
}

static long double square(number x) {
    return creall(x) * creall(x) + cimagl(x) * cimagl(x);
}

/* y += alpha x, without the library call that guards each complex product. */
static void add_multiple(number alpha, wide x, wide y) {
    long double re = creall(alpha), im = cimagl(alpha);
    const long double *from = (const long double *)x.entries;
    long double *to = (long double *)y.entries;
    for (int64_t i = 0; i < 2 * x.rows; i += 2) {
        to[i] += re * from[i] - im * from[i + 1];
        to[i + 1] += re * from[i + 1] + im * from[i];
    }
}

static number inner(wide x, wide y) {
    number sum = 0;
    for (int64_t i = 0; i < x.rows; i++)
        sum += conjl(x.entries[i]) * y.entries[i];
    return sum;
}

wide wide_of(dense a) {
    wide w = wide_zeros(a.rows, a.cols);
    EACH (a, i, j)
        AT(w, i, j) = scalar_is_finite(AT(a, i, j)) ? AT(a, i, j) : NAN;
    return w;
}

wide wide_adjoint(wide a) {
    wide w = wide_zeros(a.cols, a.rows);
    EACH (a, i, j)
        AT(w, j, i) = conjl(AT(a, i, j));
    return w;
}

wide wide_product(wide a, wide b) {
    CHECK(a.cols == b.rows);
    wide c = wide_zeros(a.rows, b.cols);
    if (isnan(wide_norm(a) + wide_norm(b))) { /* arithmetic on NaN is very slow */
        EACH (c, i, j)
            AT(c, i, j) = NAN;
        return c;
    }
    EACH (b, k, j)
        add_multiple(AT(b, k, j), column(a, k), column(c, j));
    return c;
}

wide wide_difference(wide a, wide b) {
    CHECK(a.rows == b.rows && a.cols == b.cols);
    wide c = wide_zeros(a.rows, a.cols);
    EACH (c, i, j)
        AT(c, i, j) = AT(a, i, j) - AT(b, i, j);
    return c;
}

wide wide_scaled(wide a, int sign, const int *rows, const int *cols) {
    wide w = wide_zeros(a.rows, a.cols);
    EACH (a, i, j)
        AT(w, i, j) = AT(a, i, j) * ldexpl(1, sign * ((rows ? rows[i] : 0) + (cols ? cols[j] : 0)));
    return w;
}

long double wide_norm(wide a) {
    long double squares = 0;
    for (int64_t i = 0; i < a.rows * a.cols && !isnan(squares); i++)
        squares += square(a.entries[i]);
    return sqrtl(squares);
}

static double worse(double worst, long double part, long double whole) {
    double error = part == 0 ? 0 : (double)(part / whole);
    return isnan(error) || error > worst ? error : worst;
}

double column_error(wide got, wide expected, wide size) {
    wide difference = wide_difference(got, expected);
    double worst = 0;
    for (int64_t j = 0; j < got.cols; j++)
        worst = worse(worst, wide_norm(column(difference, j)), wide_norm(column(size, j)));
    return worst;
}

double reported_error(dense got, wide expected) {
    double worst = 0;
    for (int64_t j = 0; j < got.cols; j++) {
        long double size = 0;
        for (int64_t i = 0; i < got.rows; i++)
            size = fmaxl(size, cabsl(AT(got, i, j)));
        for (int64_t i = 0; i < got.rows; i++)
            worst = worse(worst, cabsl(AT(got, i, j) - AT(expected, i, j)), size);
    }
    return worst;
}

/* Column operations on the transpose, which has B^T as further rows. A triangle's pivots are its diagonal, in
 * the order of substitution, whose errors can be far below what the condition number allows. */
wide exact_solution(hard h, wide b) {
    int64_t n = h.a.rows;
    wide core = wide_scaled(wide_of(h.a), -1, h.row_exponents, h.col_exponents);
    wide given = wide_scaled(b, -1, h.row_exponents, NULL);
    wide work = wide_zeros(n + b.cols, n);
    EACH (work, i, j)
        AT(work, i, j) = i < n ? AT(core, j, i) : AT(given, j, i - n);
    int64_t *unknowns = case_memory(n, sizeof *unknowns); /* by equation, from 1 */
    for (int64_t step = 0; step < n; step++) {
        int64_t row = 0, col = -1;
        if (h.kind == LOWER_TRIANGULAR || h.kind == UPPER_TRIANGULAR)
            row = col = h.kind == LOWER_TRIANGULAR ? step : n - 1 - step;
        else
            EACH (core, i, j)
                if (!unknowns[j] && (col < 0 || square(AT(work, i, j)) > square(AT(work, row, col))))
                    row = i, col = j;
        unknowns[col] = row + 1;
        for (int64_t j = 0; j < n; j++) {
            if (j != col) {
                add_multiple(-AT(work, row, j) / AT(work, row, col), column(work, col), column(work, j));
                AT(work, row, j) = 0;
            }
        }
    }
    wide x = wide_zeros(n, b.cols);
    EACH (x, i, j)
        AT(x, unknowns[i] - 1, j) = AT(work, n + j, i) / AT(work, unknowns[i] - 1, i);
    return wide_scaled(x, -1, h.col_exponents, NULL);
}

/* A Z = Q, whose columns are orthogonal, gives the pseudo-inverse as Z (Q^H Q)^-1 Q^H. */
static wide pseudo_inverse_of_tall(wide a) {
    wide q = wide_scaled(a, 0, NULL, NULL), z = wide_of(dense_identity(a.cols));
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t k = 0; k < 2 * j; k++) {
            number along = inner(column(q, k % j), column(q, j));
            add_multiple(-along, column(q, k % j), column(q, j));
            add_multiple(-along, column(z, k % j), column(z, j));
        }
        long double shrink = 1 / wide_norm(column(q, j));
        for (int64_t i = 0; i < a.rows; i++)
            AT(q, i, j) *= shrink;
        for (int64_t i = 0; i < a.cols; i++)
            AT(z, i, j) *= shrink;
    }
    return wide_product(z, wide_adjoint(q));
}

wide exact_least_squares(wide a, wide b) {
    bool tall = a.rows >= a.cols;
    wide inverse = tall ? pseudo_inverse_of_tall(a) : wide_adjoint(pseudo_inverse_of_tall(wide_adjoint(a)));
    wide x = wide_product(inverse, b);
    return wide_difference(x, wide_product(inverse, wide_difference(wide_product(a, x), b)));
}

/* Returns whether the columns were orthogonal already. */
static bool orthogonalize(wide x, wide y) {
    number xy = inner(x, y);
    long double xx = creall(inner(x, x)), yy = creall(inner(y, y));
    if (!(square(xy) > 1e-34L * xx * yy))
        return true;
    long double zeta = (yy - xx) / (2 * cabsl(xy));
    long double tangent = copysignl(1, zeta) / (fabsl(zeta) + hypotl(1, zeta));
    long double cosine = 1 / hypotl(1, tangent);
    number sine = cosine * tangent * xy / cabsl(xy);
    for (int64_t i = 0; i < x.rows; i++) {
        number first = x.entries[i];
        x.entries[i] = cosine * first - conjl(sine) * y.entries[i];
        y.entries[i] = sine * first + cosine * y.entries[i];
    }
    return false;
}

static int descending(const void *first, const void *second) {
    long double x = *(const long double *)first, y = *(const long double *)second;
    return (x < y) - (x > y);
}

long double *exact_singular_values(wide a) {
    wide w = wide_scaled(a, 0, NULL, NULL);
    bool done = false;
    for (int sweep = 0; !done; sweep++) {
        CHECK(sweep < 100);
        done = true;
        for (int64_t j = 0; j < w.cols; j++)
            for (int64_t k = 0; k < j; k++)
                done = orthogonalize(column(w, k), column(w, j)) && done;
    }
    long double *values = case_memory(w.cols, sizeof *values);
    for (int64_t j = 0; j < w.cols; j++)
        values[j] = wide_norm(column(w, j));
    qsort(values, (size_t)w.cols, sizeof *values, descending);
    return values;
}

wide exact_cholesky(wide a) {
    wide u = wide_zeros(a.rows, a.cols);
    EACH (u, i, j) {
        if (i <= j) {
            number rest = AT(a, i, j) - inner(column(u, i), column(u, j));
            AT(u, i, j) = i == j ? sqrtl(creall(rest)) : rest / AT(u, i, i);
        }
    }
    return u;
}

double backward_error(hard h, bool in_core_units, dense x, dense b) {
    const int *rows = in_core_units ? h.row_exponents : NULL, *cols = in_core_units ? h.col_exponents : NULL;
    wide a = wide_scaled(wide_of(h.a), -1, rows, cols);
    wide found = wide_scaled(wide_of(x), 1, cols, NULL), given = wide_scaled(wide_of(b), -1, rows, NULL);
    wide residual = wide_difference(given, wide_product(a, found));
    long double norm = wide_norm(a) / sqrtl((long double)a.cols);
    double worst = 0;
    for (int64_t j = 0; j < x.cols; j++)
        worst = worse(worst, wide_norm(column(residual, j)),
                      norm * wide_norm(column(found, j)) + wide_norm(column(given, j)));
    return worst;
}
