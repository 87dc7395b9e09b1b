/* What the commands that make or use factors share. After any failure these do nothing. */
#pragma once

#include "command.h"

const char *method_name(dla_method method);

/* To factor a matrix of that shape, from this column on. */
double factor_operations(dla_method method, const dla_matrix *a, int64_t columns_done);

typedef struct factored {
    dla_factors *factors; /* for the caller to destroy */
    dla_status status;    /* of dla_factor(); only DLA_ERR_SINGULAR is left to the caller */
    double seconds;       /* that took on this rank */
    double rcond;         /* of a square matrix in the 1-norm, and else NaN */
    double error;         /* of a trial solution, in the units of the columns; NaN for a wide matrix */
} factored;

/* Overwrites the matrix. Method 0 follows its structure, and DLA_LDLT stands for DLA_LDLH too. */
factored factor_matrix(invocation *in, dla_matrix *a, dla_method method);

/* dla_solve(), where the type of b and x holds the factors'. */
dla_status solve_with_factors(invocation *in, const dla_factors *factors, const dla_matrix *b, dla_matrix *x);
