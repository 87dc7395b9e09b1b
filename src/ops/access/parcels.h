/* The messages of a pairwise epoch. A completion sends each owner a parcel of records, and posts all of its
 * sends and receives at once, so an owner that has seen a parcel's label can serve it without deadlock.
 *
 * The owner answers the gets at once, but leaves the updates with MPI until it can apply all origins' in the
 * order of their ranks. So the origin applies its own updates to the answers. */
#pragma once

#include "ops/access/access.h"

/* Sends the backlog to the reachable ranks or, if memory runs out, changes nothing and returns false. */
bool dlai_parcels_send(access_epoch *e);

/* Takes the answers that have come, and returns whether more are due. None are due from an owner that has
 * abandoned the epoch; *deserter gets its rank. */
bool dlai_parcels_collect(access_epoch *e, int *deserter);

bool dlai_parcel_has_arrived(const access_epoch *e, int origin);

/* Answers the gets of the origin's next parcel, and holds its updates. */
void dlai_parcel_open(access_epoch *e, int origin);
void dlai_parcel_apply(access_epoch *e, int origin);

/* A rank that abandons the epoch tells all others. Each must hear all of them before it frees the
 * communicator. */
bool dlai_has_said_farewell(const access_epoch *e, int rank);
void dlai_hear_farewells(access_epoch *e);
