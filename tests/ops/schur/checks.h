/* General matrices with awkward spectra, and LAPACK's measures of their decompositions. */
#pragma once

#include "support/hard.h"
#include "support/spectra.h"

/* Random, ill-conditioned, graded, deficient, defective, reducible, unitary, Hermitian or a companion matrix.
 */
dense draw_general(dla_type type, int64_t n);

/* Mostly the same matrix, and else near an end of the range. */
dense at_any_magnitude(dla_type type, dense a);

/* A regular pencil whose B is often ill-conditioned or singular. */
void draw_pencil(dla_type type, int64_t n, dense *a, dense *b);

/* A progress callback makes one process take the general algorithm. */
void avoid_lapack(bool wanted);

dense dense_of(int64_t n, const double *by_rows);
dla_type complex_type(dla_type type);

/* These run the function and check all that it promises. They return the eigenvalues, or the status. */
dla_scalar *check_schur(dla_type type, dense a, dla_region where);
dla_status check_qz(dla_type type, dense a, dense b, dla_region where, dla_scalar *alpha, double *beta);

/* That M = Q T Z^H for unitary Q and Z, and that T has the form. */
void check_form(dla_type type, dense m, dense q, dense t, dense z, bool has_pairs);

typedef struct eigensystem {
    dla_status status;
    dla_scalar *alpha;
    double *beta, *conditions;
    dense left, right;
} eigensystem;

/* `b` may be NULL. */
eigensystem check_eig(dla_type type, dense a, const dense *b, dla_eig_options options);

/* The largest distance when each expected value takes the nearest that is left. */
double spectrum_distance(int64_t n, const dla_scalar *got, const dla_scalar *expected);
