/* Arrays that are not declared distributed, of which every rank has the same copy. */
#pragma once

#include "lapack/routine.h"

/* Of the entries that LAPACK reads. The others may be undefined. It is not negative. */
int64_t dlaf_replica_checksum(const operand *x, dla_type type);

/* Copies the operand's matrix to the entries that LAPACK writes. Collective. */
dla_status dlaf_return_replica(const operand *x);
