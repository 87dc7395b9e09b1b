#include "support/hard.h"

static bool is_mirrored(form kind) {
    return kind == SYMMETRIC || kind == HERMITIAN || kind == DEFINITE;
}

/* Takes the entries below the diagonal out of A by reflectors, and applies them to the rows of B too. */
static void triangularize(dense a, dense b) {
    for (int64_t k = 0; k < min64(a.rows, a.cols); k++) {
        dense v = dense_part(a, k, k, a.rows - k, 1);
        double squares = 0;
        EACH (v, i, j)
            squares += pow(cabs(v.entries[i]), 2);
        double lead = cabs(v.entries[0]);
        v.entries[0] += sqrt(squares) * (lead > 0 ? v.entries[0] / lead : 1);
        for (int64_t j = k; j < a.cols + b.cols && squares > 0; j++) {
            dla_scalar *y = j < a.cols ? &AT(a, k, j) : &AT(b, k, j - a.cols);
            dla_scalar along = 0;
            for (int64_t i = 0; i < v.rows; i++)
                along += conj(v.entries[i]) * y[i];
            for (int64_t i = 0; i < v.rows; i++)
                y[i] -= along / (squares + lead * sqrt(squares)) * v.entries[i];
        }
    }
}

static dense random_orthonormal(dla_type type, int64_t rows, int64_t cols) {
    dense q = dense_identity(rows);
    triangularize(dense_random(type, rows, cols), q);
    return dense_op(DLA_CONJ_TRANS, dense_part(q, 0, 0, cols, rows));
}

/* Geometric, arithmetic, one small or one large, as in xLATM1. */
static double singular_value(int mode, double condition, int64_t index, int64_t count) {
    double place = count > 1 ? (double)index / (double)(count - 1) : 0;
    double values[] = {pow(condition, -place), 1 - place + place / condition, place < 1 ? 1 : 1 / condition,
                       place > 0 ? 1 / condition : 1};
    return values[mode];
}

dense kernel_matrix(int64_t n, double condition) {
    dense a = dense_constant(n, n, 0);
    double width = (double)draw(5, 200);
    EACH (a, i, j)
        AT(a, i, j) = exp(-(double)((i - j) * (i - j)) / width) + (i == j) * sqrt(4 * width) / condition;
    return a;
}

hard hard_from(dla_type type, form kind, dense core) {
    dense a = dense_rounded(type, core);
    EACH (a, i, j) {
        if (is_mirrored(kind) && i <= j)
            AT(a, i, j) = kind == SYMMETRIC ? AT(a, j, i) : i == j ? creal(AT(a, i, i)) : conj(AT(a, j, i));
        else if ((kind == LOWER_TRIANGULAR && i < j) || (kind == UPPER_TRIANGULAR && i > j))
            AT(a, i, j) = 0;
    }
    return (hard){type,
                  kind,
                  a,
                  case_memory(a.rows, sizeof(int)),
                  case_memory(a.cols, sizeof(int)),
                  .condition = 1,
                  .rank = min64(a.rows, a.cols)};
}

static double draw_condition(dla_type type, double reach) {
    return pow(1 / epsilon_of(type), reach * (double)draw(0, 8) / 8);
}

hard draw_core(dla_type type, form kind, int64_t rows, int64_t cols, int64_t rank) {
    bool full = rank == min64(rows, cols);
    double condition = draw_condition(type, full ? 1 : 0.5);
    int mode = (int)draw(0, 1) * (int)draw(0, 3);
    dense u = random_orthonormal(type, rows, rank);
    dense vh = dense_op(kind == SYMMETRIC ? DLA_TRANS : DLA_CONJ_TRANS,
                        is_mirrored(kind) ? u : random_orthonormal(type, cols, rank));
    for (int64_t k = 0; k < rank; k++) {
        double value = singular_value(mode, condition, k, rank) * (kind != DEFINITE && draw(0, 1) ? -1 : 1);
        for (int64_t i = 0; i < rows; i++)
            AT(u, i, k) *= value;
    }
    dense a = rows == cols && full && draw(0, 4) == 0 ? kernel_matrix(rows, condition) : dense_product(u, vh);
    if (kind == LOWER_TRIANGULAR || kind == UPPER_TRIANGULAR)
        triangularize(a, dense_constant(rows, 0, 0));
    hard h = hard_from(type, kind, kind == LOWER_TRIANGULAR ? dense_op(DLA_TRANS, a) : a);
    h.condition = condition;
    h.rank = rank;
    return h;
}

/* Rows that sum to almost nothing, as in a discrete Laplacian; or for a general band, any. */
hard draw_band_core(dla_type type, form kind, int64_t n, int64_t lower, int64_t upper) {
    dense a = dense_random(type, n, n);
    EACH (a, i, j)
        if (i - j > lower || j - i > upper)
            AT(a, i, j) = 0;
    hard h = hard_from(type, kind, a);
    h.condition = draw_condition(type, 1);
    if (kind == GENERAL && draw(0, 2) == 0)
        return h;
    for (int64_t i = 0; i < n; i++) {
        double sum = 0;
        for (int64_t j = 0; j < n; j++) {
            AT(h.a, i, j) = i == j ? 0 : -cabs(AT(h.a, i, j));
            sum += cabs(AT(h.a, i, j));
        }
        AT(h.a, i, i) = sum + 4 / h.condition;
    }
    h.a = dense_rounded(type, h.a);
    return h;
}

static int *draw_exponents(grading grade, int spread, int64_t count) {
    int *exponents = case_memory(count, sizeof *exponents);
    for (int64_t i = 0; i < count && grade != LEVEL; i++) {
        int ramp = (int)((int64_t)spread * (2 * i + 1 - count) / count);
        exponents[i] = grade == UNLIKE_UNITS ? (int)draw(-spread, spread)
                       : grade == LARGE_LAST ? ramp
                                             : -ramp;
    }
    return exponents;
}

static dla_scalar shifted(dla_scalar value, int exponent) {
    return make_scalar(ldexp(creal(value), exponent), ldexp(cimag(value), exponent));
}

hard with_units(hard core, grading grade, int row_spread, int col_spread) {
    hard h = core;
    h.grade = grade;
    h.row_exponents = draw_exponents(grade, row_spread, h.a.rows);
    h.col_exponents = is_mirrored(h.kind) ? h.row_exponents : draw_exponents(grade, col_spread, h.a.cols);
    h.a = dense_op(DLA_NO_TRANS, core.a);
    EACH (h.a, i, j)
        AT(h.a, i, j) = shifted(AT(h.a, i, j), h.row_exponents[i] + h.col_exponents[j]);
    h.a = dense_rounded(h.type, h.a);
    return h;
}

hard at_range_end(hard h, int end) {
    double largest = 0;
    int lowest = 0;
    EACH (h.a, i, j) {
        largest = fmax(largest, fmax(fabs(creal(AT(h.a, i, j))), fabs(cimag(AT(h.a, i, j)))));
        lowest = (int)min64(lowest, h.row_exponents[i] + h.col_exponents[j]);
    }
    if (end == 0 || largest == 0)
        return h;
    hard moved = h;
    int margin = (int)(draw(0, 1) * draw(0, 8));
    moved.shift = end > 0 ? ilogb(type_largest(h.type)) - ilogb(largest) - margin
                          : ilogb(type_smallest(h.type)) - lowest + margin;
    moved.row_exponents = case_memory(h.a.rows, sizeof(int));
    for (int64_t i = 0; i < h.a.rows; i++)
        moved.row_exponents[i] = h.row_exponents[i] + moved.shift;
    moved.a = dense_op(DLA_NO_TRANS, h.a);
    EACH (h.a, i, j)
        AT(moved.a, i, j) = shifted(AT(h.a, i, j), moved.shift);
    moved.a = dense_rounded(h.type, moved.a);
    return moved;
}

static int draw_spread(dla_type type) {
    static const int spreads[] = {0, 4, 12, 30};
    return spreads[draw(0, 3)] * (type_is_single(type) ? 2 : 5) / 3;
}

hard roughened(hard core) {
    grading grade = (grading)draw(LEVEL, UNLIKE_UNITS);
    int row_spread = draw_spread(core.type);
    hard h = with_units(core, grade, row_spread, draw_spread(core.type));
    return at_range_end(h, draw(0, 1) ? 0 : (int)(2 * draw(0, 1) - 1));
}

hard hard_op(dla_op op, hard h) {
    hard turned = h;
    turned.a = dense_op(op, h.a);
    if (op != DLA_NO_TRANS) {
        turned.row_exponents = h.col_exponents;
        turned.col_exponents = h.row_exponents;
    }
    return turned;
}

/* B and X share the distance to the range's end. */
dense draw_right_hand_sides(hard h, int64_t count) {
    dense b = dense_random(h.type, h.a.rows, count);
    int64_t mean = 0;
    for (int64_t i = 0; i < h.a.rows; i++)
        mean += h.row_exponents[i];
    int offset = h.shift / 2 - (int)(mean / max64(1, h.a.rows));
    if (draw(0, 1)) {
        dense core = dense_op(DLA_NO_TRANS, h.a);
        EACH (core, i, j)
            AT(core, i, j) = shifted(AT(core, i, j), -h.row_exponents[i] - h.col_exponents[j]);
        b = dense_product(core, dense_random(h.type, h.a.cols, count));
    }
    EACH (b, i, j)
        AT(b, i, j) = shifted(AT(b, i, j), h.row_exponents[i] + offset);
    return dense_rounded(h.type, b);
}

form form_for(dla_method method, dla_triangle part) {
    switch (method) {
    case DLA_CHOLESKY:
    case DLA_CHOLESKY_PIVOTED:
        return DEFINITE;
    case DLA_LDLT:
        return SYMMETRIC;
    case DLA_LDLH:
        return HERMITIAN;
    case DLA_TRIANGULAR:
        return part == DLA_LOWER ? LOWER_TRIANGULAR : UPPER_TRIANGULAR;
    default:
        return GENERAL;
    }
}

void check_as_lapack(const char *file, int line, const char *text, hard h, double mine, double theirs,
                     double least) {
    double u = epsilon_of(h.type);
    if (isnan(theirs) ? !isnan(mine) : mine <= 10 * fmax(theirs, least * u))
        return;
    fail_test(file, line,
              "%s is %.3g epsilons, and LAPACK's %.3g: %s, form %d, %d x %d, condition %.0e, rank %d, "
              "grading %d, shift %d",
              text, mine / u, theirs / u, type_name(h.type), h.kind, (int)h.a.rows, (int)h.a.cols,
              h.condition, (int)h.rank, h.grade, h.shift);
}
