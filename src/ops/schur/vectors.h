/* Eigenvectors of the given matrices, and their condition numbers. */
#pragma once

#include "ops/schur/form.h"

enum { LEFT_VECTORS, RIGHT_VECTORS };

typedef struct vector_request {
    view a, b;
    int64_t count;
    const int32_t *chosen; /* rows of the Schur form, which ascend */
    int32_t *lists;        /* room for 2 count, from before the passes */
    view outputs[2];       /* complex; either may be absent */
    double *conditions;    /* or NULL */
    bool *flawed;          /* unless NULL, gets those whose residual is beyond what rounding explains */

    /* Eigenvalues from another form, to whose rows `chosen` then refers, and those whose results are to be
     * replaced. Else both are NULL. */
    const eigenvalue *values;
    const bool *wanted;
} vector_request;

/* A step. Returns false if it is cancelled. */
bool dlai_eigenvectors(const schur_form *f, const vector_request *r);
