/* The Hermitian eigensolver that all of the fronts share. */
#pragma once

#include "dist/handles/matrix.h"
#include "ops/condensed/reduction.h"

/* A generalized problem, with B = L L^H. */
typedef struct pencil {
    dla_eigh_form form;
    view b; /* in its lower triangle, or without a grid if L is given */
    view l;
} pencil;

typedef struct spectral_function {
    dla_spectrum_fn function;
    void *context;
    const dla_matrix *result;
} spectral_function;

/* A front zeroes it, begins the call and fills in the first fields. */
typedef struct eigensolver {
    call c;
    dla_eigh_options options;          /* with the triangle filled in */
    view a;                            /* in its lower triangle as seen */
    view vectors;                      /* without a grid if none are wanted */
    const dla_matrix *output;          /* if any */
    const pencil *pencil;              /* if any */
    const spectral_function *function; /* if any */

    span wanted;
    double *values; /* the wanted ones */
    condensation reduced;
    int exponent; /* by which it is scaled */
    bool reversed;
    bool by_lapack; /* which has left all values, and the vectors in the matrix */
} eigensolver;

/* The steps before and after the standard problem. The first agrees. */
bool dlai_pencil_to_standard(call *c, const pencil *p, view a, view standard);
void dlai_pencil_vectors(call *c, const pencil *p, view vectors);
void dlai_apply_function(call *c, const spectral_function *f, const double *values, view vectors);

/* Checks and shares the options, which may be NULL, and checks the matrix and its entries. */
bool dlai_eigen_take_matrix(eigensolver *e, const dla_matrix *a, const dla_eigh_options *options);

/* Checks and shares the outputs. `vectors` may be NULL. */
bool dlai_eigen_take_outputs(eigensolver *e, const double *values, const dla_matrix *vectors);

/* The number of eigenvalues that the options can select. */
int64_t dlai_eigen_most_wanted(const eigensolver *e);

/* Prepares, agrees, runs and ends the call. Either output may be NULL. */
dla_status dlai_eigen_finish(eigensolver *e, double *values, int64_t *found);
