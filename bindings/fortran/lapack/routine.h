/* One call with LAPACK's argument list: check the arguments, name the arrays, open, compute, close. */
#pragma once

#include "lapack/declarations.h"

enum { MAX_ARRAYS = 3 };

typedef struct operand {
    void *data;
    int rows, cols, ld;
    int position; /* in the argument list, from 1; the leading dimension follows it */
    bool written;
    int read_rows;         /* the leading ones, whose values count on entry */
    dla_triangle triangle; /* the only one that is read and written, or 0 */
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

void dlaf_refuse(routine *r, int position, const char *problem);
void dlaf_check_size(routine *r, int position, int size);

/* The place of the argument's first letter, in either case, among `letters`. */
int dlaf_check_letter(routine *r, int position, const char *argument, const char *letters);

/* These take what the caller passed, which may be a descriptor. */
operand *dlaf_operand(routine *r, int position, const void *passed, int rows, int cols, int ld, bool written);
void *dlaf_workspace(routine *r, int position, const void *passed);
int *dlaf_pivot_list(routine *r, int position, const void *passed, int count, bool written);
dla_scalar dlaf_coefficient(routine *r, int position, const void *passed);

/* Agrees on the checks, and gives each operand its matrix. Collective, as is dlaf_close(). */
bool dlaf_open(routine *r);

/* Takes a C call's status, and tells whether all is still well. */
bool dlaf_step(routine *r, dla_status status);

/* Returns the results to the arrays. Without `info`, a failure stops the program. */
void dlaf_close(routine *r, int *info);
