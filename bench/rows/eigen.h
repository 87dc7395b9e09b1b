/* What the rows of the eigensolvers share. The matrix is t->a, the vectors t->c and the values t->work. */
#pragma once

#include "scalapack.h"

#define ALL_PAIRS .prepare = prepare_eigenpairs, .run = find_eigenpairs, .residual = check_eigenpairs
#define VALUES_ONLY .prepare = prepare_eigenvalues, .run = find_eigenpairs, .residual = check_eigenvalues

void prepare_eigenvalues(trial *t);
void prepare_eigenpairs(trial *t);
void find_eigenpairs(trial *t);
double check_eigenvalues(trial *t);
double check_eigenpairs(trial *t);
