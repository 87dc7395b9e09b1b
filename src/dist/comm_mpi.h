/* What the files of the MPI implementation share. */
#pragma once

#include "dist/comm.h"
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

/* Owns the communicator that an MPI call has just made, or gives comm_alone() if it made none. */
comm dlai_comm_adopt(int code, MPI_Comm made);

/* Keeps a failure for dlai_comm_check(), and returns whether the code is a success. */
bool dlai_mpi_succeeded(int code);
