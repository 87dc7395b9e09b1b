/* Eigenvectors of a Schur form. */
#pragma once

#include "ops/schur/form.h"

/* A step: those of the diagonal blocks that begin in the listed rows, which ascend, times Q or Z. They have
 * any size, and columns_per_vector() columns of `result` each. */
void dlai_schur_vectors(const schur_form *f, bool left, int64_t count, const int32_t *rows, view result);

/* A step: for each listed row of `values`, which need not be the form's own, the vector with the least
 * residual, from inverse iteration. */
void dlai_nearest_vectors(const schur_form *f, bool left, const eigenvalue *values, int64_t count,
                          const int32_t *rows, view result);

/* A step: M X, for a result whose rows lie as Z's do. */
void dlai_multiply_batch(const schur_form *f, view m, view x, view result);
