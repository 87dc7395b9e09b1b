/* A matrix's diagonal. */
#pragma once

#include "dist/handles/matrix.h"
#include "dist/handles/region.h"

/* The same for a dense or packed matrix. */
bool dlai_matrix_next_diagonal_run(const dla_matrix *a, span *run, block *entries);

/* Gives every rank of the call the diagonal. */
void dlai_matrix_gather_diagonal(call *c, const dla_matrix *a, block diagonal);

static inline void gather_diagonal(call *c, view a, block diagonal) {
    dlai_matrix_gather_diagonal(c, AS_MATRIX(a), diagonal);
}

/* Fails with DLA_ERR_SINGULAR at this process's first zero. */
bool dlai_check_diagonal_nonzero(call *c, const char *name, const dla_matrix *a);

void dlai_fill_diagonal(view v, dla_scalar value);

/* A local step that adds its own shift to each entry or, without those, the same to all. */
void dlai_shift_diagonal(call *c, view a, dla_scalar shift, const double *shifts);

/* Local steps. The first drops the diagonal's imaginary parts. */
void dlai_make_diagonal_real(call *c, view a);
void dlai_set_identity(call *c, view a);
