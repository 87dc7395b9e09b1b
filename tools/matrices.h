/* A command's matrices. They last until it ends. After any failure these do nothing and return NULL or false.
 */
#pragma once

#include "command.h"
#include "formats/format.h"
#include <float.h>

static inline double epsilon_of(dla_type type) {
    return is_single(type) ? FLT_EPSILON : DBL_EPSILON;
}

dla_matrix *read_matrix(invocation *in, const char *path);

/* Tells whether it has one dimension. Where the format cannot say so, a single row of `rows` entries has. */
dla_matrix *read_right_side(invocation *in, const char *path, int64_t rows, bool *is_flat);

dla_matrix *new_matrix(invocation *in, dla_type type, int64_t rows, int64_t cols);
dla_matrix *copy_matrix(invocation *in, const dla_matrix *a, dla_type type);

dla_type common_type(dla_type first, dla_type second);

/* Replaces either by a copy, if that is what it takes to give both a type that holds them. */
bool unify_types(invocation *in, dla_matrix **a, dla_matrix **b);

/* Whether no entry is NaN or infinite. After any failure, true. */
bool is_finite(invocation *in, const dla_matrix *a);

/* Gives up for bad input unless the matrix is finite. */
bool check_input(invocation *in, const char *name, const dla_matrix *a);

/* Gives up with a numerical failure unless the matrix, which may be NULL, is finite. */
bool check_overflow(invocation *in, const char *name, const dla_matrix *a);

bool check_square(invocation *in, const char *name, const dla_matrix *a);

/* dla_asymmetry(), which gives up for bad input unless the matrix is square and finite. Infinite after a
 * failure. */
double asymmetry(invocation *in, const char *name, dla_op op, const dla_matrix *a);

/* As much as rounding errors explain. */
static inline double rounding_asymmetry(const dla_matrix *a) {
    return is_single(dla_matrix_type(a)) ? 1e-5 : 1e-12;
}

void destroy_matrices(void);
