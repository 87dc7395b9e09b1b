/* Packed matrices, and matrices of any storage kind. */
#pragma once

#include "support/samples.h"

dla_structure draw_structure(void);

/* The matrix that one triangle of the values stands for. */
dense whole_of(dla_structure kind, dla_triangle part, dense values);

/* With one triangle of the values, on a drawn grid and layout. */
dla_matrix *place_packed(dla_type type, dla_structure kind, dla_triangle part, dense values);

/* A fill callback whose context is a `source`. It checks that it is shown only the triangle, if there is one,
 * and counts the entries. */
typedef struct source {
    dense values;
    dla_type type;
    dla_triangle part;
    int64_t shown;
} source;

int fill_from_source(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *entries,
                     int64_t ld);

/* Of a dense or packed matrix. */
dense values_of_any(const dla_matrix *a);
