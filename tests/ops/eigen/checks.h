/* What the eigensolvers' tests share. */
#pragma once

#include "support/spectra.h"

/* LAPACK's eigenvalues of the standard problem, if `form` is 0, or of a generalized one. */
double *reference_values(int form, dense a, dense b);

/* The other triangle holds NaN, and the diagonal an imaginary part. */
dla_matrix *place_triangle(dla_type type, dense a, dla_triangle part);

dense draw_definite(dla_type type, int64_t n);

typedef struct request {
    dla_eigh_options options;
    int64_t first, count;
    const double *expected;
    double margin, magnitude;
} request;

request draw_request(dla_type type, const double *expected, int64_t n, double norm, double magnitude);
void check_eigenvalues(const request *r, const double *values, int64_t found);
void check_pairs(dla_type type, dense a, const double *values, double magnitude, dense x);
void check_generalized_pairs(dla_type type, int form, dense a, dense b, const double *values, dense x);
