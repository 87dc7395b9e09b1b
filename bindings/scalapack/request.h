/* One call to a served routine. Its server declares the operands, asks whether the call is accepted, and if
 * so computes. ScaLAPACK itself answers workspace queries and reports illegal arguments. */
#pragma once

#include "arguments.h"
#include "failure.h"
#include "operand.h"

enum { MAX_OPERANDS = 3 };
enum { READ, WRITTEN };

struct request {
    routine *routine;
    dla_type type;
    const void *arguments;
    size_t size;
    enum { TO_PASS_ON, REFUSED, ACCEPTED } fate;
    dla_grid *grid;
    operand operands[MAX_OPERANDS];
    int operand_count;
};

operand *declare(request *r, submatrix given, int rows, int cols, bool written);

/* Each of these opens the operands if it accepts the call. */

/* For the PBLAS, whose checks are local. */
bool accept_if_legal(request *r);

/* Checks the sizes, and has ScaLAPACK check the rest in a call with the member `size` set to zero. */
bool accept_after_empty_call(request *r, const int **size, int *info);

enum { AS_QUERIED = -1 };

typedef struct work_demand {
    work_array *array; /* a member of the arguments, which may be ABSENT */
    dla_type type;
    int64_t least; /* or AS_QUERIED */
} work_demand;

/* Has ScaLAPACK check the arguments in a workspace query, whose answers stay in the arrays. */
bool accept_after_query(request *r, const work_demand *demands, int count, int *info);
