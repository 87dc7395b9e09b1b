/* Matrices with structure, and checks that the tests of the direct solvers share. */
#pragma once

#include "support/samples.h"

/* Hermitian and positive definite, with a condition number of a few times n. */
dense dense_definite(dla_type type, int64_t n);

/* Factors of a matrix that must have them. */
dla_factors *factored(dla_matrix *a, dla_method method, dla_triangle part);

/* Solves op(A) X = B for `count` random right-hand sides, in place or not, and checks the residual. */
void check_factors_solve(dense a, const dla_factors *factors, dla_type type, dla_op op, int64_t count);

/* A progress callback that checks and keeps the fraction in the double at `context`. */
int keep_progress(void *context, const char *task, double fraction);

/* A well-conditioned square matrix of the kind that the method takes, in full. */
dense dense_for(dla_method method, dla_triangle part, dla_type type, int64_t n);

/* By LAPACK, in complex double. */
dense dense_inverse(dense a);
