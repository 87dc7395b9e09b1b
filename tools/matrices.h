/* A command's matrices. They last until it ends. After any failure these do nothing and return NULL or false.
 */
#pragma once

#include "command.h"

static inline bool is_single(dla_type type) {
    return type == DLA_F32 || type == DLA_C64;
}

dla_matrix *read_matrix(invocation *in, const char *path);
dla_matrix *new_matrix(invocation *in, dla_type type, int64_t rows, int64_t cols);
dla_matrix *copy_matrix(invocation *in, const dla_matrix *a, dla_type type);

/* Replaces either by a copy, if that is what it takes to give both a type that holds them. */
bool unify_types(invocation *in, dla_matrix **a, dla_matrix **b);

/* Whether no entry is NaN or infinite. After any failure, true. */
bool is_finite(invocation *in, const dla_matrix *a);

/* Gives up for bad input unless the matrix is finite. */
bool check_input(invocation *in, const char *name, const dla_matrix *a);

/* Gives up with a numerical failure unless the matrix, which may be NULL, is finite. */
bool check_overflow(invocation *in, const char *name, const dla_matrix *a);

/* Writes to the file that a flag names, if it was given. */
bool write_if_asked(invocation *in, const char *flag_name, const dla_matrix *a);

void destroy_matrices(void);
