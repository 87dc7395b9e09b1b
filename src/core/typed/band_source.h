/* What the band and the tridiagonal kernels share. */
#pragma once

#include "core/band_kernels.h"
#include "core/typed/precision.h"

static inline element source_entry(band_source a, int64_t row, int64_t col) {
    element value = ((const element *)(const void *)a.data)[row * a.row_step + col * a.col_step];
    return a.conjugated ? conjugate(value) : value;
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
