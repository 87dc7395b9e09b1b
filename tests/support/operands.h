/* Operands that the sweeps of this folder share. */
#pragma once

#include "support/samples.h"

/* A vector that is a column or a row of a placed matrix. */
dla_vector *place_vector(dla_type type, dense column);
dense column_of_vector(const dla_vector *x);

/* Random, or NaN if the scalar that multiplies it says that it must not be read. */
dense random_unless_ignored(dla_scalar factor, dla_type type, int64_t rows, int64_t cols);

/* `inside` on the triangle and the diagonal, and `outside` elsewhere. */
dense merge_triangles(dla_triangle part, dense inside, dense outside);

/* What one triangle stands for, where `mirror` is DLA_TRANS or DLA_CONJ_TRANS. */
dense mirrored(dla_triangle part, dla_op mirror, dense a);

dense with_diagonal(dense a, dla_scalar value);

/* Draws the methods of broadcast for the matrix's grid. Returns the matrix. */
dla_matrix *with_any_broadcasts(dla_matrix *a);

/* For sums of `terms` numbers of about 1. */
#define CHECK_CLOSE(type, got, expected, terms)                                                              \
    CHECK_BELOW(scaled_error(type, got, expected, (double)((expected).rows * ((terms) + 1))), THRESHOLD)
