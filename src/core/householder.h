/* Local kernels for Householder reflectors. Blocks are untransposed, and may be empty. */
#pragma once

#include "core/block.h"

typedef struct householder_kernels {
    /* A = (I - V T V^H) R, for A with at least as many rows as columns. V and R overwrite A. */
    void (*geqrt3)(block a, block t);
    /* Adds V^H V to the upper triangle of G. */
    void (*gram)(block v, block g);
    /* Turns that triangle into the T of the reflectors with these scalars, which may be conjugated. */
    void (*gram_to_t)(block tau, block g);
    /* Sets S, upper triangular with S^H S = A^H A, and its inverse. Returns a bound, which may be infinite,
     * on the factor by which rounding errors grow in the orthonormal A S^-1. `scratch` holds a row. */
    double (*gram_factor)(block a, block s, block inverse, void *scratch);
    double (*nrm2)(block column);
    void (*swap)(block column, block other);
    /* Subtracts a column's adjoint from a row, and takes the results out of the norms of the row's columns.
     * `exact` has the norms as last computed; one that has lost half of its digits since becomes infinite. */
    void (*finish_row)(block row, block owed, double *norms, const double *exact);
} householder_kernels;

extern const householder_kernels dlai_householder_s, dlai_householder_d, dlai_householder_c,
    dlai_householder_z;

static inline const householder_kernels *householder(dla_type type) {
    static const householder_kernels *const table[] = {[DLA_F32] = &dlai_householder_s,
                                                       [DLA_F64] = &dlai_householder_d,
                                                       [DLA_C64] = &dlai_householder_c,
                                                       [DLA_C128] = &dlai_householder_z};
    return table[type];
}
