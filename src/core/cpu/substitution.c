/* Substitution with small quasi-triangular matrices, for eigenvectors and for Sylvester's equation. */
#include "core/cpu/lanes.h"
#include "core/cpu/sweeps.h"

/* No entry of an eigenvector grows beyond this, so that no sum of their products can overflow. */
static const double LARGEST_ENTRY = 0x1p16;

INLINED dla_scalar product_of(dla_scalar x, dla_scalar y) {
    return make_scalar(creal(x) * creal(y) - cimag(x) * cimag(y), creal(x) * cimag(y) + cimag(x) * creal(y));
}

INLINED dla_scalar times_entry(element entry, dla_scalar x) {
    return IS_COMPLEX ? product_of(entry, x) : creal(entry) * x;
}

/* beta A - alpha B, and one vector. */
typedef struct shifted {
    block a, b;
    eigenvector v;
    dla_scalar *x;
    double scale;
} shifted;

static dla_scalar shifted_entry(const shifted *s, int64_t i, int64_t j) {
    return s->v.beta * (dla_scalar)ENTRY(s->a, i, j) -
           times_entry(s->b.rows ? ENTRY(s->b, i, j) : (real)(i == j), s->v.alpha);
}

/* x(i) = x(i) / pivot, after any scaling of all x that this needs. */
static void divide(shifted *s, int64_t i, dla_scalar pivot) {
    pivot = scalar_size(pivot) < s->v.least ? s->v.least : pivot;
    if (scalar_size(s->x[i]) > LARGEST_ENTRY * scalar_size(pivot)) {
        double size = scalar_size(s->x[i]), factor = scalar_size(pivot) / size;
        dla_scalar result = s->x[i] / size / (pivot / scalar_size(pivot));
        for (int64_t k = 0; k < s->a.rows; k++)
            s->x[k] *= factor;
        s->scale *= factor;
        s->x[i] = result;
    } else {
        s->x[i] /= pivot;
    }
}

/* Solves with the 2 x 2 block at (i, i) by complete pivoting, or finds its null vector. */
static void solve_pair(shifted *s, int64_t i, bool for_null) {
    dla_scalar m[4], *x = s->x + i;
    int best = 0;
    for (int k = 0; k < 4; k++) {
        m[k] = shifted_entry(s, i + k % 2, i + k / 2);
        best = scalar_size(m[k]) > scalar_size(m[best]) ? k : best;
    }
    if (for_null &&
        scalar_size(m[best]) < 2 * s->v.least) { /* any will do, and this is orthogonal to its conjugate */
        x[0] = 1;
        x[1] = make_scalar(0, 1);
        return;
    }
    int row = best % 2, col = best / 2;
    dla_scalar pivot = scalar_size(m[best]) < s->v.least ? s->v.least : m[best];
    dla_scalar multiplier = m[best ^ 1] / pivot, beside = m[best ^ 2], first = x[row];
    x[!col] = for_null ? 1 : x[!row] - multiplier * first;
    x[col] = first;
    if (!for_null)
        divide(s, i + !col, m[best ^ 3] - multiplier * beside);
    x[col] -= beside * x[!col];
    divide(s, i + col, pivot);
}

/* Takes column j's share out of the rows that are still to be solved. */
VECTORIZED static void CLONED(eliminate)(const shifted *s, int64_t j, int64_t start, int64_t end) {
    dla_scalar *restrict x = s->x;
    dla_scalar factors[] = {-s->v.beta * x[j], product_of(s->v.alpha, x[j])};
    for (int k = 0; k < 1 + (s->b.rows > 0); k++) {
        const element *restrict column = column_of(k ? s->b : s->a, j);
        for (int64_t i = start; i < end; i++)
            x[i] += times_entry(column[i], factors[k]);
    }
}

static bool joins_next(block a, bool lower, int64_t i) {
    return !IS_COMPLEX && i >= 0 && i + 1 < a.rows && ENTRY(a, i + !lower, i + lower) != 0;
}

/* `own` is the row of the vector's own diagonal block, which may lie beyond these rows. */
static void substitute_one(shifted *s, bool lower, int64_t own) {
    int64_t m = s->a.rows;
    for (int64_t done = 0, order; done < m; done += order) {
        order = 1 + joins_next(s->a, lower, lower ? done : m - done - 2);
        int64_t i = lower ? done : m - done - order;
        if (lower ? i < own : i > own)
            continue;
        if (order == 2)
            solve_pair(s, i, i == own);
        else if (i == own)
            s->x[i] = 1;
        else
            divide(s, i, shifted_entry(s, i, i));
        for (int64_t j = i; j < i + order; j++)
            CLONED(eliminate)(s, j, lower ? i + order : 0, lower ? m : i);
    }
}

void CPU(substitute)(block a, block b, bool lower, int64_t first, const eigenvector *vectors, block x,
                     dla_scalar *work) {
    int64_t width = columns_per_vector(a.type);
    count_products(x, a.rows / 2);
    for (int64_t k = 0; k < x.cols / width; k++) {
        element *parts[] = {column_of(x, k * width), column_of(x, k * width + width - 1)};
        shifted s = {a, b, vectors[k], work, 1};
        for (int64_t i = 0; i < a.rows; i++)
            work[i] = IS_COMPLEX ? parts[0][i] : make_scalar(creal(parts[0][i]), creal(parts[1][i]));
        substitute_one(&s, lower, vectors[k].row - first);
        for (int64_t i = 0; i < a.rows; i++) {
            parts[1][i] = (real)cimag(work[i]);
            parts[0][i] = to_element(work[i]);
        }
        parts[0][a.rows] = parts[1][a.rows] = (real)s.scale;
    }
}

/* Gaussian elimination with partial pivoting. The right-hand side is column n, and becomes the solution. */
static void solve_tiny(int n, element m[4][5]) {
    for (int k = 0; k < n; k++) {
        int best = k;
        for (int i = k + 1; i < n; i++)
            best = scalar_size(m[i][k]) > scalar_size(m[best][k]) ? i : best;
        for (int j = k; j <= n; j++) {
            element held = m[k][j];
            m[k][j] = m[best][j];
            m[best][j] = held;
        }
        for (int i = k + 1; i < n; i++) {
            element multiplier = quotient(m[i][k], m[k][k]);
            for (int j = k + 1; j <= n; j++)
                m[i][j] -= multiplier * m[k][j];
        }
    }
    for (int k = n - 1; k >= 0; k--) {
        for (int j = k + 1; j < n; j++)
            m[k][n] -= m[k][j] * m[j][n];
        m[k][n] = quotient(m[k][n], m[k][k]);
    }
}

/* The equation for one diagonal block of each, as a system of Kronecker products. */
static void solve_for_blocks(bool discrete, block a, block b, block x) {
    int rows = (int)a.rows, n = (int)(a.rows * b.rows);
    element m[4][5] = {{0}};
    for (int r = 0; r < n; r++) {
        for (int c = 0; c < n; c++) {
            element of_a = ENTRY(a, r % rows, c % rows), of_b = ENTRY(b, c / rows, r / rows);
            m[r][c] = discrete ? (real)(r == c) - of_a * of_b
                               : (r / rows == c / rows ? of_a : 0) + (r % rows == c % rows ? of_b : 0);
        }
        m[r][n] = ENTRY(x, r % rows, r / rows);
    }
    solve_tiny(n, m);
    for (int r = 0; r < n; r++)
        ENTRY(x, r % rows, r / rows) = m[r][n];
}

/* C += sign A B, where a call of the BLAS would cost more than the sums. */
static void add_product(real sign, block a, block b, block c) {
    for (int64_t j = 0; j < c.cols; j++) {
        for (int64_t k = 0; k < a.cols; k++) {
            element factor = sign * ENTRY(b, k, j);
            for (int64_t i = 0; i < c.rows; i++)
                ENTRY(c, i, j) += times(ENTRY(a, i, k), factor);
        }
    }
}

/* The diagonal block that comes after `done` rows, and the rows that are then left. */
typedef struct cut {
    int64_t start, end, rest, rest_end;
} cut;

static cut next_cut(block a, bool lower, bool forwards, int64_t done) {
    int64_t order = 1 + joins_next(a, lower, forwards ? done : a.rows - done - 2);
    int64_t start = forwards ? done : a.rows - done - order;
    return (cut){start, start + order, forwards ? start + order : 0, forwards ? a.rows : start};
}

/* For one diagonal block of B. */
static void solve_columns(bool discrete, block a, bool lower, block b, block x) {
    for (int64_t done = 0; done < a.rows;) {
        cut at = next_cut(a, lower, lower, done);
        block solved = block_rows(x, at.start, at.end), beside = block_cols(a, at.start, at.end);
        solve_for_blocks(discrete, block_rows(beside, at.start, at.end), b, solved);
        element room[4] = {0};
        block factor = discrete ? block_packed(x.type, room, solved.rows, solved.cols) : solved;
        if (discrete)
            add_product(1, solved, b, factor);
        add_product(discrete ? 1 : -1, block_rows(beside, at.rest, at.rest_end), factor,
                    block_rows(x, at.rest, at.rest_end));
        done += solved.rows;
    }
}

void CPU(small_sylvester)(bool discrete, block a, block b, block x) {
    element rooms[2][SMALL_EQUATION * SMALL_EQUATION];
    block left = block_packed(x.type, rooms[0], a.rows, a.rows),
          right = block_packed(x.type, rooms[1], b.rows, b.rows);
    block_copy(a, left);
    block_copy(b, right);
    count_products(x, (a.rows + b.rows) / 2);
    for (int64_t done = 0; done < b.rows;) {
        cut at = next_cut(right, b.transposed, !b.transposed, done);
        block solved = block_cols(x, at.start, at.end), beside = block_rows(right, at.start, at.end);
        solve_columns(discrete, left, a.transposed, block_cols(beside, at.start, at.end), solved);
        element room[2 * SMALL_EQUATION] = {0};
        block factor = discrete ? block_packed(x.type, room, solved.rows, solved.cols) : solved;
        if (discrete)
            add_product(1, left, solved, factor);
        add_product(discrete ? 1 : -1, factor, block_cols(beside, at.rest, at.rest_end),
                    block_cols(x, at.rest, at.rest_end));
        done += solved.cols;
    }
}
