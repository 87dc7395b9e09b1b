/* LAPACK's answers, in the matrix's own type. They are NaN where it fails. No size is 0. */
#pragma once

#include "support/hard.h"

typedef struct peer_factors {
    dense solution; /* of A X = B */
    dense inverse;  /* if asked for */
} peer_factors;

/* For any square method but the pivoted ones and QR. */
peer_factors lapack_factor(hard h, dla_method method, dla_triangle part, dla_op op, dense b, bool inverting);

dense lapack_band_solve(hard h, int64_t lower, int64_t upper, dla_triangle part, dense b);

/* gesvx. */
dense lapack_expert_solve(hard h, dense b);

/* gels, or gelsy for a positive tolerance. */
dense lapack_least_squares(hard h, dla_op op, dense b, double tolerance);

/* The thin factors, with R's columns in A's order. */
void lapack_qr(hard h, bool pivoted, dense *q, dense *r);

/* heevd or, with a B, hegvd. `vectors` may be NULL. */
double *lapack_eigh(hard h, const dense *b, dla_eigh_form kind, dla_triangle part, dense *vectors);

/* gees or, with a B, gges: the forms, Q and Z. */
void lapack_schur(hard h, const dense *b, dense results[4]);

/* geev. */
dla_scalar *lapack_eigenvalues(hard h);

/* gesdd. Both factors may be NULL. */
double *lapack_svd(hard h, dense *u, dense *vh);
