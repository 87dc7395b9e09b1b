/* The Hermitian eigensolver that all of the fronts share. */
#pragma once

#include "dist/handles/matrix.h"
#include "dist/move/relayout.h"
#include "ops/eigen/orientation.h"
#include "ops/eigen/reduction.h"
#include "ops/eigen/working.h"

/* A front zeroes it, begins the call and fills in the first fields. */
typedef struct eigensolver {
    call c;
    dla_eigh_options options; /* with the triangle filled in */
    view a;                   /* in its lower triangle as seen */
    view vectors;             /* without a grid if none are wanted */
    const dla_matrix *output; /* if any */
    job *prelude;             /* if any: makes `a`, and agrees if it can fail */
    /* If any: prepares what is done with the vectors once they are found. */
    job *(*prepare_sequel)(struct eigensolver *e, view found);
    void *context;

    span wanted;
    double *values; /* the wanted ones */
    team team;
    scaled_copy copy;
    orientation orientation;
    condensation reduced;
    relayout layout;
    view real_vectors;
    job *reduce, *divide, *reflect, *reverse, *sequel;
} eigensolver;

/* Checks and shares the options, which may be NULL, and checks the matrix and its entries. */
bool dlai_eigen_take_matrix(eigensolver *e, const dla_matrix *a, const dla_eigh_options *options);

/* Checks and shares the outputs. `vectors` may be NULL. */
bool dlai_eigen_take_outputs(eigensolver *e, const double *values, const dla_matrix *vectors);

/* The number of eigenvalues that the options can select. */
int64_t dlai_eigen_most_wanted(const eigensolver *e);

/* Prepares, agrees, runs and ends the call. Either output may be NULL. */
dla_status dlai_eigen_finish(eigensolver *e, double *values, int64_t *found);

/* A Hermitian matrix's given triangle as the lower one. */
static inline view hermitian_as_lower(view a, dla_triangle part) {
    return part == DLA_UPPER ? view_op(DLA_CONJ_TRANS, a) : a;
}
