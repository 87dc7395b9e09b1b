/* The routines that take a workspace. dla needs none of it, but a call that ScaLAPACK would refuse is passed
 * on.
 *
 * On large problems ScaLAPACK's own count of it overflows. A query is then answered with a few entries, and a
 * call is served whatever its lengths are. */
#pragma once

#include "request.h"

enum { AS_QUERIED = -1, MAX_DEMANDS = 3 };

typedef struct work_demand {
    work_array *array; /* a member of the arguments, which may be ABSENT */
    dla_type type;
    int64_t least; /* or AS_QUERIED */
} work_demand;

typedef struct workspace {
    work_demand demands[MAX_DEMANDS]; /* they end at a NULL array */
    double leading_term; /* of ScaLAPACK's formula: some process needs at least so many entries */
    int *info;
} workspace;

/* Leading terms: a panel of the operand's rows, with the column blocks of `like`, and an even share of a
 * matrix. */
double panel_entries(const operand *a, const operand *like);
double share_of_entries(const request *r, int rows, int cols);

/* The usual case, of one array in the request's type. */
static inline workspace plain_workspace(const request *r, work_array *array, double leading_term, int *info) {
    return (workspace){{{array, r->type, AS_QUERIED}}, leading_term, info};
}

/* Has ScaLAPACK check the arguments in a workspace query, whose answers stay in the arrays. */
bool accept_after_query(request *r, work w, workspace room);

/* For a routine whose query cannot be used. The caller has checked the arguments. */
bool accept_without_query(request *r, work w, workspace room);

/* For such a call that dla has not served, since ScaLAPACK would overrun the arrays. */
void refuse_overflow(const request *r);
