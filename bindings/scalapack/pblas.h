#pragma once

#include <dla/types.h>

/* dla_trsm(), except that a zero on the diagonal turns the part of B that depends on it into NaN. */
dla_status solve_triangular(dla_side side, dla_triangle part, dla_op op, dla_diagonal diagonal,
                            dla_scalar alpha, dla_matrix *a, dla_matrix *b);
