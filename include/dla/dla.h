/** @file
 * dla: dense linear algebra on one process or thousands. This header never includes mpi.h.
 *
 * A *collective* function is called by every rank of the group that its operands live on, in the same order
 * and with the same sizes and options. It returns one status, message and position on all of them.
 * A *local* function never waits for another rank. Indices count from 0 and arrays are column-major.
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
#include <dla/grid.h>
#include <dla/io.h>
#include <dla/linsolve.h>
#include <dla/matrix.h>
#include <dla/qr.h>
#include <dla/runtime.h>
#include <dla/spawn.h>
#include <dla/svd.h>
#include <dla/transfer.h>
#include <dla/types.h>
#include <dla/vector.h>

#endif
