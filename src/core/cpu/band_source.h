/* What the band and the tridiagonal kernels share. */
#pragma once

#include "core/cpu/precision.h"

static inline element source_entry(band_source a, int64_t row, int64_t col) {
    element value = ((const element *)(const void *)a.first.data)[row * a.row_step + col * a.col_step];
    return a.first.conjugated ? conjugate(value) : value;
}

static inline void swap_elements(element *x, element *y) {
    element held = *x;
    *x = *y;
    *y = held;
}

/* What a step that may have swapped rows adds to the determinant. LAPACK's swaps count from 1. */
static inline dla_scalar signed_pivot(const band_elimination *e, int64_t col, element pivot) {
    return ((const int32_t *)e->steps)[col] == col + 1 ? pivot : -pivot;
}

/* The steps of one band_method. */
typedef struct band_steps {
    int64_t (*factor)(const band_elimination *e, band_source a);
    dla_scalar (*pivot)(const band_elimination *e, int64_t col);
    void (*solve_lower)(const band_elimination *e, int64_t first, block x);
    void (*solve[3])(const band_elimination *e, block x); /* by band_factor */
} band_steps;

/* From TRIDIAGONAL_PIVOTED on. */
extern const band_steps TYPED(dlai_tridiagonal_steps)[3];
