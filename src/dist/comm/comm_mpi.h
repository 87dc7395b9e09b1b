/* What the files of the MPI implementation share. */
#pragma once

#include "dist/comm/comm.h"
#include <mpi.h>

/* Handles are pointers in Open MPI and integers in MPICH. */
typedef union any_handle {
    uintptr_t bits;
    MPI_Comm communicator;
    MPI_Request request;
} any_handle;

static inline MPI_Comm native_comm(comm c) {
    return (any_handle){.bits = c.handle}.communicator;
}

/* The result is not owned. */
comm dlai_comm_from_native(MPI_Comm communicator);

/* Owns a communicator that an MPI call has just made, or gives comm_alone() for MPI_COMM_NULL. */
comm dlai_comm_adopt(MPI_Comm made);

/* Ends the job if the call of MPI fails. */
#define MUST(call) mpi_require(call, #call)

/* The function's name ends at any parenthesis. */
_Noreturn void dlai_mpi_abort(int code, const char *function);

static inline void mpi_require(int code, const char *function) {
    if (code != MPI_SUCCESS)
        dlai_mpi_abort(code, function);
}

typedef struct outcome {
    int error; /* MPI_SUCCESS only if all ranks had that */
    int some_succeeded;
} outcome;

/* Tells all ranks of dla's own communicator how a collective call that makes an object went. Ends the job if
 * some failed and the others do not come out of that call. */
outcome dlai_mpi_outcome(comm c, int code, const char *function);

/* For dlai_comm_check(). */
void dlai_mpi_keep_error(int error);

/* The group's turn at making a window on its hosts. Collective; false on all ranks if the turn does not come.
 */
bool dlai_turn_take(comm c, int *lock);
void dlai_turn_end(int *lock);
