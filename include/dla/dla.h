/** @file
 * The whole interface but dla/mpi.h. This header never includes MPI's.
 */

/** @mainpage
 * Dense linear algebra on one process or thousands. Each [header](files.html) holds one topic.
 *
 * A *collective* function is called by every rank of the group that its operands live on, in the same order
 * and with the same sizes and options. It returns one status, message and position on all of them.
 * A *local* function never waits for another rank. Indices count from 0 and arrays are column-major.
 *
 * Any function that returns a dla_status may give the errors below, and names any others that it gives.
 *
 * - DLA_ERR_ARGUMENT: a handle, pointer, size, index or choice is invalid, or the ranks disagree on one.
 * - DLA_ERR_MEMORY: a rank cannot get the memory.
 * - DLA_ERR_STATE: the library has ended, or an operand is in an epoch of remote access.
 * - DLA_ERR_UNSUPPORTED: a dimension is beyond 2^31 - 1, or a matrix that must be dense is not.
 * - DLA_ERR_COMMUNICATION: MPI reported a failure.
 *
 * All but the last leave the operands as they were. dla_error_message() names the cause.
 */
#ifndef DLA_DLA_H
#define DLA_DLA_H

#include <dla/access.h>
#include <dla/band.h>
#include <dla/blas.h>
#include <dla/checkpoint.h>
#include <dla/counters.h>
#include <dla/eigen.h>
#include <dla/factor.h>
#include <dla/functions.h>
#include <dla/grid.h>
#include <dla/io.h>
#include <dla/iterative.h>
#include <dla/linsolve.h>
#include <dla/matrix.h>
#include <dla/packed.h>
#include <dla/qr.h>
#include <dla/runtime.h>
#include <dla/schur.h>
#include <dla/spawn.h>
#include <dla/svd.h>
#include <dla/transfer.h>
#include <dla/types.h>
#include <dla/update.h>
#include <dla/vector.h>

#endif
