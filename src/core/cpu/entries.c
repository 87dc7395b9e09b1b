/* Loops that set, convert and divide entries. */
#include "core/cpu/precision.h"
#include <math.h>

dla_scalar CPU(get)(block b, int64_t row, int64_t col) {
    return b.conjugated ? conjugate(*entry_at(b, row, col)) : *entry_at(b, row, col);
}

void CPU(set)(block b, int64_t row, int64_t col, dla_scalar value) {
    *entry_at(b, row, col) = to_element(value);
}

static void convert_column(int64_t count, dla_type from_type, const void *from, void *to) {
    element *target = to;
    for (int64_t i = 0; i < count; i++)
        target[i] = from_type == DLA_F32   ? to_element(((const float *)from)[i])
                    : from_type == DLA_F64 ? to_element(((const double *)from)[i])
                    : from_type == DLA_C64 ? to_element(((const float _Complex *)from)[i])
                                           : to_element(((const double _Complex *)from)[i]);
}

void CPU(convert)(block from, block to) {
    for (int64_t j = 0; j < to.cols && to.rows > 0; j++)
        convert_column(to.rows, from.type, block_at(from, 0, j), column_of(to, j));
}

void CPU(fill)(block b, dla_scalar value) {
    element typed = to_element(value);
    b = block_stored(b);
    for (int64_t j = 0; j < b.cols; j++)
        for (int64_t i = 0; i < b.rows; i++)
            column_of(b, j)[i] = typed;
}

void CPU(make_real)(block b) {
    b = block_stored(b);
    for (int64_t j = 0; j < b.cols && IS_COMPLEX; j++)
        for (int64_t i = 0; i < b.rows; i++)
            column_of(b, j)[i] = (real)creal(column_of(b, j)[i]);
}

static double uniform(uint64_t bits) {
    return (double)(int64_t)(bits >> 11) * 0x1p-52 - 1;
}

void CPU(fill_random)(block b, int64_t row, int64_t col, uint64_t seed) {
    for (int64_t j = 0; j < b.cols; j++) {
        uint64_t column_seed = mix_bits(mix_bits(seed) + (uint64_t)(col + j));
        for (int64_t i = 0; i < b.rows; i++) {
            uint64_t bits = mix_bits(column_seed + (uint64_t)(row + i));
            column_of(b, j)[i] = to_element(make_scalar(uniform(bits), uniform(mix_bits(bits))));
        }
    }
}

void CPU(fill_alternating)(block column, int64_t row, double slope) {
    for (int64_t i = 0; i < column.rows; i++)
        column_of(column, 0)[i] = (real)(((row + i) % 2 ? -1 : 1) * (1 + slope * (double)(row + i)));
}

bool CPU(take_signs)(block column, bool *positive) {
    element *x = column_of(column, 0);
    bool changed = IS_COMPLEX;
    for (int64_t i = 0; i < column.rows; i++) {
        if (IS_COMPLEX) {
            double size = magnitude(x[i]);
            x[i] = size > type_smallest(column.type) ? to_element(x[i] / size) : 1;
        } else {
            bool sign = creal(x[i]) > 0;
            changed |= sign != positive[i];
            positive[i] = sign;
            x[i] = (real)(2 * sign - 1);
        }
    }
    return changed;
}

/* The wider type keeps a complex quotient's intermediate products in range. */
void CPU(divide)(block b, dla_scalar divisor) {
    b = block_stored(b);
    for (int64_t j = 0; j < b.cols && b.rows > 0; j++) {
        element *column = column_of(b, j);
        for (int64_t i = 0; i < b.rows; i++) {
#if IS_COMPLEX
            column[i] = (element)((long double _Complex)column[i] / divisor);
#else
            column[i] /= to_element(divisor);
#endif
        }
    }
}

void CPU(divide_by_pivot)(block column, dla_scalar pivot) {
    if (has_safe_reciprocal(column.type, pivot))
        dlai_block_scal(1 / pivot, column);
    else if (pivot != 0)
        dlai_block_divide(column, pivot);
}
