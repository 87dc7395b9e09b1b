/* The square root of a Schur form, on which the logarithm stands too. */
#pragma once

#include "ops/functions/triangular.h"

/* Any function of a 2 x 2 diagonal block has the same form: Re f(lambda) I + Im f(lambda) J. */
typedef struct function_form {
    schur_form f;
    block beside;       /* J's entries above and below the diagonal, in two columns */
    dla_scalar *images; /* room for the function's values */
} function_form;

/* Makes the balanced Schur form, in passes. */
bool dlai_function_form(call *c, view a, function_form *t);

/* Eigenvalues up to this size may be rounding errors. */
static inline double zero_level(const function_form *t) {
    return 16 * t->f.noise;
}

/* Reads the diagonal blocks of the first rows, and puts eigenvalues on the negative axis if they are within
 * rounding of it. Fails alike on all ranks if the function of a real matrix would not be real. */
bool dlai_read_blocks(function_form *t, int64_t rows, const char *function);

/* Writes the diagonal blocks of a function that has the images as its values, in those rows. Local. */
void dlai_write_blocks(const function_form *t, int64_t rows, view x);

/* A step: the form becomes its root, which has the images as its values. It is zero from row `rank` on. Fails
 * alike on all ranks if rounding errors decide it. */
bool dlai_triangular_root(const function_form *t, int64_t rank);

/* A step that takes a function of the form to that of the matrix. */
void dlai_function_of_matrix(const function_form *t, view x);
