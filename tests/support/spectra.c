#include "support/spectra.h"
#include <string.h>

typedef enum kind { RANDOM, GRADED, CLUSTERED, GLUED, LOW_RANK, PAIRS, SPARSE, ARROW, ZERO, IDENTITY } kind;

static dense low_rank(dla_type type, int64_t rows, int64_t cols, int64_t rank, bool hermitian) {
    dense left = dense_random(type, rows, rank);
    return dense_product(left, hermitian ? dense_op(DLA_CONJ_TRANS, left) : dense_random(type, rank, cols));
}

/* Copies of Wilkinson's matrix, joined by small entries. */
static double glued(int64_t i, int64_t j, double glue) {
    if (i == j)
        return fabs((double)(i % 11 - 5));
    return j != i + 1 ? 0 : j % 11 == 0 ? glue : 1;
}

dense draw_awkward(dla_type type, int64_t rows, int64_t cols, bool hermitian) {
    kind chosen = draw(0, 3) ? (kind)draw(RANDOM, IDENTITY) : RANDOM;
    dense a = chosen == CLUSTERED || chosen == LOW_RANK ? low_rank(type, rows, cols, draw(1, 4), hermitian)
                                                        : dense_random(type, rows, cols);
    double small = pow(epsilon_of(type), (double)draw(2, 10) / 8);
    double decay = pow(small, (double)draw(1, 12) / (double)(rows + cols + 1));
    /* Either way one corner keeps its size, or draw_magnitude() could make all entries underflow. */
    bool rising = draw(0, 1);
    EACH (a, i, j) {
        dla_scalar *entry = &AT(a, i, j);
        if (chosen == GRADED)
            *entry *= pow(decay, (double)(rising ? rows + cols - 2 - i - j : i + j));
        else if (chosen == CLUSTERED)
            *entry += i == j;
        else if (chosen == GLUED)
            *entry = glued(i, j, small);
        else if (chosen == PAIRS)
            *entry = (i == j ? floor((double)i / 2) + 1 : 0) + (rising ? small * *entry : 0);
        else if (chosen == SPARSE)
            *entry = (j == i || j == i + 1) && draw(0, 2) ? *entry : 0;
        else if (chosen == ARROW)
            *entry = i == j ? (double)(i % 3) : rising ? i == rows - 1 || j == cols - 1 : i == 0 || j == 0;
        else if (chosen >= ZERO)
            *entry = chosen == IDENTITY && i == j;
    }
    EACH (a, i, j)
        if (hermitian && i >= j)
            AT(a, i, j) = i == j ? creal(AT(a, i, j)) : conj(AT(a, j, i));
    return dense_rounded(type, a);
}

double draw_magnitude(dla_type type) {
    return draw(0, 3) ? 1 : ldexp(1, (type_is_single(type) ? 100 : 997) * (draw(0, 1) ? 1 : -1));
}

dense dense_scaled(double factor, dense a) {
    return dense_sum(factor, a, 0, a);
}

dense dense_weighted(dense a, const double *values, double divisor) {
    dense weighted = dense_op(DLA_NO_TRANS, a);
    EACH (a, i, j)
        AT(weighted, i, j) *= values[j] / divisor;
    return weighted;
}

double orthogonality(dla_type type, dense x, dense y) {
    return scaled_error(type, dense_product(dense_op(DLA_CONJ_TRANS, x), y), dense_identity(x.cols),
                        (double)x.rows);
}

void check_replicated(const double *values, int64_t count) {
    double *first = case_memory(count, sizeof *first);
    memcpy(first, values, (size_t)count * sizeof *first);
    OK(dla_grid_broadcast(dla_world(), DLA_SCOPE_ALL, 0, DLA_F64, first, count));
    CHECK(memcmp(first, values, (size_t)count * sizeof *first) == 0);
}

dla_matrix *place_unset(dla_type type, int64_t rows, int64_t cols) {
    return place(NULL, type, dense_constant(rows, cols, NAN));
}

/* A = H A, for a few random reflectors. */
static dense reflected(dense a, dense vectors) {
    for (int64_t k = 0; k < vectors.cols; k++) {
        dense v = dense_part(vectors, 0, k, a.rows, 1), vh = dense_op(DLA_CONJ_TRANS, v);
        a = dense_sum(1, a, -2 / AT(dense_product(vh, v), 0, 0), dense_product(v, dense_product(vh, a)));
    }
    return a;
}

dense with_spectrum(dla_type type, int64_t rows, int64_t cols, const double *values, bool hermitian) {
    dense a = dense_constant(rows, cols, 0), left = dense_random(type, rows, 3);
    for (int64_t i = 0; i < min64(rows, cols); i++)
        AT(a, i, i) = values[i];
    a = dense_op(DLA_CONJ_TRANS, reflected(a, left));
    a = dense_op(DLA_CONJ_TRANS, reflected(a, hermitian ? left : dense_random(type, cols, 3)));
    return dense_rounded(type, hermitian ? dense_sum(0.5, a, 0.5, dense_op(DLA_CONJ_TRANS, a)) : a);
}

double take_flops(void) {
    dla_counters cost;
    OK(dla_counters_get(NULL, &cost));
    OK(dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_F64, &cost.flops, 1));
    dla_counters_reset();
    dla_counters_enable(true);
    return cost.flops;
}
