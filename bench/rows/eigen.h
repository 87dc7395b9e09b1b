/* What the rows of the eigensolvers share. The matrix is t->a, the vectors t->c and the values t->work. */
#pragma once

#include "scalapack.h"

/* The peers take seconds a run, so each has only its best setup: a block size, and the default grid or, for a
 * negative size, its transpose. */
#define PEER_BLOCK(size) .variant = (size), .peer_has_no_layout = true

#define ALL_PAIRS .prepare = prepare_eigenpairs, .run = find_eigenpairs, .residual = check_eigenpairs
#define VALUES_ONLY .prepare = prepare_eigenvalues, .run = find_eigenpairs, .residual = check_eigenvalues

void prepare_eigenvalues(trial *t);
void prepare_eigenpairs(trial *t);
void find_eigenpairs(trial *t);
double check_eigenvalues(trial *t);
double check_eigenpairs(trial *t);
