/* One call with LAPACK's argument list: check the arguments, name the arrays, open, compute, close. */
#pragma once

#include "lapack/declarations.h"

enum { MAX_ARRAYS = 3 };

typedef struct operand {
    void *data;
    int rows, cols, ld;
    int position; /* in the argument list, from 1; the leading dimension follows it */
    bool written;
    int read_rows;          /* the leading ones, whose values count on entry */
    dla_triangle triangle;  /* the only one that is read and written, or 0 */
    bool has_unit_diagonal; /* which is not read */
    bool is_hermitian;      /* and complex: its diagonal's imaginary parts may be undefined */
    declaration declared;
    dla_matrix *matrix;
} operand;

typedef struct routine {
    twin twin;
    dla_type type;
    int info; /* as LAPACK's, once a failure has that form */
    dla_grid *grid;
    bool is_query; /* of the workspace, so that no other array is used */
    int count;
    operand operands[MAX_ARRAYS];
} routine;

static inline bool routine_ok(const routine *r) {
    return r->twin.status == DLA_OK;
}

static inline bool routine_is_real(const routine *r) {
    return r->type == dlaf_real_type(r->type);
}

void dlaf_refuse(routine *r, int position, const char *problem);
void dlaf_check_size(routine *r, int position, int size);

/* The place of the argument's first letter, in either case, among `letters`. */
int dlaf_check_letter(routine *r, int position, const char *argument, const char *letters);

dla_op dlaf_check_op(routine *r, int position, const char *trans);
dla_triangle dlaf_check_triangle(routine *r, int position, const char *uplo);

/* These take what the caller passed, which may be a descriptor. */
operand *dlaf_operand(routine *r, int position, const void *passed, int rows, int cols, int ld, bool written);
void *dlaf_result_list(routine *r, int position, const void *passed, dla_type type, int count);
int *dlaf_pivot_list(routine *r, int position, const void *passed, int count, bool written);
dla_scalar dlaf_coefficient(routine *r, int position, const void *passed);

static inline void read_as_hermitian(const routine *r, operand *x, dla_triangle triangle) {
    x->triangle = triangle;
    x->is_hermitian = !routine_is_real(r);
}

/* dla needs none, so any length from 1 on will do, and a query is answered with 1. */
void dlaf_workspace(routine *r, int position, const void *passed, dla_type type, int length);

/* Agrees on the checks, and gives each operand its matrix, unless this is a query. Collective, as is
 * dlaf_close(). */
bool dlaf_open(routine *r);

/* Takes a C call's status, and tells whether all is still well. */
bool dlaf_step(routine *r, dla_status status);

/* The same for a call that reads x. As in LAPACKE, an array that holds NaN is an illegal argument. */
bool dlaf_step_on(routine *r, const operand *x, dla_status status);

/* For an array that is read only after another has been overwritten. */
bool dlaf_check_finite(routine *r, const operand *x);

/* Returns the results to the arrays. Without `info`, a failure stops the program. */
void dlaf_close(routine *r, int *info);
